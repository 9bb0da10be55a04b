package rank

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	// A query of up to keywordTerms terms was typed, so even its known words may be unfinished.
	keywordTerms = 3
	// maxGuessed bounds the unknown words of a query that are guessed at, and maxGuesses the guesses for each.
	maxGuessed = 8
	maxGuesses = 8

	// The lengths of the words that a typo is looked for in.
	minTypoWord = 5
	maxTypoWord = 30

	// How much a guess counts, beside the word itself.
	completionCredit = 0.8
	typoCredit       = 0.7
	sideCredit       = 0.3 // a completion of a word that is known as it stands
)

// guess finds what the words that no learning holds may stand for.
func (r *Ranker) guess() {
	keywords := len(r.terms) <= keywordTerms
	guessed := 0
	for _, t := range r.terms {
		if !t.guessable() {
			continue
		}
		if t.frequency > 0 {
			if keywords && !words.HasDigit(t.typed) {
				r.addVariants(t, r.completions(t.typed), sideCredit, maxGuesses)
			}
			continue
		}
		if guessed == maxGuessed {
			return
		}
		guessed++
		r.guessUnknown(t, keywords)
	}
}

func (t *term) guessable() bool {
	if utf8.RuneCountInString(t.typed) < 3 || words.IsFiller(t.text) {
		return false
	}
	isNumber := words.HasDigit(t.typed[:1])
	return !isNumber
}

func (r *Ranker) guessUnknown(t *term, keywords bool) {
	if keywords || len(t.typed) > 3 && !words.HasDigit(t.typed) {
		r.addVariants(t, r.completions(t.typed), completionCredit, maxGuesses)
	}
	if words.IsPlain(t.typed) && minTypoWord <= len(t.typed) && len(t.typed) <= maxTypoWord {
		r.addVariants(t, slices.Concat(typos(t.typed), overruns(t.typed)), typoCredit, maxGuesses)
	}
	if len(t.variants) == 0 && words.HasEndings(t.written) {
		r.addVariants(t, r.guessEndings(t), typoCredit, maxGuesses)
	}
	t.frequency = r.commonestVariant(t)
	if t.frequency == 0 {
		r.split(t)
	}
}

// addVariants lets the commonest of the candidates that some learning holds stand for t, up to limit.
func (r *Ranker) addVariants(t *term, candidates []string, credit float64, limit int) {
	slices.Sort(candidates)
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(c string) bool {
		return t.hasForm(c) || words.IsFiller(c) || r.frequency(c) == 0
	})
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(r.frequency(b), r.frequency(a)) })
	for _, c := range candidates[:min(len(candidates), limit)] {
		t.variants = append(t.variants, segments.Weighted{Term: c, Weight: credit})
	}
}

func (t *term) hasForm(text string) bool {
	return text == t.text || slices.ContainsFunc(t.variants, func(v segments.Weighted) bool { return v.Term == text })
}

// commonestVariant returns the highest frequency of a variant of t, or 0.
func (r *Ranker) commonestVariant(t *term) int {
	most := 0
	for _, v := range t.variants {
		most = max(most, r.frequency(v.Term))
	}
	return most
}

func (r *Ranker) completions(prefix string) []string {
	found, err := r.set.Completions(prefix, 4*maxGuesses)
	r.err = cmp.Or(r.err, err)
	return found
}

// overruns returns the stems that an unfinished word may have run past: "configura" is longer than the stem of "configuration".
func overruns(word string) []string {
	var stems []string
	for _, ending := range [...]string{"n", "on", "ion", "tion", "g", "ng", "e", "te", "t", "nt", "y", "ty"} {
		stems = append(stems, words.Stem(word+ending))
	}
	return stems
}

// typos returns the stems of the words that are one slip away. The first letter
// is trusted, unless it has changed places with the second.
func typos(word string) []string {
	var stems []string
	add := func(w string) {
		// A short stem of a long word is mostly a word of its own: "rebasance" is no "rebase".
		if stem := words.Stem(w); len(stem) >= min(6, len(w)-3) {
			stems = append(stems, stem)
		}
	}
	for i := 1; i <= len(word); i++ {
		head, tail := word[:i], word[i:]
		if tail != "" {
			add(head + tail[1:])
			add(head[:i-1] + tail[:1] + head[i-1:] + tail[1:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			add(head + string(letter) + tail)
			if tail != "" {
				add(head + string(letter) + tail[1:])
			}
		}
	}
	return stems
}

// split replaces t by two known words that were typed as one, so that "backoff" finds CrashLoopBackOff.
func (r *Ranker) split(t *term) {
	if !words.IsPlain(t.typed) || len(t.typed) > maxTypoWord {
		return
	}
	for i := 3; i <= len(t.typed)-3; i++ {
		halves := []string{words.Stem(t.typed[:i]), words.Stem(t.typed[i:])}
		if r.frequency(halves[0]) == 0 || r.frequency(halves[1]) == 0 {
			continue
		}
		t.emphasis /= 4 // what remains stands for the doubt
		for _, half := range halves {
			r.terms = append(r.terms, &term{text: half, typed: half, emphasis: 2 * t.emphasis, frequency: r.frequency(half)})
		}
		return
	}
}
