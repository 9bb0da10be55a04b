// Package filelock takes advisory locks on files, which keep other processes out until they are released or their
// holder ends. It is the only package that does so. It creates lock files, and never writes to or deletes one.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/memkeep/memkeep/internal/disk"
)

// ErrHeld means that another holder has the lock.
var ErrHeld = errors.New("another program holds it")

// A Lock is a held lock.
type Lock struct {
	file     *flock.Flock
	released func() // may be nil
}

// Release gives the lock up. Calling it again does nothing.
func (l *Lock) Release() {
	_ = l.file.Unlock() // this closes the file, which releases the lock in any case
	if l.released != nil {
		l.released()
		l.released = nil
	}
}

// newFlock prepares a lock on a file that the other users of a workspace can lock too.
func newFlock(path string) *flock.Flock {
	// The file is created here so that it gets the right owner. If that fails, so does the lock, and says why.
	if f, err := disk.OpenFile(path, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		f.Close()
	}
	return flock.New(path, flock.SetPermissions(0o666))
}

// Try takes the lock at path if it is free, and returns ErrHeld otherwise.
func Try(path string) (*Lock, error) {
	file := newFlock(path)
	taken, err := file.TryLock()
	if err == nil && !taken {
		err = ErrHeld
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return &Lock{file: file}, nil
}

// Poll tries for the lock at path until limit has passed, and then returns ErrHeld. Unlike a [Queue], it leaves no
// wait behind when it gives up, but busy holders can starve it.
func Poll(ctx context.Context, path string, limit time.Duration) (*Lock, error) {
	const pause = 5 * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, limit, heldFor(limit))
	defer cancel()
	for {
		lock, err := Try(path)
		if !errors.Is(err, ErrHeld) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("lock %s: %w", path, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

func heldFor(limit time.Duration) error {
	return fmt.Errorf("%w, and did not let go within %s", ErrHeld, limit.Round(time.Millisecond))
}

// Held reports whether some process holds the lock at path. It creates no file.
func Held(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if free {
		_ = probe.Unlock()
	}
	return err == nil && !free
}
