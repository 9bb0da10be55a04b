package search

import (
	"context"

	"github.com/memkeep/memkeep/search/internal/rank"
	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	// A learning that says nearly the same shares the rarest words, so a few short lists find it.
	similarPostings   = 4000
	similarCandidates = 8
	similarText       = 400 // bytes of the pattern, and of the resolution, to take those words from

	// The shares of common terms from which two learnings say nearly the same.
	samePattern = 0.7
	sameText    = 0.65
)

// Similar returns the other learnings that say nearly the same as doc, leaving out superseded ones.
// The confidence of each is the share of words that the two have in common.
// Its cost hardly depends on the size of the archive.
func (ix *Index) Similar(ctx context.Context, doc Document) ([]Hit, error) {
	return ix.read(ctx, func(set *segments.Set, analyzer *words.Analyzer) ([]Hit, error) {
		text := doc.Pattern[:min(len(doc.Pattern), similarText)] + "\n" + doc.Resolution[:min(len(doc.Resolution), similarText)]
		ranker, err := rank.New(set, analyzer, text, rank.SameTerm) // only those count as overlap
		if err != nil {
			return nil, err
		}
		selection := ranker.Selection(similarPostings)
		selection.Limit = similarCandidates
		others, err := ix.candidates(set, selection, Filter{})
		if err != nil {
			return nil, err
		}
		hits := make(map[string]Hit)
		terms, _ := rank.Text{Pattern: doc.Pattern, Body: doc.Resolution}.Count(analyzer)
		for _, other := range others {
			if other.ID == doc.ID || other.SupersededBy != "" {
				continue
			}
			otherTerms, _ := rank.Text{Pattern: other.Pattern, Body: other.Resolution}.Count(analyzer)
			pattern, all := rank.Overlap(terms, otherTerms)
			if pattern >= samePattern || all >= sameText {
				hits[other.ID] = Hit{Document: other, Score: pattern + all, Confidence: max(pattern, all)}
			}
		}
		return inOrder(hits), nil
	})
}
