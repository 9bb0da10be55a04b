package generations

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

// ErrErased means that the folder was erased after the writer had read its learnings.
var ErrErased = errors.New("the search index was erased meanwhile")

// An Epoch is the time between two erasures. Every generation and draft has its epoch in its name, and only those of
// the present one are read or published.
type Epoch string

// Epoch returns the present epoch.
func (f Folder) Epoch() Epoch {
	mark, _ := disk.ReadFile(f.path(erasureName)) // there is none before the first erasure
	return Epoch(fmt.Sprintf("%08x", crc32.ChecksumIEEE(mark)))
}

// Erase starts a new epoch, and removes every term of the earlier ones from the disk. It takes no lock, so a writer
// that is slow or suspended cannot hold it up: that writer's draft is deleted, and its next step fails.
//
// Windows deletes no file that is open. There, Erase waits a moment for readers to finish, and overwrites the segments
// of those that do not. See [Generation.Overwritten].
func (f Folder) Erase(ctx context.Context) error {
	const wait, pause = time.Second, 20 * time.Millisecond
	// The epoch has to end also if there is no folder yet, since a writer may be about to create it.
	_ = disk.Mkdir(f.path(), 0o777)
	if info, err := os.Stat(f.path()); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil
	}
	if err := (disk.Disk{}).Put(f.path(erasureName), rand.Text()); err != nil {
		return err
	}
	epoch := f.Epoch()
	isEarlier := func(name string) bool { return !strings.Contains(name, "-"+string(epoch)) }
	deadline := time.Now().Add(wait)
	for {
		// List again after each round, since a writer may have renamed its draft.
		left := f.contents(isEarlier)
		if len(left) == 0 {
			_, err := os.ReadDir(f.path()) // a folder that cannot be read only seems empty
			return err
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return overwriteAll(left)
		}
		var failed error
		for _, path := range left {
			failed = errors.Join(failed, removeAll(path))
		}
		if failed != nil {
			time.Sleep(pause)
		}
	}
}

// overwriteAll fills the segments at or below the paths with zeros. No other file of an index holds terms.
func overwriteAll(paths []string) error {
	var failed error
	for _, path := range paths {
		segments := []string{path}
		if !isSegment(path) {
			var err error
			segments, err = segmentFiles(path)
			if len(segments) > 0 {
				err = disk.Disk{}.Put(filepath.Join(path, overwrittenName), "")
			}
			if !errors.Is(err, fs.ErrNotExist) {
				failed = errors.Join(failed, err)
			}
		}
		for _, segment := range segments {
			if err := overwrite(segment); !errors.Is(err, fs.ErrNotExist) {
				failed = errors.Join(failed, err)
			}
		}
	}
	return failed
}

// overwrite keeps the file's size, since a file that is mapped into memory cannot be cut.
func overwrite(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := disk.Disk{}.Open(path, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	zeros := make([]byte, 1<<20)
	for at := int64(0); at < info.Size(); at += int64(len(zeros)) {
		if _, err := file.WriteAt(zeros[:min(int64(len(zeros)), info.Size()-at)], at); err != nil {
			return err
		}
	}
	return file.Sync()
}

// Overwritten reports whether [Folder.Erase] has begun to destroy the generation under its reader. What was read from
// it is to be trusted only if this is false afterwards.
func (g *Generation) Overwritten() bool {
	_, err := os.Stat(filepath.Join(g.Path, overwrittenName))
	return err == nil
}
