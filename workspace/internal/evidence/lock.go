package evidence

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/internal/filelock"
)

const lockWait = 30 * time.Second

// lockPath is beside the evidence, so that deleting the local folder cannot let two writers in.
func (s *Store) lockPath() string { return filepath.Join(s.dir, ".lock") }

// locked runs fn while no other writer does.
func (s *Store) locked(ctx context.Context, fn func() error) error {
	if err := makeIgnoredDir(s.dir); err != nil {
		return err
	}
	lock, err := filelock.NewQueue(s.lockPath()).Acquire(ctx, lockWait)
	if err != nil {
		return err
	}
	defer lock.Release()
	return fn()
}

// ifFree runs fn under the lock if that can be had at once.
func (s *Store) ifFree(fn func()) {
	if makeIgnoredDir(s.dir) != nil {
		return
	}
	lock, err := filelock.Try(s.lockPath())
	if err != nil {
		return
	}
	defer lock.Release()
	fn()
}

// makeIgnoredDir makes a folder that git does not see.
func makeIgnoredDir(dir string) error {
	ignore := filepath.Join(dir, ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	if err := disk.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return disk.WriteFile(ignore, []byte("*\n"), 0o666)
}
