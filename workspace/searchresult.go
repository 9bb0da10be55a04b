package workspace

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/internal/text"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// The bytes of an excerpt. Five results at most come to about 1,000 tokens.
const (
	patternExcerpt    = 200
	resolutionExcerpt = 450
)

// A Result is a learning that a search found. In JSON the learning's fields stand inline and whole, with "confidence"
// and "matched", the words of the excerpts that matched.
type Result struct {
	Learning schema.Learning
	// Confidence is the strength of the match from 0 to 1, comparable between queries.
	Confidence float64
	// Pattern and Resolution are printable, and cut to the part that matches if they are long.
	Pattern, Resolution Excerpt
}

// An Excerpt is a text in the pieces that match a query and those between them.
type Excerpt struct {
	Pieces []Piece `json:"pieces"`
	// Cut is true if some of the text is left out.
	Cut bool `json:"cut"`
}

// A Piece is a stretch of an [Excerpt].
type Piece struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// String returns the text with nothing marked.
func (e Excerpt) String() string {
	var joined strings.Builder
	for _, p := range e.Pieces {
		joined.WriteString(p.Text)
	}
	return joined.String()
}

// MarshalJSON writes the learning with two more fields.
func (r Result) MarshalJSON() ([]byte, error) {
	matched := []string{}
	for _, p := range slices.Concat(r.Pattern.Pieces, r.Resolution.Pieces) {
		if p.Match && !slices.Contains(matched, p.Text) {
			matched = append(matched, p.Text)
		}
	}
	confidence := schema.Value(strconv.FormatFloat(r.Confidence, 'f', -1, 64))
	return []byte(r.Learning.Value().With("confidence", confidence).With("matched", schema.Strings(matched))), nil
}

func results(tx *store.Tx, hits []search.Hit) []Result {
	found := make([]Result, 0, len(hits))
	for _, hit := range hits {
		if l, ok := presentHit(tx, hit); ok {
			found = append(found, Result{
				Learning:   l,
				Confidence: math.Floor(hit.Confidence*100+1e-9) / 100, // rounded down, so that 0.50 is always a hit
				Pattern:    excerpt(text.Squeeze(l.Pattern()), hit.Terms, patternExcerpt),
				Resolution: excerpt(strings.TrimSpace(l.Resolution()), hit.Terms, resolutionExcerpt),
			})
		}
	}
	return found
}

// presentHit returns the learning of a hit as operations give it out.
func presentHit(tx *store.Tx, hit search.Hit) (schema.Learning, bool) {
	l, tier, ok := tx.Find(hit.ID)
	if !ok || l.Hidden() {
		return schema.Learning{}, false
	}
	return access.Present(tx, l, tier), true
}

func excerpt(whole string, terms []string, size int) Excerpt {
	whole = Printable(whole)
	shown := search.Excerpt(whole, terms, size)
	e := Excerpt{Cut: shown != whole}
	at := 0
	add := func(end int, match bool) {
		if end > at {
			e.Pieces = append(e.Pieces, Piece{shown[at:end], match})
			at = end
		}
	}
	for _, span := range search.Marks(shown, terms) {
		add(span.Start, false)
		add(span.End, true)
	}
	add(len(shown), false)
	return e
}
