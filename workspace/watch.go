package workspace

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/watcher"
	"github.com/memkeep/memkeep/workspace/internal/access"
)

// WatchOptions changes how [Workspace.Watch] runs.
type WatchOptions struct {
	// Poll looks at the files twenty times a second, for mounts that send no events.
	Poll bool
	// Standby is for a server that keeps the file trimmed on the side. It does not claim the workspace, and it rests while
	// a watch that has claimed it runs.
	Standby bool
	// Log gets what the watch does. The zero Logger discards it.
	Log zerolog.Logger
	// Ready, if set, is called when the first pass is done.
	Ready func()
}

// A job runs beside the watch until ctx ends. changed gets a value, without blocking, after passes that changed something.
type job func(ctx context.Context, changed <-chan struct{}, log zerolog.Logger)

// jobs lists the work that the watch does in the background.
func (w *Workspace) jobs() []job {
	return []job{w.keepIndexed, w.keepVectors, w.keepSynced, shrinkWhenIdle}
}

// Watch is the sidecar. Until ctx ends it merges each version of memory.json that agents save, trims, repairs what stays
// broken, and runs the policies when they are due. A workspace has one; a second fails with [ErrLocked].
func (w *Workspace) Watch(ctx context.Context, opts WatchOptions) error {
	if _, err := w.Config(); err != nil {
		return err
	}
	s := &sidecar{Workspace: w.withLog(opts.Log), WatchOptions: opts, inbox: newInbox(w)}
	if !opts.Standby {
		if err := s.claim(ctx); err != nil {
			return err
		}
		defer func() { s.claimed.Release() }()
	}
	defer s.inbox.trail.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	files := watcher.Watcher{Files: s.inbox.files(), Poll: opts.Poll, OnNeighbour: s.inbox.notice, OnFallback: func(err error) {
		opts.Log.Warn().Err(err).Msg("file events are not available; polling instead")
	}}
	running.Go(func() { files.Run(ctx, s.inbox.look) })
	select {
	case <-s.inbox.wake: // the first look: from here on, no version is missed
	case <-ctx.Done():
		return nil
	}
	wait, err := s.pass(ctx)
	if err != nil {
		return err
	}
	for _, run := range s.jobs() {
		changed := make(chan struct{}, 1)
		s.listeners = append(s.listeners, changed)
		running.Go(func() { run(ctx, changed, opts.Log) })
	}
	opts.Log.Info().Str("file", w.MemoryPath()).Msg("watching")
	if opts.Ready != nil {
		opts.Ready()
	}
	s.loop(ctx, wait)
	return nil
}

// withLog returns the workspace with its warnings going to a log.
func (w *Workspace) withLog(log zerolog.Logger) *Workspace {
	logged := *w
	logged.access = w.access.WithWarn(func(message string) { log.Warn().Msg(message) })
	return &logged
}

func (w *Workspace) watchLockPath() string { return w.access.Store.Local("watch.lock") }

// Watched reports whether a watch runs on the workspace.
func (w *Workspace) Watched() bool { return filelock.Held(w.watchLockPath()) }

// A sidecar is one call of Watch.
type sidecar struct {
	*Workspace
	WatchOptions
	inbox     *inbox
	claimed   *filelock.Lock
	listeners []chan struct{}
	started   bool
	problem   string // the last one logged, so that it is logged once
	broken    string // the name of the file that waits for a repair
}

// claim takes the watch lock. It tries for a moment, since asking whether a watch runs holds the lock for an instant.
func (s *sidecar) claim(ctx context.Context) error {
	if err := os.MkdirAll(s.access.Store.Path(), 0o777); err != nil {
		return access.Explain(err)
	}
	if err := s.access.Store.EnsureLocal(); err != nil {
		return access.Explain(err)
	}
	claim, err := filelock.Poll(context.WithoutCancel(ctx), s.watchLockPath(), 300*time.Millisecond)
	if errors.Is(err, filelock.ErrHeld) {
		return access.Fail(ErrLocked, "one is enough; stop that one first if you want this one", "watch %s: another memkeep watch is running there", s.access.Root)
	} else if err != nil {
		return access.Explain(err)
	}
	if s.claimed != nil {
		s.claimed.Release()
	}
	s.claimed = claim
	return nil
}

func (s *sidecar) loop(ctx context.Context, wait time.Duration) {
	for timer := time.NewTimer(wait); ; timer.Reset(wait) {
		select {
		case <-ctx.Done():
			s.finish(ctx)
			return
		case <-s.inbox.wake:
		case <-timer.C:
		}
		wait, _ = s.pass(ctx)
	}
}

// finish deals with what was saved since the last pass. What it cannot merge soon stays in the spool.
func (s *sidecar) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	s.inbox.look()
	_, _ = s.pass(ctx) // it logs its own failure
	if err := s.access.Store.Stash(s.inbox.take()); err != nil {
		s.Log.Error().Err(err).Msg("versions that were overwritten meanwhile may be lost")
	}
	s.Log.Info().Msg("stopped")
}
