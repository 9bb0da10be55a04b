package filelock

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// TryShared takes a lock at path that other shared holders may have too, and that keeps [Try] out. It returns ErrHeld
// if the lock is held exclusively. It creates no file, and needs no right to write.
func TryShared(path string) (*Lock, error) {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	taken, err := file.TryRLock()
	if err == nil && !taken {
		err = ErrHeld
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return &Lock{file: file}, nil
}
