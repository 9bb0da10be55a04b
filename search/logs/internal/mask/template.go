package mask

import (
	"strings"

	"github.com/memkeep/memkeep/internal/text"
)

// Wildcard stands for a run of values in a template.
const Wildcard = "<*>"

// SplitTemplate is Split for a message in which wildcards stand for values.
func (m *Masker) SplitTemplate(s string) []Token {
	const valueOfSameLength = "9.9"
	return m.Split(strings.ReplaceAll(s, Wildcard, valueOfSameLength))
}

// Template returns s with a Wildcard for each run of values.
func (m *Masker) Template(s string) string {
	s = text.ClipBytes(s, MaxMessage)
	var b strings.Builder
	done := 0
	for _, t := range m.SplitTemplate(s) {
		if t.Class != Variable {
			continue
		}
		start, end := balance(s, done, int(t.Start), int(t.End))
		b.WriteString(s[done:start])
		b.WriteString(Wildcard)
		done = end
	}
	b.WriteString(s[done:])
	return text.Squeeze(b.String())
}

// balance widens a run of values over the brackets and quotes that pair with ones inside it.
func balance(s string, floor, start, end int) (int, int) {
	for _, pair := range []string{"()", "[]", "<>", `""`, "''"} {
		opened := strings.Count(s[start:end], pair[:1])
		closed := strings.Count(s[start:end], pair[1:])
		oddQuote := pair[0] == pair[1] && opened%2 == 1
		lacksClose := opened > closed || oddQuote
		lacksOpen := opened < closed || oddQuote
		switch {
		case lacksClose && byteAt(s, end) == pair[1]:
			end++
		case lacksOpen && start > floor && s[start-1] == pair[0]:
			start--
		}
	}
	return start, end
}
