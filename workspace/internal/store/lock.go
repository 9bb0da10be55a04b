package store

import (
	"context"
)

// lock takes memory.json.lock. It returns filelock.ErrHeld if another program keeps that for longer than LockWait.
func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	lock, err := s.queue.Acquire(ctx, s.LockWait)
	if err != nil {
		return nil, err
	}
	return lock.Release, nil
}

// Locked runs fn under the lock, for files that are derived from the learnings. A guest derives none.
func (s *Store) Locked(ctx context.Context, fn func() error) error {
	if s.Guest {
		return nil
	}
	if err := s.prepare(); err != nil {
		return err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.ignoreLocalFiles(); err != nil {
		return err
	}
	return fn()
}
