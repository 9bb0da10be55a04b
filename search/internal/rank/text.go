package rank

import (
	"slices"

	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

// maxText is how many bytes of each part of a learning are searched.
const maxText = 256 << 10

// Text is what is searched of a learning.
type Text struct {
	Pattern, Body string
	// Errors are other wordings of the pattern.
	Errors []string
}

var (
	oneInPattern = segments.Counts{Pattern: 1}
	oneInBody    = segments.Counts{Body: 1}
)

// patterns returns the pattern and its other wordings.
func (t Text) patterns() []string { return append([]string{t.Pattern}, t.Errors...) }

// scan calls emit for each token of one part of a text. It returns the part's length, in which fillers do not count.
func scan(a *words.Analyzer, part string, emit func(words.Token)) (length int) {
	a.Scan(part[:min(len(part), maxText)], func(token words.Token) {
		if !words.IsFiller(token.Term) {
			length++
		}
		emit(token)
	})
	return length
}

// Count returns how often each term occurs in a text, and how long its parts are. Of several wordings of the pattern it
// takes the highest count and the shortest length, so that the first step of ranking underrates none of them.
func (t Text) Count(a *words.Analyzer) (terms map[string]segments.Counts, length segments.Counts) {
	terms = make(map[string]segments.Counts, min(256, (len(t.Pattern)+len(t.Body))/7))
	length.Pattern = scan(a, t.Pattern, func(token words.Token) { terms[token.Term] = terms[token.Term].Plus(oneInPattern) })
	length.Body = scan(a, t.Body, func(token words.Token) { terms[token.Term] = terms[token.Term].Plus(oneInBody) })
	for _, message := range t.Errors {
		seen := make(map[string]int)
		n := scan(a, message, func(token words.Token) {
			seen[token.Term]++
			count := terms[token.Term]
			count.Pattern = max(count.Pattern, seen[token.Term])
			terms[token.Term] = count
		})
		isShorter := n < length.Pattern || length.Pattern == 0
		if n > 0 && isShorter {
			length.Pattern = n
		}
	}
	return terms, length
}

// Stems returns, if the text is in one of [words.Languages], the stem of each of its words there with the word's term.
// A query finds other endings of its words through them.
func (t Text) Stems(a *words.Analyzer) []string {
	parts := append(t.patterns(), t.Body)
	languages := make(map[string]words.Language)
	for _, part := range parts {
		for _, l := range words.Detect(part[:min(len(part), maxText)]) {
			languages[l.Code] = l
		}
	}
	if len(languages) == 0 {
		return nil
	}
	termOf := make(map[string]string)
	for _, part := range parts {
		scan(a, part, func(token words.Token) {
			if word := part[token.Start:token.End]; words.HasEndings(word) {
				termOf[word] = token.Term
			}
		})
	}
	var stems []string
	for word, term := range termOf {
		for _, l := range languages {
			stems = append(stems, stemPrefix(l, word)+term)
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// stemPrefix is how the [Text.Stems] of all endings of a word start: "de verbind " for "Verbindungen".
func stemPrefix(l words.Language, word string) string { return l.Code + " " + l.Stem(word) + " " }

// Overlap is the share of their terms that two texts have in common, from 0 to 1: in their patterns alone, and in all.
func Overlap(a, b map[string]segments.Counts) (pattern, all float64) {
	var inPatterns, sharedByPatterns, inTexts, sharedByTexts int
	count := func(terms, others map[string]segments.Counts) {
		for term, here := range terms {
			if words.IsFiller(term) {
				continue
			}
			there, shared := others[term]
			inTexts++
			inPatterns += min(1, here.Pattern)
			if shared {
				sharedByTexts++
				sharedByPatterns += min(1, here.Pattern, there.Pattern)
			}
		}
	}
	count(a, b)
	count(b, a)
	return float64(sharedByPatterns) / float64(max(1, inPatterns)), float64(sharedByTexts) / float64(max(1, inTexts))
}
