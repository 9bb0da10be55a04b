// Package rank decides how well a learning matches a query. Start at [New].
//
// Ranking has two steps. BM25F over the postings picks the candidates
// ([Ranker.Selection]). Each is then read and scored again with what postings
// cannot tell: the order of its words, and how much of its pattern the query
// holds ([Ranker.Match]). [Ranker.Confidence] puts the scores on one scale.
// The package only reads the [segments.Set] that it is given.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

// maxTerms bounds the different terms of a query that learnings hold. The weightiest are kept.
const maxTerms = 4000

// Ranker scores learnings for one query.
type Ranker struct {
	set      *segments.Set
	analyzer *words.Analyzer
	entries  int
	// patternScale and bodyScale turn a length into its share of BM25's normalisation.
	patternScale, bodyScale float64

	unique float64 // the rarity of a term that one learning holds

	terms       []*term
	weight      float64           // of all terms
	forms       map[string][]form // by the indexed term
	pairs       map[[2]*term]int  // neighbours in the query, numbered
	pairWeights []float64
	frequencies map[string]int
	err         error
}

// term is one term of the query.
type term struct {
	text      string
	written   string  // as the query first has it
	typed     string  // folded, not stemmed
	emphasis  float64 // from its shape, place and repeats
	frequency int     // how many learnings hold it, or its commonest variant
	weight    float64
	number    int                 // its place in Ranker.terms
	variants  []segments.Weighted // other terms that may stand for it, each with its credit
}

// form is a way for an indexed term to stand for a term of the query.
type form struct {
	of     *term
	credit float64 // 1 for the term itself
}

// Leniency says what may stand for a word of the query. Each degree includes those before it, and costs more look-ups.
type Leniency int

// The degrees of leniency.
const (
	// SameTerm allows only the word's own term.
	SameTerm Leniency = iota
	// OtherEndings allows its endings in the languages of the learnings.
	OtherEndings
	// Guesses allows its completions, and a typo.
	Guesses
)

// New prepares a query.
func New(set *segments.Set, analyzer *words.Analyzer, text string, leniency Leniency) (*Ranker, error) {
	entries, length := set.Totals()
	r := &Ranker{
		set:          set,
		analyzer:     analyzer,
		entries:      entries,
		patternScale: b * float64(entries+1) / float64(length.Pattern+8),
		bodyScale:    b * float64(entries+1) / float64(length.Body+8),
		forms:        make(map[string][]form),
		pairs:        make(map[[2]*term]int),
		frequencies:  make(map[string]int),
	}
	r.unique = r.rarity("", 1)
	sequence := r.read(text)
	if leniency >= OtherEndings {
		r.addEndings()
	}
	if leniency >= Guesses {
		r.guess()
	}
	r.weigh()
	r.pair(sequence)
	return r, r.err
}

// read finds the terms of the query, and returns its words in order.
func (r *Ranker) read(text string) (sequence []*term) {
	byText := make(map[string]*term)
	r.analyzer.Scan(text, func(token words.Token) {
		t := byText[token.Term]
		if t == nil {
			written := text[token.Start:token.End]
			t = &term{text: token.Term, written: written, typed: words.Fold(written), frequency: r.frequency(token.Term)}
			byText[token.Term] = t
			r.terms = append(r.terms, t)
		}
		t.emphasis += emphasis(token)
		if token.Shape != words.Whole && !words.IsFiller(token.Term) {
			sequence = append(sequence, t)
		}
	})
	return sequence
}

// weigh gives the terms their weights, and keeps those that can match, heaviest first.
func (r *Ranker) weigh() {
	for _, t := range r.terms {
		t.weight = repeated(t.emphasis) * r.rarity(t.text, t.frequency)
		if t.frequency == 0 && words.HasDigit(t.text) {
			t.weight *= numberWeight
		}
		r.weight += t.weight
	}
	r.terms = slices.DeleteFunc(r.terms, func(t *term) bool { return t.frequency == 0 })
	slices.SortStableFunc(r.terms, func(a, b *term) int { return cmp.Compare(b.weight, a.weight) })
	for i, t := range r.terms {
		t.number = i
		if i >= maxTerms {
			t.frequency = 0
			continue
		}
		r.forms[t.text] = append(r.forms[t.text], form{t, 1})
		for _, v := range t.variants {
			r.forms[v.Term] = append(r.forms[v.Term], form{t, v.Weight})
		}
	}
	r.terms = r.terms[:min(len(r.terms), maxTerms)]
}

func (r *Ranker) pair(sequence []*term) {
	for i := 1; i < len(sequence); i++ {
		pair := [2]*term{sequence[i-1], sequence[i]}
		_, numbered := r.pairs[pair]
		if !numbered && pair[0].frequency > 0 && pair[1].frequency > 0 {
			r.pairs[pair] = len(r.pairWeights)
			r.pairWeights = append(r.pairWeights, min(pair[0].weight, pair[1].weight))
		}
	}
}

// Err is the first failure to read the index. After one, matches are wrong.
func (r *Ranker) Err() error { return r.err }

func (r *Ranker) frequency(text string) int {
	n, ok := r.frequencies[text]
	if !ok && r.err == nil {
		n, r.err = r.set.Frequency(text)
		r.frequencies[text] = n
	}
	return n
}

func (r *Ranker) rarity(text string, frequency int) float64 { return idf(text, frequency, r.entries) }

// idf is the inverse document frequency of a term that so many of the entries hold.
func idf(text string, frequency, entries int) float64 {
	weight := math.Log(float64(entries+unseenEntries+1) / (float64(max(frequency, 1)) + 0.5))
	if words.IsFiller(text) {
		return weight * fillerWeight
	}
	return weight
}

// Rarity is the weight of a term over that of a term which one learning holds: above 0, and at most 1.
func Rarity(set *segments.Set, term string) (float64, error) {
	entries, _ := set.Totals()
	frequency, err := set.Frequency(term)
	return idf(term, frequency, entries) / idf("", 1, entries), err
}

// Selection describes the first step, which reads about maxPostings at most: the commonest
// terms of a long query wait for the second. The caller adds the filters and the limit.
func (r *Ranker) Selection(maxPostings int) segments.Selection {
	sel := segments.Selection{Strength: r.strength}
	postings := 0
	for _, t := range r.terms {
		if len(sel.Terms) > 0 && words.IsFiller(t.text) {
			continue
		}
		if postings > 0 && postings+t.frequency > maxPostings {
			continue
		}
		postings += t.frequency
		sel.Terms = append(sel.Terms, segments.Weighted{Term: t.text, Weight: t.weight})
		for _, v := range t.variants {
			sel.Terms = append(sel.Terms, segments.Weighted{Term: v.Term, Weight: t.weight * v.Weight})
		}
	}
	return sel
}
