package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/internal/rank"
	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	defaultLimit = 5
	// minCandidates learnings are read and scored in full, or more if the limit is higher.
	// A second ranking gets twice as many to choose from.
	minCandidates = 25
	// minPostings may be read to find them, or as many as there are learnings.
	minPostings = 400_000
)

// Query is a question to the index.
type Query struct {
	// Text is keywords or a pasted error. No character has a special meaning.
	Text   string
	Filter Filter
	// Limit is the most hits to return; 0 means 5.
	Limit int
	// Exact turns off the guessing at prefixes and typos, which suits text that a program wrote.
	Exact bool
	// Rerank, if set, revises the hits, which come best first, before the limit and the rule for
	// superseded learnings apply. It may add any learning that match finds within the filter.
	Rerank func(hits []Hit, match func(id string) (Hit, bool)) []Hit
}

// Search returns the hits, best first. A query that is an id finds that
// learning. A superseded learning is never confident, and its successor takes over its match.
func (ix *Index) Search(ctx context.Context, q Query) ([]Hit, error) {
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}
	return ix.read(ctx, func(set *segments.Set, analyzer *words.Analyzer) ([]Hit, error) {
		return ix.search(set, analyzer, q)
	})
}

// Rarity returns how much a term, as in [Hit.Terms], says about a learning: 1 if one learning or none holds it, and
// towards 0 as all do. If the index cannot be read it returns 1, and the next search reports why.
func (ix *Index) Rarity(term string) float64 {
	rarity := 1.0
	_ = segments.Guard(func() error {
		known, err := rank.Rarity(ix.follower.set, term)
		if err == nil {
			rarity = known
		}
		return err
	})
	return rarity
}

// read runs a query, and again on a new index if this one turns out to be damaged.
func (ix *Index) read(ctx context.Context, query func(*segments.Set, *words.Analyzer) ([]Hit, error)) ([]Hit, error) {
	f := ix.follower
	if f == nil {
		return nil, errors.New("search: the index is closed")
	}
	var hits []Hit
	again := false
	err := f.withRebuild(func() (err error) {
		if again {
			if err := f.catchUp(ctx, ix.active); err != nil {
				return err
			}
		}
		again = true
		hits, err = query(f.set, f.analyzer)
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	return hits, nil
}

func (ix *Index) search(set *segments.Set, analyzer *words.Analyzer, q Query) ([]Hit, error) {
	leniency := rank.Guesses
	if q.Exact {
		leniency = rank.OtherEndings
	}
	ranker, err := rank.New(set, analyzer, q.Text, leniency)
	if err != nil {
		return nil, err
	}
	total, _ := set.Totals()
	selection := ranker.Selection(max(total, minPostings))
	selection.Limit = max(minCandidates, min(q.Limit, total))
	if q.Rerank != nil {
		selection.Limit = max(selection.Limit, 2*minCandidates)
	}
	docs, err := ix.candidates(set, selection, q.Filter)
	if err != nil {
		return nil, err
	}
	judge := judge{ranker: ranker}
	hits := judge.all(docs)
	if q.Rerank != nil {
		hits = byID(q.Rerank(inOrder(hits), func(id string) (Hit, bool) {
			doc, ok := ix.get(id)
			if !ok || !q.Filter.match(doc) {
				return Hit{}, false
			}
			return judge.hit(doc, ranker.Match(doc.text())), true
		}))
	}
	if doc, ok := ix.get(strings.TrimSpace(q.Text)); ok && q.Filter.match(doc) {
		named := Hit{Document: doc, Score: 1, Confidence: 1, Terms: hits[doc.ID].Terms}
		for _, hit := range hits {
			named.Score = max(named.Score, hit.Score+1)
		}
		hits[doc.ID] = named
	}
	for _, hit := range inOrder(hits) {
		ix.retire(hits, hit, q.Filter)
	}
	ordered := inOrder(hits)
	return ordered[:min(len(ordered), q.Limit)], ranker.Err()
}

// candidates reads the learnings that a selection finds, as they are now.
func (ix *Index) candidates(set *segments.Set, selection segments.Selection, filter Filter) ([]Document, error) {
	selection.Facets = filter.facets()
	selection.Accept = filter.accepts
	best, err := set.Best(selection)
	var docs []Document
	for _, id := range uniqueIDs(best) {
		if doc, ok := ix.get(id); ok && filter.match(doc) {
			docs = append(docs, doc)
		}
	}
	return docs, err
}

func uniqueIDs(entries []segments.Scored) []string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// retire hands the match of a superseded learning to its last successor.
func (ix *Index) retire(hits map[string]Hit, old Hit, filter Filter) {
	successor := ix.Current(old.Document)
	if successor.ID == old.ID {
		return
	}
	if own := hits[successor.ID]; own.Score < old.Score && filter.match(successor) {
		inherited := old
		inherited.Document = successor
		inherited.Terms = slices.Concat(own.Terms, old.Terms)
		inherited.Confidence = max(own.Confidence, old.Confidence)
		hits[successor.ID] = inherited
	}
	old.Score /= 2
	old.Confidence *= Confident - 0.01
	hits[old.ID] = old
}

// Current returns the learning that holds now in the place of doc: the last of its successors, or else doc itself.
// A learning whose successor is gone, or whose successors form a circle, stands.
func (ix *Index) Current(doc Document) Document {
	current := doc
	passed := make(map[string]bool)
	for current.SupersededBy != "" {
		next, ok := ix.get(current.SupersededBy)
		if !ok {
			break
		}
		passed[current.ID] = true
		if passed[next.ID] {
			return doc
		}
		current = next
	}
	return current
}
