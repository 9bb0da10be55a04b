package workspace

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// How long an operation may spend on the vectors that decay needs and the cache lacks.
const (
	readerPatience = time.Second
	auditPatience  = 10 * time.Minute
)

// likeness returns how alike two learnings are in meaning, for decay, and a function that releases the model.
// The first is nil without a model, and gives 0 for a learning whose vector patience did not allow for.
func (w *Workspace) likeness(ctx context.Context, tx *store.Tx, patience time.Duration) (func(a, b schema.Learning) float64, func()) {
	space, err := w.openSpace(allProcessors())
	if err != nil {
		return nil, func() {}
	}
	ctx, stop := context.WithTimeout(ctx, patience)
	known := sync.OnceValue(func() map[schema.Key]embed.Vector { return workingVectors(tx, space) })
	vectorOf := func(l schema.Learning) embed.Vector {
		key := l.Key()
		if known()[key] == nil && ctx.Err() == nil {
			added, err := w.addVectors(ctx, space, []schema.Learning{l})
			if known()[key] = added[key]; err != nil && ctx.Err() == nil {
				w.warnOfModel(err, "decay compares words alone this time")
				stop()
			}
		}
		return known()[key]
	}
	return func(a, b schema.Learning) float64 { return space.Similarity(vectorOf(a), vectorOf(b)) },
		func() { stop(); space.Close() }
}

// workingVectors reads the cached vectors of the learnings that decay looks at.
func workingVectors(tx *store.Tx, space *embed.Space) map[schema.Key]embed.Vector {
	known := map[schema.Key]embed.Vector{}
	for l := range tx.Unsaved() {
		known[l.Key()] = nil
	}
	for _, l := range tx.Archive.Tracked() {
		known[l.Key()] = nil
	}
	for key, v := range space.All() {
		if _, wanted := known[key]; wanted {
			known[key] = slices.Clone(v)
		}
	}
	return known
}

// prepareAudit rehearses an audit with no lock, so that the real one finds its vectors cached.
func (w *Workspace) prepareAudit(ctx context.Context) {
	if !modelSettings(w.access.Getenv).Available() {
		return
	}
	_ = w.peek(func(tx *store.Tx) { // the audit itself meets any error again
		similarity, done := w.likeness(ctx, tx, auditPatience)
		defer done()
		tx.Audit(archiver.Surroundings{Similarity: similarity})
	})
}
