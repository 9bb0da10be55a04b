package match

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/memkeep/memkeep/search/internal/words"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// A kind is the part that a token plays in a message.
type kind uint8

const (
	word        kind = iota
	filler           // a word that only joins others
	value            // a number, version, id or address, which differs from one time to the next
	place            // the file or test in which the error came up
	placeholder      // <name>, or a redacted secret, which stands for any token
	name             // what the error is about: a module, a column, a variable, a missing file
	code             // TS2322, EADDRINUSE, or the 137 of "exit code 137"
	exception
	port // of the service that could not be reached
)

// A token is one word, name or value of a message.
type token struct {
	text   string   // as it is written
	key    string   // what its other spellings share
	parts  []string // the search terms of a name or a path that has several
	kind   kind
	weight float64

	quoted, isFile bool
	// before and after are the punctuation and the spaces on each side.
	before, after string
}

// varies reports whether the same error may have another token here.
func (t token) varies() bool { return t.kind == value || t.kind == place || t.kind == placeholder }

// identifies reports whether an error with another token here is a different error.
func (t token) identifies() bool { return t.kind >= name }

// isContent reports whether the token says something about the error.
func (t token) isContent() bool { return t.kind == word || t.identifies() }

// syntax holds the expressions that the reader needs. They are compiled on first use.
var syntax = sync.OnceValue(func() (s struct{ diagnostic, errno, test, lineNumber, port *regexp.Regexp }) {
	s.diagnostic = regexp.MustCompile(`^[A-Z]{1,7}-?\d{3,6}$`)
	s.errno = regexp.MustCompile(`^(E[A-Z]{4,}|ERR_[A-Z_]+|EAI_[A-Z]+)$`)
	s.test = regexp.MustCompile(`^(test_|[Tt]est[A-Z])`)
	s.lineNumber = regexp.MustCompile(`(:\d+)+$`)
	s.port = regexp.MustCompile(`:(\d{2,5})(/|$)`)
	return s
})

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// spans cuts a text into words, names, paths and addresses, without the punctuation around them.
func spans(text string) []span {
	var all []span
	for i := 0; i < len(text); {
		end := max(placeholderEnd(text, i), spanEnd(text, i))
		piece := strings.TrimRight(text[i:end], ".-")
		trimmed := strings.TrimLeft(piece, "-+")
		if trimmed == "<*>" || strings.ContainsFunc(trimmed, isAlphanumeric) {
			all = append(all, span{i + len(piece) - len(trimmed), i + len(piece)})
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		i = max(end, i+size)
	}
	return all
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func spanEnd(text string, start int) int {
	for i, r := range text[start:] {
		rest := text[start+i+1:]
		switch {
		case isAlphanumeric(r), strings.ContainsRune(`_./\-@$~%+`, r):
		case r == ':' && i > 0 && strings.IndexAny(rest, `0123456789/\`) == 0:
		case r == '\'' && i > 0 && strings.HasPrefix(rest, "t "): // can't
		default:
			return start + i
		}
	}
	return len(text)
}

// placeholderEnd returns the end of the placeholder at start, or start if there is none. vector<int> has none.
func placeholderEnd(text string, start int) int {
	const longest = 32
	rest := text[start:min(len(text), start+longest)]
	if strings.HasPrefix(rest, redacted) {
		return start + len(redacted)
	}
	previous, _ := utf8.DecodeLastRuneInString(text[:start])
	if rest[0] != '<' || isAlphanumeric(previous) {
		return start
	}
	inside, _, closed := strings.Cut(rest[1:], ">")
	isLabel := strings.Trim(strings.ToLower(inside), "abcdefghijklmnopqrstuvwxyz_-* ") == ""
	if !closed || !isLabel || strings.TrimSpace(inside) != inside {
		return start
	}
	return start + len(inside) + len("<>")
}

// redacted stands in a text for a secret.
const redacted = "[REDACTED]"

// read returns the tokens of a text, with their kinds and weights.
func (m *Matcher) read(text string) []token {
	text = text[:min(len(text), mask.MaxMessage)]
	codes := map[int]bool{}
	for _, t := range m.masker.Split(text) {
		codes[int(t.Start)] = t.Class&mask.Code != 0
	}
	var tokens []token
	all, previous := spans(text), 0
	for i, s := range all {
		next := len(text)
		if i+1 < len(all) {
			next = all[i+1].start
		}
		t := token{before: text[previous:s.start], after: text[s.end:next]}
		t.quoted = isQuoted(t)
		if codes[s.start] {
			t.kind = code
		}
		tokens = m.appendTokens(tokens, t, text[s.start:s.end])
		previous = s.end
	}
	markSubjects(tokens)
	for i := range tokens {
		tokens[i].weight = m.weigh(tokens[i])
	}
	return tokens
}

func isQuoted(t token) bool {
	opening, _ := utf8.DecodeLastRuneInString(t.before)
	closing, _ := utf8.DecodeRuneInString(t.after)
	return strings.ContainsRune("'\"`‘“", opening) && strings.ContainsRune("'\"`’”", closing)
}

// appendTokens adds what one span holds. t has its punctuation, and its kind if it is a status code.
func (m *Matcher) appendTokens(tokens []token, t token, text string) []token {
	t.text = text
	t.key = words.Fold(text)
	switch {
	case text[0] == '<', text == redacted:
		t.kind, t.key = placeholder, ""
	case t.kind == code, isCode(text):
		t.kind = code
	case mask.IsException(text) && strings.ToUpper(text) != text && strings.ToLower(text) != text:
		t.kind = exception
		t.key, t.parts = m.terms(text[strings.LastIndexAny(text, ".$")+1:])
	case strings.Contains(text, ":") || isFile(text):
		_, t.parts = m.terms(text)
		return appendLocation(tokens, t, text)
	case syntax().test.MatchString(text) && !t.quoted:
		t.kind = place
	case !t.quoted && isProse(text):
		return m.appendWords(tokens, t, text)
	default:
		t.kind = value
		if stable := withoutIDs(text); stable != "" {
			t.kind = name
			t.key, t.parts = m.terms(stable)
		}
	}
	return append(tokens, t)
}

func isCode(text string) bool {
	isErrno := syntax().errno.MatchString(text) && !isCommon(words.Stem(words.Fold(text)))
	return isErrno || syntax().diagnostic.MatchString(text)
}

// appendLocation adds a file, perhaps with a line, or an address, perhaps with a port.
func appendLocation(tokens []token, t token, text string) []token {
	bare := syntax().lineNumber.ReplaceAllString(text, "")
	_, address, isURL := strings.Cut(bare, "://")
	opensWithLine := len(tokens) == 0 && bare != text && !words.HasDigit(bare) // Makefile:2
	if !isURL && (isFile(bare) || opensWithLine) {
		t.kind = place
		t.key = words.Fold(path.Base(strings.ReplaceAll(bare, `\`, "/")))
		hasLine := bare != text || strings.HasPrefix(t.after, "(")
		t.isFile = !hasLine && !isTemporary(bare)
		return append(tokens, t)
	}
	host := token{kind: value, key: words.Fold(bare), before: t.before, after: t.after}
	if isURL {
		host.kind, host.isFile = place, true
		host.key = words.Fold(path.Base(address))
	}
	tokens = append(tokens, host)
	if found := syntax().port.FindStringSubmatch(text); found != nil {
		tokens = append(tokens, token{kind: port, key: found[1], before: ":", after: t.after})
	}
	return tokens
}

// appendWords adds a word, the words of "offset-naive", or the pairs of characters of a script without spaces.
func (m *Matcher) appendWords(tokens []token, t token, text string) []token {
	if strings.HasSuffix(t.key, "n't") || t.key == "cannot" {
		t.key = "not"
		return append(tokens, t)
	}
	first, after := len(tokens), t.after
	m.analyzer.Scan(text, func(term words.Token) {
		if term.Shape == words.Part {
			return
		}
		t.key, t.kind = term.Term, word
		t.after = ""
		if words.IsFiller(term.Term) {
			t.kind = filler
		}
		tokens = append(tokens, t)
		t.before = ""
	})
	if len(tokens) > first {
		tokens[len(tokens)-1].after = after
	}
	return tokens
}

// terms returns the key of a name, and its search terms if it has several.
func (m *Matcher) terms(text string) (key string, parts []string) {
	m.analyzer.Scan(text, func(term words.Token) {
		if term.Shape != words.Whole {
			parts = append(parts, term.Term)
		}
	})
	if len(parts) == 1 {
		return parts[0], nil
	}
	return strings.Join(parts, "_"), parts
}
