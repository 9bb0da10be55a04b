package match

import (
	"strings"

	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	// contextShare is what a term counts for if only the rest of the output has it, and not the message.
	contextShare = 0.5
	// shortTerm is the length up to which a term, such as "py" or "js", says little.
	shortTerm = 2
)

// Affinity sums the rarity of the terms that a learning shares with a failure, whatever their order. One word that
// nothing else in the memory has, found in the message, counts 1. Common words count nothing.
func (m *Matcher) Affinity(pattern, resolution, message, context string) float64 {
	inMessage, inContext := m.termSet(message), m.termSet(context)
	sum := 0.0
	for term := range m.termSet(pattern + "\n" + resolution) {
		weight := m.rarity(term)
		if len(term) <= shortTerm {
			weight /= 2
		}
		if inMessage[term] {
			sum += weight
		} else if inContext[term] {
			sum += contextShare * weight
		}
	}
	return sum
}

func (m *Matcher) termSet(text string) map[string]bool {
	terms := map[string]bool{}
	m.analyzer.Scan(strings.ReplaceAll(text, redacted, " "), func(t words.Token) {
		isSmallNumber := len(t.Term) <= shortTerm && words.HasDigit(t.Term)
		saysNothing := len(t.Term) == 1 || isSmallNumber || words.IsFiller(t.Term)
		if !saysNothing && !isCommon(t.Term) {
			terms[t.Term] = true
		}
	})
	return terms
}
