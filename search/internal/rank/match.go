package rank

import (
	"slices"

	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

// Match is how well a text answers the query. A score of 0 means that it does not.
type Match struct {
	// Score is BM25F over the weight of the query.
	Score float64
	// QueryShare is the weight of the query that the text holds, and PatternShare
	// the weight of the pattern that the query holds, both from 0 to 1.
	QueryShare, PatternShare float64
	// Terms are those of the text that matched, in order and without fillers.
	Terms []string

	containment float64 // see [Ranker.containment]
}

// Match is the second step of ranking. A text with errors is read once with each of them as its pattern, and gets the
// best of each measure.
func (r *Ranker) Match(text Text) Match {
	var best Match
	for _, pattern := range text.patterns() {
		m := r.matchWording(pattern, text.Body)
		best.Score = max(best.Score, m.Score)
		best.QueryShare = max(best.QueryShare, m.QueryShare)
		best.PatternShare = max(best.PatternShare, m.PatternShare)
		best.containment = max(best.containment, m.containment)
		best.Terms = append(best.Terms, m.Terms...)
	}
	slices.Sort(best.Terms)
	best.Terms = slices.Compact(best.Terms)
	return best
}

func (r *Ranker) matchWording(pattern, body string) Match {
	t := tally{counts: make(map[string]segments.Counts), pairs: make([]segments.Counts, len(r.pairWeights))}
	length := segments.Counts{
		Pattern: scan(r.analyzer, pattern, func(token words.Token) { r.count(&t, token, oneInPattern) }),
		Body:    scan(r.analyzer, body, func(token words.Token) { r.count(&t, token, oneInBody) }),
	}
	query := r.fitQuery(t.counts, length)
	if query.score == 0 || query.byChance() {
		return Match{}
	}
	score := query.score
	for i, count := range t.pairs {
		score += pairWeight * r.pairWeights[i] * r.strength(count, length)
	}
	fit := r.fitPattern(t)
	return Match{
		Score:        score * ((1 + shareWeight*fit.share) / r.weight),
		QueryShare:   query.share,
		PatternShare: fit.share,
		Terms:        query.terms,
		containment:  r.containment(query, fit),
	}
}

// tally is what one reading of a text finds of the query.
type tally struct {
	counts map[string]segments.Counts // by matching term
	pairs  []segments.Counts          // by the number of the pair

	patternTerms []string
	patternWords int    // without fillers and repeats of an identifier's parts
	patternPairs int    // how many of those words follow the same word as in the query
	previous     []form // of the last word
}

// count adds a token to the tally. one says which part of the text it is in.
func (r *Ranker) count(t *tally, token words.Token, one segments.Counts) {
	forms := r.forms[token.Term]
	if forms != nil {
		t.counts[token.Term] = t.counts[token.Term].Plus(one)
	}
	if one.Pattern > 0 && len(t.patternTerms) < maxTerms {
		t.patternTerms = append(t.patternTerms, token.Term)
	}
	if token.Shape == words.Whole || words.IsFiller(token.Term) {
		return
	}
	t.patternWords += one.Pattern
	if i, ok := r.pairOf(t.previous, forms); ok {
		t.pairs[i] = t.pairs[i].Plus(one)
		t.patternPairs += one.Pattern
	}
	t.previous = forms
}

func (r *Ranker) pairOf(first, second []form) (int, bool) {
	for _, a := range first {
		for _, b := range second {
			if i, ok := r.pairs[[2]*term{a.of, b.of}]; ok {
				return i, true
			}
		}
	}
	return 0, false
}

// queryFit says how much of the query a text holds.
type queryFit struct {
	score          float64
	share          float64 // of the query's weight
	shareInPattern float64
	terms          []string // of the text, without fillers
	literal        bool     // one of terms is no guess
}

// byChance reports whether only fillers or guesses match, and much of the query does not.
func (f queryFit) byChance() bool {
	if len(f.terms) == 0 {
		return f.share < 0.99
	}
	return !f.literal && f.share < 0.3
}

// fitQuery is BM25F, in which each term of the query counts once, by its best form.
func (r *Ranker) fitQuery(counts map[string]segments.Counts, length segments.Counts) queryFit {
	var fit queryFit
	best := make([]struct{ strength, anywhere, inPattern float64 }, len(r.terms))
	for text, count := range counts {
		filler := words.IsFiller(text)
		if !filler {
			fit.terms = append(fit.terms, text)
		}
		for _, f := range r.forms[text] {
			of := &best[f.of.number]
			of.strength = max(of.strength, f.credit*r.strength(count, length))
			of.anywhere = max(of.anywhere, f.credit)
			if count.Pattern > 0 {
				of.inPattern = max(of.inPattern, f.credit)
			}
			if f.credit >= endingCredit && !filler {
				fit.literal = true
			}
		}
	}
	for i, t := range r.terms {
		fit.score += t.weight * best[i].strength
		fit.share += t.weight * best[i].anywhere
		fit.shareInPattern += t.weight * best[i].inPattern
	}
	fit.share /= r.weight
	fit.shareInPattern /= r.weight
	return fit
}

// patternFit says how much of a pattern the query holds.
type patternFit struct {
	share  float64 // of the pattern's weight
	order  float64 // the share of the pattern's neighbours that are neighbours in the query
	weight float64
	terms  int // without fillers
}

func (r *Ranker) fitPattern(t tally) patternFit {
	fit := patternFit{order: 1}
	for _, text := range t.patternTerms {
		credit := 0.0
		for _, f := range r.forms[text] {
			credit = max(credit, f.credit)
		}
		weight := r.rarity(text, r.frequency(text))
		fit.weight += weight
		fit.share += weight * credit
		if !words.IsFiller(text) {
			fit.terms++
		}
	}
	if fit.weight > 0 {
		fit.share /= fit.weight
	}
	if t.patternWords > 1 {
		fit.order = float64(t.patternPairs) / float64(t.patternWords-1)
	}
	return fit
}
