package semantic

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// How long an operation may spend on the vectors that decay needs and the cache lacks.
const (
	ReaderTimeout = time.Second
	auditTimeout  = 10 * time.Minute
)

// Similarity returns how alike two learnings are in meaning, for decay, and a function that releases the model.
// The first is nil without a model. A learning whose vector is not there within the timeout is like no other.
func Similarity(ctx context.Context, h *access.Handle, tx *store.Tx, timeout time.Duration) (similarity func(a, b schema.Learning) float64, release func()) {
	embedder, err := openEmbedder(h, allProcessors())
	if err != nil {
		return nil, func() {}
	}
	ctx, stop := context.WithTimeout(ctx, timeout)
	loadKnown := sync.OnceValue(func() map[schema.Key]embed.Vector { return workingVectors(tx, embedder) })
	vectorOf := func(l schema.Learning) embed.Vector {
		known, key := loadKnown(), l.Key()
		if known[key] != nil || ctx.Err() != nil {
			return known[key]
		}
		added, err := addVectors(ctx, h, embedder, []schema.Learning{l})
		known[key] = added[key]
		if err != nil && ctx.Err() == nil {
			warnOfModel(h, err, "decay compares words alone this time")
			stop()
		}
		return known[key]
	}
	similarity = func(a, b schema.Learning) float64 { return embedder.Similarity(vectorOf(a), vectorOf(b)) }
	release = func() {
		stop()
		embedder.Close()
	}
	return similarity, release
}

// workingVectors reads the cached vectors of the learnings that decay looks at.
func workingVectors(tx *store.Tx, embedder *embed.Embedder) map[schema.Key]embed.Vector {
	known := map[schema.Key]embed.Vector{}
	for l := range tx.Unsaved() {
		known[l.Key()] = nil
	}
	for _, l := range tx.Archive.Tracked() {
		known[l.Key()] = nil
	}
	for key, v := range embedder.All() {
		if _, wanted := known[key]; wanted {
			known[key] = slices.Clone(v)
		}
	}
	return known
}

// PrepareAudit runs an audit with no lock and no effect, so that the real one finds its vectors cached.
func PrepareAudit(ctx context.Context, h *access.Handle) {
	if !embed.FromEnvironment(h.Getenv).Available() {
		return
	}
	_ = viewQuietly(h, func(tx *store.Tx) { // the audit itself meets any error again
		similarity, release := Similarity(ctx, h, tx, auditTimeout)
		defer release()
		tx.Audit(archiver.Surroundings{Similarity: similarity})
	})
}
