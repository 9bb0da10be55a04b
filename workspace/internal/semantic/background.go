package semantic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/embed"
)

const (
	shortPause = time.Second      // between looks for new learnings, at least
	longPause  = 30 * time.Second // while there is no model, it fails, or another process is at work
)

// KeepCurrent gives learnings their vectors, now and after each value from changed, until ctx ends.
func KeepCurrent(ctx context.Context, h *access.Handle, changed <-chan struct{}, log zerolog.Logger) {
	logged := "" // the problem that was logged last
	pause := shortPause
	for {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		started := time.Now()
		embedded, err := embedInBackground(ctx, h, log)
		if err != nil {
			expected := errors.Is(err, embed.ErrNoModel) || errors.Is(err, access.ErrLocked) || ctx.Err() != nil
			if !expected && err.Error() != logged {
				logged = err.Error()
				log.Warn().Msg(access.Printable(logged) + "; new learnings are found by their words alone until it works")
			}
			pause = longPause
			continue
		}
		logged = ""
		pause = shortPause
		if !embedded { // in a large archive even the look costs something
			pause = max(shortPause, min(20*time.Since(started), longPause))
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// embedInBackground leaves all processors but one to the watch and the agents. It reports whether any vector was missing.
func embedInBackground(ctx context.Context, h *access.Handle, log zerolog.Logger) (embedded bool, err error) {
	embedder, err := openEmbedder(h, 1)
	if err != nil {
		return false, err
	}
	defer embedder.Close()
	// Each MCP server runs a watch. The lock only spares them the same work, and nobody waits for it.
	lock, err := filelock.Try(h.Store.Local("vectors.lock"))
	if err != nil {
		return false, access.ErrLocked
	}
	defer lock.Release()
	err = embedMissing(ctx, h, embedder, func(done, total int) error {
		embedded = true
		if done == 0 && total > batchSize {
			log.Info().Int("learnings", total).Msg("computing vectors in the background")
		}
		return embedder.SaveError()
	})
	if err := cmp.Or(err, embedder.SaveError()); err != nil {
		return embedded, fmt.Errorf("compute vectors: %w", err)
	}
	return embedded, nil
}
