package workspace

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

// Fusion adds the similarity in meaning to the score by words. Both have a fixed scale, so a strong match of either
// kind counts for more than a weak one; a fusion of ranks loses that, and measured lower.
const (
	// meaningWeight lies in the middle of a plateau: 0.5 to 1 rank equally well.
	meaningWeight = 0.7
	// weakMeaning is the similarity that a learning must pass to be found by meaning alone.
	weakMeaning = 0.3
	// Of maxNeighbours nearest vectors, the first minNeighbours that pass the filter are scored by words too.
	minNeighbours = 30
	maxNeighbours = 5000
	// leaders is how many of the best hits by words need vectors before meaning may reorder them.
	leaders = 10
	// wholePattern is the share of a pattern from which a query quotes it.
	wholePattern = 0.95
)

// A search does not wait for a backlog, but a workspace with no watch should still find by meaning what was just added.
// So it embeds a little text of the newest learnings itself, or all that a small memory lacks.
const (
	recentLearnings = 64
	recentBytes     = 1000
	smallBytes      = 10_000 // about a second of one processor, spent once
)

// A fusion is one query's part in search by meaning. A nil fusion changes nothing.
type fusion struct {
	w     *Workspace
	space *embed.Space
	query embed.Vector
}

// fuse embeds a query. It returns nil if the search is to go by words alone.
func (w *Workspace) fuse(ctx context.Context, q Query) (*fusion, error) {
	settings := modelSettings(w.access.Getenv)
	if q.Lexical || !q.Vector && !settings.Available() {
		return nil, nil
	}
	if _, err := w.access.Env(schema.MaySearch); err != nil {
		return nil, err
	}
	f := &fusion{w: w}
	err := f.prepare(ctx, q)
	if f.close(); err == nil { // so that the weights and the index are not in memory together
		return f, nil
	}
	if q.Vector {
		return nil, access.Fail(nil, cmp.Or(Hint(err), modelHint(settings)), "search by meaning: %w", err)
	}
	w.warnOfModel(err, "searching by words alone")
	return nil, nil
}

func (f *fusion) prepare(ctx context.Context, q Query) (err error) {
	if f.space, err = f.w.openSpace(allProcessors()); err != nil {
		return err
	}
	if !q.Vector {
		var stop context.CancelFunc
		ctx, stop = withModelPatience(ctx)
		defer stop()
	}
	text := q.withoutSecrets()
	query, err := f.space.Embed(ctx, text)
	if err != nil {
		return err
	}
	if query[0].Blank() {
		return errors.New("the model refuses this query")
	}
	if strings.ContainsFunc(text, isWordRune) { // marks alone mean nothing, yet have neighbours
		f.query = query[0]
	}
	if !q.Vector {
		return nil
	}
	return f.w.fillVectors(ctx, f.space, func(done, total int) error {
		if q.Progress != nil {
			q.Progress(int64(done), int64(total))
		}
		return nil
	})
}

// withModelPatience bounds the wait of a search that can do without the model.
func withModelPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	const patience = 3 * time.Second
	return context.WithTimeoutCause(ctx, patience, errors.New("the model gave no answer in "+patience.String()))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (f *fusion) close() {
	if f != nil && f.space != nil {
		f.space.Close()
	}
}

// rerank returns the [search.Query.Rerank] for a query that wants limit hits.
func (f *fusion) rerank(ctx context.Context, tx *store.Tx, limit int) func([]search.Hit, func(string) (search.Hit, bool)) []search.Hit {
	if f == nil || f.query == nil {
		return nil
	}
	return func(hits []search.Hit, match func(id string) (search.Hit, bool)) []search.Hit {
		keys, byWords := make([]schema.Key, len(hits)), make(map[string]bool, len(hits))
		for i, hit := range hits {
			l, _, _ := tx.Find(hit.ID)
			keys[i], byWords[hit.ID] = l.Key(), true
		}
		neighbours, similarity := f.compare(ctx, tx, keys, max(limit, maxNeighbours))
		candidates := make([]candidate, len(hits))
		for i, hit := range hits {
			s, embedded := similarity[keys[i]]
			candidates[i] = candidate{hit, s, embedded && s != embed.Incomparable}
		}
		passed := 0
		for _, neighbour := range neighbours {
			l, ok := visibleWith(tx, neighbour.Key)
			if ok && !byWords[l.ID()] {
				var hit search.Hit
				if hit, ok = match(l.ID()); ok {
					candidates = append(candidates, candidate{hit, neighbour.Similarity, true})
				}
			}
			if ok {
				passed++
			}
			if passed >= max(limit, minNeighbours) {
				break
			}
		}
		return blend(candidates, len(hits))
	}
}

