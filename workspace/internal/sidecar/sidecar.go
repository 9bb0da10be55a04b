// Package sidecar is the loop behind `memkeep watch`. It copies each version of memory.json as it is saved, has the
// store merge them, repairs a file that stays broken, and runs the background jobs that it is given. It holds
// watch.lock, and changes every other file through the store. Start reading at [Run], then pass.go.
package sidecar

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/watcher"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A Job runs in the background until ctx ends. changed gets a value after a pass that may have changed something;
// passes that end while the job is busy are reported by one value.
type Job func(ctx context.Context, changed <-chan struct{}, log zerolog.Logger)

// Options says how the sidecar runs, and what it does besides merging.
type Options struct {
	// Poll looks at the files often, instead of waiting for events.
	Poll bool
	// Standby does not claim the workspace, and rests while another sidecar has claimed it.
	Standby bool
	Log     zerolog.Logger
	// Ready, if set, is called when the first pass is done.
	Ready func()
	// Jobs start after the first pass.
	Jobs []Job
}

// A sidecar is one call of Run.
type sidecar struct {
	Options
	handle    *access.Handle
	inbox     *inbox
	report    reporter
	claimed   *filelock.Lock
	listeners []chan struct{} // one for each job
	broken    string          // the name of the file that waits for a repair
}

// Run is the sidecar of one workspace, until ctx ends. It fails with [access.ErrLocked] if another one runs there.
func Run(ctx context.Context, handle *access.Handle, opts Options) error {
	s := &sidecar{Options: opts, handle: handle, report: reporter{log: opts.Log}}
	if !opts.Standby {
		if err := s.claim(ctx); err != nil {
			return err
		}
		defer func() { s.claimed.Release() }() // a later claim may replace this one
	}
	s.inbox = newInbox(handle.Store, handle.ConfigPath())
	defer s.inbox.close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	files := watcher.Watcher{Files: s.inbox.files(), Poll: opts.Poll, OnNeighbour: s.inbox.notice, OnFallback: s.report.polling}
	running.Go(func() { files.Run(ctx, s.inbox.look) })
	select {
	case <-s.inbox.wake: // the first look: from here on, no version is missed
	case <-ctx.Done():
		return nil
	}
	wait, err := s.pass(ctx)
	if isPermanent(err) {
		return err
	}
	s.report.outcome(ctx, err)
	for _, job := range opts.Jobs {
		changed := make(chan struct{}, 1)
		s.listeners = append(s.listeners, changed)
		running.Go(func() { job(ctx, changed, opts.Log) })
	}
	opts.Log.Info().Str("file", handle.Store.Path(store.MemoryName)).Msg("watching")
	if opts.Ready != nil {
		opts.Ready()
	}
	s.loop(ctx, wait)
	s.finish(ctx)
	return nil
}

func claimPath(s *store.Store) string { return s.Local("watch.lock") }

// Running reports whether a sidecar has claimed the workspace.
func Running(s *store.Store) bool { return filelock.Held(claimPath(s)) }

// claim takes the watch lock. It tries for a moment, since [Running] holds the lock for an instant.
func (s *sidecar) claim(ctx context.Context) error {
	if err := disk.MkdirAll(s.handle.Store.Path(), 0o777); err != nil {
		return access.Explain(err)
	}
	if err := s.handle.Store.EnsureLocal(); err != nil {
		return access.Explain(err)
	}
	claim, err := filelock.Poll(context.WithoutCancel(ctx), claimPath(s.handle.Store), 300*time.Millisecond)
	if errors.Is(err, filelock.ErrHeld) {
		return access.Fail(access.ErrLocked, "one is enough; stop that one first if you want this one",
			"watch %s: another memkeep watch is running there", s.handle.Root)
	}
	if err != nil {
		return access.Explain(err)
	}
	if s.claimed != nil {
		s.claimed.Release()
	}
	s.claimed = claim
	return nil
}

// renewClaim claims the workspace again if its folder was deleted and has come back.
func (s *sidecar) renewClaim(ctx context.Context) {
	if s.Standby {
		return
	}
	if _, err := os.Stat(claimPath(s.handle.Store)); err != nil {
		_ = s.claim(ctx) // two sidecars do no harm
	}
}

// loop makes a pass whenever a file has changed or the last pass's wait is over.
func (s *sidecar) loop(ctx context.Context, wait time.Duration) {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.inbox.wake:
		case <-timer.C:
		}
		wait, err := s.pass(ctx)
		s.report.outcome(ctx, err)
		timer.Reset(wait)
	}
}

// finish merges what was saved since the last pass. What it cannot merge soon stays in the spool.
func (s *sidecar) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	s.inbox.look()
	s.inbox.stopWaiting()
	_, err := s.pass(ctx)
	s.report.outcome(ctx, err)
	if err := s.handle.Store.Stash(s.inbox.take()); err != nil {
		s.Log.Error().Err(err).Msg("versions that were overwritten meanwhile may be lost")
	}
	s.Log.Info().Msg("stopped")
}
