package semantic

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	// batchSize is how many learnings are embedded and stored at once, and so the most that a kill costs.
	batchSize = 32
	// maxUnused is how many vectors of vanished texts may stay, since a checkout can bring those back.
	maxUnused = 1000
)

// coverage is how the cache of vectors differs from the learnings.
type coverage struct {
	missing []schema.Key // visible learnings without a vector, the newest first
	cached  int          // visible learnings with one
	unused  int          // vectors of no learning
}

func measureCoverage(h *access.Handle, embedder *embed.Embedder) (coverage, error) {
	have := newKeySet(embedder.All())
	var c coverage
	err := viewQuietly(h, func(tx *store.Tx) {
		c = coverage{unused: len(have)}
		for key, hidden := range contentKeys(tx) {
			cached := have.has(key)
			if cached {
				c.unused--
			}
			switch {
			case hidden:
			case cached:
				c.cached++
			default:
				c.missing = append(c.missing, key)
			}
		}
	})
	return c, err
}

// Count returns how many learnings have a vector of the user's model, and how many have none yet.
func Count(h *access.Handle) (cached, missing int, err error) {
	embedder, err := openEmbedder(h, 1)
	if err != nil {
		return 0, 0, err
	}
	defer embedder.Close()
	c, err := measureCoverage(h, embedder)
	return c.cached, len(c.missing), err
}

// embedMissing embeds every learning that has no vector. It holds no lock, and keeps each batch as it is done.
// It calls progress before each batch, and stops if that fails.
func embedMissing(ctx context.Context, h *access.Handle, embedder *embed.Embedder, progress func(done, total int) error) error {
	c, err := measureCoverage(h, embedder)
	if err != nil {
		return err
	}
	done := 0
	for keys := range slices.Chunk(c.missing, batchSize) {
		if err := progress(done, len(c.missing)); err != nil {
			return err
		}
		batch, err := readVisible(h, keys)
		if err != nil {
			return err
		}
		if _, err := addVectors(ctx, h, embedder, batch); err != nil {
			return err
		}
		done += len(keys)
	}
	if c.unused > max(maxUnused, c.cached/2) {
		_ = DropUnused(h) // they only take room
	}
	return nil
}

func readVisible(h *access.Handle, keys []schema.Key) ([]schema.Learning, error) {
	var learnings []schema.Learning
	err := viewQuietly(h, func(tx *store.Tx) {
		learnings = nil
		for _, key := range keys {
			if l, ok := findVisible(tx, key); ok {
				learnings = append(learnings, l)
			}
		}
	})
	return learnings, err
}

// addVectors embeds learnings, then takes back the vector of any that was purged meanwhile.
// With an error, it returns those that were done before it.
func addVectors(ctx context.Context, h *access.Handle, embedder *embed.Embedder, learnings []schema.Learning) (map[schema.Key]embed.Vector, error) {
	added, stopped := embedder.Add(ctx, learnings)
	if len(added) == 0 {
		return nil, stopped
	}
	gone := map[schema.Key]bool{}
	err := viewQuietly(h, func(tx *store.Tx) {
		clear(gone)
		for key := range added {
			if _, found := tx.FindContent(key); !found {
				gone[key] = true
			}
		}
	})
	if err == nil && len(gone) > 0 {
		err = embed.Drop(VectorsDir(h), func(key schema.Key) bool { return gone[key] })
	}
	return added, cmp.Or(err, stopped)
}

// DropUnused erases the vectors, of any model, whose text no learning has now.
func DropUnused(h *access.Handle) error {
	if _, err := os.Stat(VectorsDir(h)); err != nil {
		return nil
	}
	var used keySet
	err := viewQuietly(h, func(tx *store.Tx) { used = newKeySet(contentKeys(tx)) })
	if err != nil {
		return err
	}
	return embed.Drop(VectorsDir(h), func(key schema.Key) bool { return !used.has(key) })
}