// compare returns up to n learnings that are nearest to the query, and the similarity of each of keys that has a vector.
func (f *fusion) compare(ctx context.Context, tx *store.Tx, keys []schema.Key, n int) ([]embed.Neighbour, map[schema.Key]float64) {
	var recent []schema.Key
	for key, hidden := range contentKeys(tx) {
		if len(recent) == recentLearnings {
			break
		} else if !hidden {
			recent = append(recent, key)
		}
	}
	neighbours, similarity := f.space.Nearest(f.query, n, weakMeaning, slices.Concat(keys, recent))

	small := len(recent) < recentLearnings
	missing := slices.DeleteFunc(recent, func(key schema.Key) bool {
		_, embedded := similarity[key]
		return embedded
	})
	fresh := affordable(tx, missing, small)
	if len(fresh) == 0 {
		return neighbours, similarity
	}
	ctx, stop := withModelPatience(ctx)
	defer stop()
	added, err := f.w.addVectors(ctx, f.space, fresh)
	f.w.warnOfModel(err, "the newest learnings are found by their words alone")
	for key, v := range added {
		if similarity[key] = f.space.Similarity(f.query, v); similarity[key] > weakMeaning {
			neighbours = append(neighbours, embed.Neighbour{Key: key, Similarity: similarity[key]})
		}
	}
	return embed.Best(neighbours, n), similarity
}

// affordable returns the first of the missing learnings, as many as a search has time to embed.
func affordable(tx *store.Tx, missing []schema.Key, small bool) (learnings []schema.Learning) {
	const shortest, longest = 64, 1000 // the model takes no less time for less, and reads no more
	size, few := 0, 0
	for _, key := range missing {
		l, ok := visibleWith(tx, key)
		if !ok {
			continue
		}
		if size < recentBytes {
			few++
		}
		learnings, size = append(learnings, l), size+min(max(shortest, len(l.Pattern())+len(l.Resolution())), longest)
		if size > smallBytes || !small && size >= recentBytes {
			return learnings[:few]
		}
	}
	return learnings
}

// A candidate is a hit by words, perhaps an empty one, with its similarity to the query if it is embedded.
type candidate struct {
	search.Hit
	similarity float64
	embedded   bool
}

// blend gives each candidate one score and one confidence. The first byWords are the hits by words, in their order.
func blend(candidates []candidate, byWords int) []search.Hit {
	leading := candidates[:min(byWords, leaders)]
	// Having a vector must be no advantage, so until the leaders all have one, meaning only adds results after them.
	partial := slices.ContainsFunc(leading, func(c candidate) bool { return !c.embedded })
	var best, second, typical float64
	for i, c := range candidates {
		if !c.embedded {
			continue
		}
		best, second = max(best, c.similarity), max(second, min(best, c.similarity))
		if i < len(leading) {
			typical += c.similarity / float64(len(leading))
		}
	}
	hits := make([]search.Hit, len(candidates))
	for i, c := range candidates {
		switch {
		case partial && i < byWords:
			c.similarity = 1
		case partial: // its rivals are unknown, so it has no lead
			c.Confidence = max(c.Confidence, confidenceByMeaning(c.similarity, 0))
		case !c.embedded:
			c.similarity = typical
		case c.similarity > weakMeaning:
			lead := max(0, c.similarity-second)
			c.Confidence = max(c.Confidence, confidenceByMeaning(c.similarity, lead))
		}
		c.Score += meaningWeight * max(0, c.similarity)
		hits[i] = c.Hit
	}
	liftQuoted(hits)
	return hits
}

// liftQuoted keeps a confident hit whose pattern the query quotes above every doubtful one. A long paste
// means much else than the one line in it that matters.
func liftQuoted(hits []search.Hit) {
	doubtful := 0.0
	for _, hit := range hits {
		if hit.Confidence < Confident {
			doubtful = max(doubtful, hit.Score)
		}
	}
	for i, hit := range hits {
		if hit.Confidence >= Confident && hit.PatternShare >= wholePattern {
			hits[i].Score = max(hit.Score, doubtful+hit.Score/1000)
		}
	}
}

// confidenceByMeaning is on the scale of the confidence by words, where 0.5 is even odds. Texts on one subject all
// resemble each other, so what counts besides the similarity is the lead over the next best.
func confidenceByMeaning(similarity, lead float64) float64 {
	const (
		unrelated = 0.2
		evenOdds  = 0.35
		clearLead = 0.15
		tiedShare = 0.4
	)
	strength := (similarity - unrelated) * (tiedShare + (1-tiedShare)*min(1, lead/clearLead))
	return strength * strength / (strength*strength + evenOdds*evenOdds)
}
