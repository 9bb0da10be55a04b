package mask

import "strings"

// maxQuoted is the most bytes of a quoted value that is a name rather than a message.
const maxQuoted = 32

// isSetting reports whether a word is the value of a pair such as "table=orders" or "visible: true".
// After a colon, which also parts a sentence, only a literal is.
func (m *Masker) isSetting(s string, class Class, start, end int) bool {
	key := m.last()
	if m.KeepSettings || key.Hash == 0 || start-int(key.End) > len(" = ") {
		return false
	}
	isLiteral := class.Has(literal)
	if !isLiteral && class.Has(Meaning|Lacking) {
		return false
	}
	switch s[key.End:start] {
	case "=", "='":
	case " = ":
		sentenceGoesOn := end < len(s) && s[end] != ','
		if !isLiteral && sentenceGoesOn {
			return false
		}
	case ":", ": ", `":`, `": `:
		sentenceGoesOn := end < len(s)-1 && s[end] == ' ' && s[start-1] == ' ' // "error: null is no object"
		if !isLiteral || sentenceGoesOn {
			return false
		}
	default:
		return false
	}
	return !TellsOutcome(s, key)
}

// quoted reads on from the quote at start: past it, or past all it encloses if that is one value.
func (m *Masker) quoted(s string, start int) int {
	key := m.last()
	followsKey := key.Hash != 0 && int(key.End) == start-1 && s[start-1] == '='
	paired := followsKey && !m.KeepSettings
	if !paired && !m.served {
		return start + 1
	}
	enclosed, _, closed := strings.Cut(s[start+1:], `"`)
	if !closed || enclosed == "" {
		return start + 1
	}
	if !m.served && isQuotedMessage(s, key, enclosed) {
		return start + 1
	}
	m.HadSettings = m.HadSettings || paired
	m.value(start+1, start+1+len(enclosed))
	return start + len(enclosed) + 2
}

// isQuotedMessage reports whether the quoted value of a key says what happened.
func isQuotedMessage(s string, key Token, value string) bool {
	return len(value) > maxQuoted || TellsOutcome(s, key) || Means(value)
}

// TellsOutcome reports whether a word of s introduces what happened, so that the next one is no mere value.
func TellsOutcome(s string, key Token) bool {
	if key.Class.Has(Meaning | Status | Lacking | topic | copula) {
		return true
	}
	// The last word of a compound decides: "jobState", "is_healthy".
	for i := int(key.End) - 2; i > int(key.Start); i-- {
		if kinds[s[i]]&upper != 0 || kinds[s[i-1]]&(joiner|dot) != 0 {
			return loadVocabulary().class(hashOf(s[i:key.End])).Has(Meaning | Status | topic)
		}
	}
	return false
}

// Means reports whether any word of the text carries meaning.
func Means(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'A' || r == '_' }) {
		if loadVocabulary().class(hashOf(word)).Has(Meaning) || IsException(word) {
			return true
		}
	}
	return false
}
