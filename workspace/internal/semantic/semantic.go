// Package semantic is search by meaning in one workspace: it gives learnings their vectors, blends their similarity to
// a query into the ranking by words, and tells decay which learnings are alike. It reads learnings through the store,
// and writes only the cache of vectors, through package embed. Start at [NewQuery] and [KeepCurrent].
package semantic

import (
	"context"
	"errors"
	"runtime"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// VectorsDir returns the folder of the cache of vectors.
func VectorsDir(h *access.Handle) string { return h.Store.Local("vectors") }

// Remedy says what to do about a model that does not work.
func Remedy(settings embed.Settings) string {
	if settings.URL != "" {
		return "check the server, or unset MEMKEEP_EMBEDDINGS_URL"
	}
	return "run `memkeep model pull`"
}

// allProcessors is the number of threads for work that somebody waits for.
func allProcessors() int { return runtime.GOMAXPROCS(0) }

// openEmbedder returns an error that is [embed.ErrNoModel] if the user has no model.
func openEmbedder(h *access.Handle, threads int) (*embed.Embedder, error) {
	return embed.Open(embed.FromEnvironment(h.Getenv), VectorsDir(h), threads)
}

// warnOfModel tells of a model that is set up and fails. Having none is no fault.
func warnOfModel(h *access.Handle, err error, consequence string) {
	if err != nil && !errors.Is(err, embed.ErrNoModel) && !errors.Is(err, context.Canceled) {
		h.Warnf("%v; %s", err, consequence)
	}
}

// viewQuietly is a view for work on the side, which leaves the warnings to the operation that it serves.
func viewQuietly(h *access.Handle, fn func(*store.Tx)) error {
	return h.Quiet().View(access.Anyone, func(tx *store.Tx) error {
		fn(tx)
		return nil
	})
}
