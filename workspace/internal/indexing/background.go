package indexing

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// KeepCurrent updates the index now, and after each value from changed, until ctx ends. It spares searches that work.
func KeepCurrent(ctx context.Context, h *access.Handle, changed <-chan struct{}, log zerolog.Logger) {
	const pause = time.Second // a burst of saves is indexed as one, and after their trims
	logged := ""              // the problem that was logged last
	for {
		err := updateInBackground(ctx, h, log)
		if err == nil {
			logged = ""
		} else if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			log.Warn().Msg(access.Printable(logged) + "; searches still answer, but slowly")
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// updateInBackground returns only failures of the index. The watch itself reports a file that cannot be read, or a
// folder that is gone.
func updateInBackground(ctx context.Context, h *access.Handle, log zerolog.Logger) error {
	const interval = 5 * time.Second
	nextReport := time.Now().Add(interval)
	progress := func(done, total int) {
		if time.Now().After(nextReport) {
			nextReport = time.Now().Add(interval)
			log.Info().Int("done", done).Int("total", total).Msg("building the search index")
		}
	}
	var failure error
	_ = h.Quiet().View(access.Anyone, func(tx *store.Tx) error {
		failure = Update(ctx, h, tx, progress)
		if tx.Archive.Err() != nil || errors.Is(failure, fs.ErrNotExist) {
			failure = nil
		}
		return nil
	})
	return failure
}
