package store

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/memkeep/memkeep/schema"
)

// secrets is a set of purged texts, to be found in files that cannot be parsed.
type secrets map[string]bool

// A text shorter than this turns up by chance, and is erased only where it fills a string.
const shortestSecret = 8

// add takes the pattern, the resolution, and those other texts of a learning that are too long to be a label.
func (s secrets) add(l schema.Learning) {
	const longestLabel = 20
	s[strings.TrimSpace(l.Pattern())] = true
	s[strings.TrimSpace(l.Resolution())] = true
	for _, m := range l.Value().Members() {
		if text := strings.TrimSpace(m.Value.Text()); len(text) > longestLabel && m.Value.Time().IsZero() {
			s[text] = true
		}
	}
	delete(s, "")
}

// blank replaces the secrets in broken JSON: where one stands as it is, where escapes spell it, and where the file
// breaks off in the middle of it.
func (s secrets) blank(text string) string {
	plain, origin := unescaped(text)
	gone := make([]bool, len(text))
	erase := func(from, to int) {
		for ; from < to; from++ {
			gone[from] = true
		}
	}
	body := strings.TrimRight(plain, "\\ \t\r\n")
	for secret := range s {
		eachPlace(text, secret, erase)
		eachPlace(plain, secret, func(from, to int) { erase(origin[from], origin[to]) })
		for at := max(0, len(body)-len(secret)); at <= len(body)-shortestSecret; at++ {
			if at > 0 && body[at-1] == '"' && strings.HasPrefix(secret, body[at:]) {
				erase(origin[at], len(text))
				break
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		if !gone[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !gone[i-1] {
			out.WriteString("[purged]")
		}
	}
	return out.String()
}

func eachPlace(text, secret string, fn func(from, to int)) {
	quote := 0
	if len(secret) < shortestSecret {
		secret = `"` + secret + `"`
		quote = 1
	}
	for at := 0; ; at += len(secret) {
		n := strings.Index(text[at:], secret)
		if n < 0 {
			return
		}
		at += n
		fn(at+quote, at+len(secret)-quote)
	}
}

// unescaped reads the JSON escapes in text, in strings or not. origin gives the offset in text of each byte of plain,
// and of its end.
func unescaped(text string) (plain string, origin []int) {
	var out []byte
	for i := 0; i < len(text); {
		r, size := charAt(text[i:])
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
		for len(origin) < len(out) {
			origin = append(origin, i)
		}
		i += size
	}
	return string(out), append(origin, len(text))
}

// charAt reads one character or escape. An escape that is cut off gives -1, and a byte that is not UTF-8 counts as Latin-1.
func charAt(text string) (r rune, size int) {
	const unit = len(`\u0000`)
	code := func(text string) rune {
		if len(text) >= unit && strings.HasPrefix(text, `\u`) {
			if n, err := strconv.ParseUint(text[2:unit], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	r = code(text)
	switch {
	case utf16.IsSurrogate(r) && code(text[unit:]) >= 0:
		return utf16.DecodeRune(r, code(text[unit:])), 2 * unit
	case r >= 0:
		return r, unit
	case len(text) < unit && strings.HasPrefix(text, `\u`):
		return -1, len(text)
	case len(text) > 1 && text[0] == '\\':
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	r, size = utf8.DecodeRuneInString(text)
	if size == 1 {
		r = rune(text[0])
	}
	return r, size
}
