package rank

import (
	"cmp"
	"strings"

	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	// endingCredit is how much another ending of a word counts, beside the word itself.
	endingCredit = 0.95
	// maxInflected bounds the words of a query whose other endings are looked up, and maxEndings those for each.
	maxInflected = 64
	maxEndings   = 32
	// minBlindStem is the length from which a stem in any language is unlikely to be shared by chance.
	minBlindStem = 6
)

// addEndings lets each word match its other endings in the languages that some learning is written in.
func (r *Ranker) addEndings() {
	for _, l := range r.languages() {
		for _, t := range r.terms[:min(len(r.terms), maxInflected)] {
			if words.IsFiller(t.text) || !words.HasEndings(t.written) {
				continue
			}
			prefix := stemPrefix(l, t.written)
			endings := r.stems(prefix, maxEndings)
			for i := range endings {
				endings[i] = strings.TrimPrefix(endings[i], prefix)
			}
			r.addVariants(t, endings, endingCredit, maxEndings)
			t.frequency = max(t.frequency, r.commonestVariant(t))
		}
	}
}

func (r *Ranker) languages() []words.Language {
	if len(r.stems("", 1)) == 0 {
		return nil
	}
	var present []words.Language
	for _, l := range words.Languages {
		if len(r.stems(l.Code+" ", 1)) > 0 {
			present = append(present, l)
		}
	}
	return present
}

func (r *Ranker) stems(prefix string, limit int) []string {
	found, err := r.set.Stems(prefix, limit)
	r.err = cmp.Or(r.err, err)
	return found
}

// guessEndings returns the terms that may be other endings of a long word. It serves learnings that are too short to
// tell their language by.
func (r *Ranker) guessEndings(t *term) []string {
	var terms []string
	tried := map[string]bool{t.typed: true}
	for _, l := range words.Languages {
		stem := l.Stem(t.written)
		if len(stem) < minBlindStem || tried[stem] {
			continue
		}
		tried[stem] = true
		if english := words.Stem(stem); len(english) >= minBlindStem {
			terms = append(terms, english)
		}
		for _, longer := range r.completions(stem) {
			if l.Stem(longer) == stem {
				terms = append(terms, longer)
			}
		}
	}
	return terms
}
