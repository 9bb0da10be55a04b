package schema

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/charmap"
)

// Salvaged is what could be read from a broken memory.json or archive.
type Salvaged struct {
	// Memory holds the whole learnings, the revision, and the top-level fields that come before the damage.
	Memory
	// Torn holds learnings that break off somewhere after their pattern and resolution.
	Torn []Learning
}

// Salvage reads what it can from broken JSON. It never fails, and its time grows in step with the text.
func Salvage(text string) Salvaged {
	text = DecodeText(text)
	if !utf8.ValidString(text) {
		text = fromWindows1252(text)
	}
	if !HasConflictMarkers(text) {
		return salvage(text)
	}
	// Git sets lines side by side, so one object can hold halves of two learnings.
	ours, theirs := conflictSides(text)
	s, other := salvage(ours), salvage(theirs)
	known := map[Value]bool{}
	for _, l := range s.Learnings {
		known[l.Value()] = true
	}
	s.Learnings = append(s.Learnings, slices.DeleteFunc(other.Learnings, func(l Learning) bool { return known[l.Value()] })...)
	s.Torn = append(s.Torn, other.Torn...)
	return s
}

// conflictSides returns the two files that a git merge could not join.
func conflictSides(text string) (ours, theirs string) {
	var sides [2]strings.Builder
	outside := [2]bool{true, true}
	in := outside
	for line := range strings.Lines(text) {
		switch marker := line[:min(len(line), 7)]; {
		case marker == "<<<<<<<":
			in = [2]bool{true, false}
		case marker == "|||||||" && in != outside:
			in = [2]bool{}
		case marker == "=======" && in != outside:
			in = [2]bool{false, true}
		case marker == ">>>>>>>":
			in = outside
		default:
			for i := range sides {
				if in[i] {
					sides[i].WriteString(line)
				}
			}
		}
	}
	return sides[0].String(), sides[1].String()
}

func salvage(text string) (s Salvaged) {
	// An object that is no learning is read again from inside. Past this many bytes of that, it is passed over instead.
	budget := 8 * len(text)
	for i, first := 0, true; ; i++ {
		n := strings.IndexByte(text[i:], '{')
		if n < 0 {
			return s
		}
		i += n
		members, end, reach, whole := leadingMembers(text, i)
		budget -= reach - i
		switch l := LearningOf(Object(members...)); {
		case whole && looksLikeLearning(l):
			s.Learnings = append(s.Learnings, l)
			i = end - 1
		case l.Get(FieldPattern) != "" && l.Get(FieldResolution) != "":
			s.Torn = append(s.Torn, l)
			i = end - 1
		case first:
			s.Revision = l.Get(revisionName).Text()
			s.Fields = l.Value().With(revisionName, "").With("recent_learnings", "").With("learnings", "")
		case budget < 0:
			i = reach - 1
		}
		first = false
	}
}

func looksLikeLearning(l Learning) bool {
	found := 0
	for _, field := range []Field{FieldID, FieldPattern, FieldResolution} {
		if l.Get(field) != "" {
			found++
		}
	}
	return found >= 2 || l.Number() > 0
}

// leadingMembers reads the object at text[i] up to its end or its first flaw. A missing or extra comma, a comment and
// a raw line break in a string are no flaws, and the last of two equal keys counts. end is the offset after
// what it took, and reach after what it looked at.
func leadingMembers(text string, i int) (members []Member, end, reach int, whole bool) {
	index := map[string]int{}
	for end = i + 1; ; {
		i = skipFiller(text, end)
		if i < len(text) && text[i] == '}' {
			return members, i + 1, i + 1, true
		}
		m, next, ok := memberAt(text, i)
		if !ok {
			return members, end, max(i, next), false
		}
		end = next
		if n, seen := index[m.Name]; seen {
			members[n] = m
		} else {
			index[m.Name] = len(members)
			members = append(members, m)
		}
	}
}

func memberAt(text string, i int) (m Member, end int, ok bool) {
	if i >= len(text) || text[i] != '"' {
		return m, 0, false
	}
	keyEnd := skipString(text, i)
	colon := skipSpace(text, keyEnd)
	if colon >= len(text) || text[colon] != ':' || !gjson.Valid(text[i:keyEnd]) {
		return m, 0, false
	}
	start := skipSpace(text, colon+1)
	if start >= len(text) {
		return m, 0, false
	}
	end = skipValue(text, start, MaxDepth)
	if end <= start {
		return m, 0, false
	}
	raw := text[start:end]
	if raw[0] == '"' {
		// An unescaped quote ends a string early. What follows it gives that away.
		if next := skipSpace(text, end); next < len(text) && !strings.ContainsRune(",}/\"", rune(text[next])) {
			return m, end, false
		}
		raw = escapeBreaks(raw)
	}
	value, err := ParseValue(raw)
	m = Member{unquote(text[i:keyEnd]), value}
	// It must still fit where it will be stored: inside a learning, in a list, in a document.
	fits := checkShape("[[["+string(value)+"]]]") == nil
	return m, end, err == nil && fits
}

func escapeBreaks(text string) string {
	for _, pair := range [][2]string{{"\n", `\n`}, {"\r", `\r`}, {"\t", `\t`}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// skipFiller skips white space, commas and short comments.
func skipFiller(text string, i int) int {
	const longestComment = 1024
	for i < len(text) {
		if end := extraEnd(text[:min(len(text), i+longestComment)], i, 1); end > i {
			i = end
		} else if isSpace(text[i]) || text[i] == ',' {
			i++
		} else {
			break
		}
	}
	return i
}

// fromWindows1252 reads each byte that is not UTF-8 as the encoding that most often causes that.
func fromWindows1252(text string) string {
	var out strings.Builder
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			r = charmap.Windows1252.DecodeByte(text[i])
		}
		out.WriteRune(r)
	}
	return out.String()
}
