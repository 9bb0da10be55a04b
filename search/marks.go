package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/memkeep/memkeep/search/internal/words"
)

// Span is a range of bytes in a text.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Marks returns where the terms of a [Hit] stand in text, in order and without overlap.
func Marks(text string, terms []string) []Span {
	var spans []Span
	for _, token := range occurrences(text, terms) {
		span := Span{token.Start, token.End}
		for len(spans) > 0 && spans[len(spans)-1].End >= span.Start {
			last := spans[len(spans)-1]
			spans = spans[:len(spans)-1]
			span = Span{min(last.Start, span.Start), max(last.End, span.End)}
		}
		spans = append(spans, span)
	}
	return spans
}

func occurrences(text string, terms []string) []words.Token {
	var found []words.Token
	new(words.Analyzer).Scan(text, func(token words.Token) {
		if slices.Contains(terms, token.Term) {
			found = append(found, token)
		}
	})
	return found
}

// Excerpt cuts text to about size bytes, around the place that holds the most
// different terms of a [Hit]. An ellipsis stands for what is left out.
func Excerpt(text string, terms []string, size int) string {
	if len(text) <= size {
		return text
	}
	start := min(densest(occurrences(text, terms), size), len(text)-size)
	start, end := boundary(text, start, size/8), boundary(text, start+size, size/8)
	excerpt := strings.TrimSpace(text[start:end])
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(text) {
		excerpt += "…"
	}
	return excerpt
}

// densest returns the start of the first window with the most different terms.
// A window begins a little before its first term, for context.
func densest(found []words.Token, size int) int {
	best, most := 0, 0
	inside := make(map[string]int)
	next := 0
	for _, first := range found {
		start := max(0, first.Start-size/4)
		inWindow := func(token words.Token) bool { return token.End <= start+size || token.Start <= first.Start }
		for next < len(found) && inWindow(found[next]) {
			inside[found[next].Term]++
			next++
		}
		if len(inside) > most {
			best = start
			most = len(inside)
		}
		inside[first.Term]--
		if inside[first.Term] <= 0 {
			delete(inside, first.Term)
		}
	}
	return best
}

// boundary moves at back to a space within reach, or else to the start of a character.
func boundary(text string, at, reach int) int {
	if at == len(text) {
		return at
	}
	from := max(0, at-reach)
	if from == 0 {
		return 0
	}
	if space := strings.LastIndexAny(text[from:at], " \n\t"); space >= 0 {
		return from + space
	}
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
