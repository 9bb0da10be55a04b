package filelock

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A Queue waits for one lock in the kernel's queue, where busy holders cannot starve it. It is safe for concurrent use.
//
// The kernel's wait cannot be cancelled. One that is given up ends in an immediate release, and the Queue starts no
// second one before then.
type Queue struct {
	path string
	turn chan struct{} // holds a token while a goroutine has the lock or waits for it in the kernel
}

// NewQueue returns a queue for the lock at path. It touches no file.
func NewQueue(path string) *Queue { return &Queue{path: path, turn: make(chan struct{}, 1)} }

// Acquire waits for the lock until limit has passed, and then returns ErrHeld.
func (q *Queue) Acquire(ctx context.Context, limit time.Duration) (*Lock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, heldFor(limit))
	defer cancel()
	lock, err := q.wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", q.path, err)
	}
	return lock, nil
}

func (q *Queue) wait(ctx context.Context) (*Lock, error) {
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	lock := &Lock{file: newFlock(q.path), released: func() { <-q.turn }}
	granted := make(chan error)
	go func() {
		select {
		case granted <- lockByName(lock.file):
		case <-ctx.Done():
			lock.Release()
		}
	}()
	select {
	case err := <-granted:
		if err != nil {
			lock.Release()
			return nil, err
		}
		return lock, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// lockByName locks the file that has the name once the wait is over. A lock on one that was deleted meanwhile, as by
// `git clean`, would keep nobody out.
func lockByName(file *flock.Flock) error {
	for {
		if err := file.Lock(); err != nil {
			return err
		}
		held, err := file.Stat()
		if err != nil {
			return err
		}
		named, _ := os.Stat(file.Path())
		if os.SameFile(held, named) {
			return nil
		}
		if err := file.Unlock(); err != nil {
			return err
		}
	}
}
