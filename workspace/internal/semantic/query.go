package semantic

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Of the maxNeighbours nearest vectors, the first minNeighbours that pass the filter are scored by words too.
const (
	minNeighbours = 30
	maxNeighbours = 5000
)

// A search does not wait for every missing vector, but a workspace with no watch should still find by meaning what was
// just added. So it embeds a little text of the newest learnings itself, or all that a small memory lacks.
const (
	recentLearnings = 64
	recentBytes     = 1000
	smallBytes      = 10_000 // about a second of one processor, spent once
)

// Options adjust [NewQuery].
type Options struct {
	// Required fails without a working model, and first embeds the learnings that have no vector.
	Required bool
	// Progress, if set, is called while those are embedded.
	Progress func(done, total int)
}

// A Query is the meaning of one search's text, for use by one goroutine. A nil Query changes no ranking.
type Query struct {
	handle   *access.Handle
	embedder *embed.Embedder
	vector   embed.Vector // nil for a text without words
}

// NewQuery embeds the text of a search. It returns nil if the search is to go by words alone. The caller closes it.
func NewQuery(ctx context.Context, h *access.Handle, text string, opts Options) (*Query, error) {
	settings := embed.FromEnvironment(h.Getenv)
	if !opts.Required && !settings.Available() {
		return nil, nil
	}
	if _, err := h.Env(schema.MaySearch); err != nil {
		return nil, err
	}
	q, err := embedQuery(ctx, h, text, opts)
	if err == nil {
		return q, nil
	}
	if opts.Required {
		return nil, access.Fail(nil, cmp.Or(access.Hint(err), Remedy(settings)), "search by meaning: %w", err)
	}
	warnOfModel(h, err, "searching by words alone")
	return nil, nil
}

func embedQuery(ctx context.Context, h *access.Handle, text string, opts Options) (*Query, error) {
	embedder, err := openEmbedder(h, allProcessors())
	if err != nil {
		return nil, err
	}
	// Free the model before the index opens. It is loaded again on demand.
	defer embedder.Close()
	if !opts.Required {
		var stop context.CancelFunc
		ctx, stop = withModelTimeout(ctx)
		defer stop()
	}
	vectors, err := embedder.Embed(ctx, text)
	if err != nil {
		return nil, err
	}
	if vectors[0].Blank() {
		return nil, errors.New("the model refuses this query")
	}
	q := &Query{handle: h, embedder: embedder}
	if strings.ContainsFunc(text, isWordRune) { // punctuation alone means nothing, yet has neighbours
		q.vector = vectors[0]
	}
	if !opts.Required {
		return q, nil
	}
	return q, embedMissing(ctx, h, embedder, func(done, total int) error {
		if opts.Progress != nil {
			opts.Progress(done, total)
		}
		return nil
	})
}

// withModelTimeout bounds the wait of a search that can do without the model.
func withModelTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	const timeout = 3 * time.Second
	return context.WithTimeoutCause(ctx, timeout, errors.New("the model gave no answer in "+timeout.String()))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Close frees the model.
func (q *Query) Close() {
	if q != nil {
		q.embedder.Close()
	}
}

// Rerank returns the [search.Query.Rerank] of a search that wants limit hits from the state that tx sees.
func (q *Query) Rerank(ctx context.Context, tx *store.Tx, limit int) func([]search.Hit, func(id string) (search.Hit, bool)) []search.Hit {
	if q == nil || q.vector == nil {
		return nil
	}
	return func(hits []search.Hit, match func(id string) (search.Hit, bool)) []search.Hit {
		keys := make([]schema.Key, len(hits))
		foundByWords := make(map[string]bool, len(hits))
		for i, hit := range hits {
			l, _, _ := tx.Find(hit.ID)
			keys[i] = l.Key()
			foundByWords[hit.ID] = true
		}
		neighbours, similarities := q.compare(ctx, tx, keys, max(limit, maxNeighbours))
		candidates := make([]candidate, len(hits))
		for i, hit := range hits {
			similarity, embedded := similarities[keys[i]]
			candidates[i] = candidate{hit, similarity, embedded && similarity != embed.Incomparable}
		}
		taken := 0
		for _, neighbour := range neighbours {
			if taken >= max(limit, minNeighbours) {
				break
			}
			l, ok := findVisible(tx, neighbour.Key)
			if !ok {
				continue
			}
			if foundByWords[l.ID()] {
				taken++
			} else if hit, ok := match(l.ID()); ok {
				candidates = append(candidates, candidate{hit, neighbour.Similarity, true})
				taken++
			}
		}
		return blend(candidates, len(hits))
	}
}

// compare returns up to n learnings that are nearest to the query, and the similarity of each of keys that has a vector.
func (q *Query) compare(ctx context.Context, tx *store.Tx, keys []schema.Key, n int) ([]embed.Neighbour, map[schema.Key]float64) {
	recent := newestKeys(tx, recentLearnings)
	smallMemory := len(recent) < recentLearnings
	neighbours, similarities := q.embedder.Nearest(q.vector, n, minSimilarity, slices.Concat(keys, recent))
	missing := slices.DeleteFunc(recent, func(key schema.Key) bool {
		_, embedded := similarities[key]
		return embedded
	})
	learnings := withinBudget(tx, missing, smallMemory)
	if len(learnings) == 0 {
		return neighbours, similarities
	}
	ctx, stop := withModelTimeout(ctx)
	defer stop()
	added, err := addVectors(ctx, q.handle, q.embedder, learnings)
	warnOfModel(q.handle, err, "the newest learnings are found by their words alone")
	for key, v := range added {
		similarity := q.embedder.Similarity(q.vector, v)
		similarities[key] = similarity
		if similarity > minSimilarity {
			neighbours = append(neighbours, embed.Neighbour{Key: key, Similarity: similarity})
		}
	}
	return embed.Best(neighbours, n), similarities
}

// withinBudget returns the first of the missing learnings, as many as a search has time to embed.
func withinBudget(tx *store.Tx, missing []schema.Key, smallMemory bool) []schema.Learning {
	const shortest, longest = 64, 1000 // the model takes no less time for less, and reads no more
	var learnings []schema.Learning
	size := 0
	recent := 0 // how many of the learnings start within recentBytes
	for _, key := range missing {
		l, ok := findVisible(tx, key)
		if !ok {
			continue
		}
		if size < recentBytes {
			recent++
		}
		learnings = append(learnings, l)
		size += min(max(shortest, len(l.Pattern())+len(l.Resolution())), longest)
		allCanFit := smallMemory && size <= smallBytes
		if size >= recentBytes && !allCanFit {
			return learnings[:recent]
		}
	}
	return learnings
}
