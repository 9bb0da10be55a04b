package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

// The spool holds the files that publishing displaced, because a writer may still have one open, and versions that the
// watcher could not merge yet. A file's name has its time and the digests of the content that needs no merging.

// blindFactor lengthens SpoolLife where the system cannot tell whether a file is open.
const blindFactor = 30

func (s *Store) spoolPath(at time.Time, merged ...digest) string {
	name := strconv.FormatInt(at.UnixNano(), 10)
	for _, d := range merged {
		name += "-" + string(d)
	}
	return s.Local(spoolName, name)
}

// A spooled is one file of the spool.
type spooled struct {
	version
	path      string
	since     time.Time
	displaced bool // by publishing, and not stashed by the watcher
	isNew     bool // its content is not merged yet
	finished  bool // no writer will change it any more
}

func (s *Store) readSpool() ([]spooled, error) {
	entries, err := os.ReadDir(s.Local(spoolName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []spooled
	for _, e := range entries {
		f := spooled{path: s.Local(spoolName, e.Name())}
		var stamp string
		stamp, _, f.displaced = strings.Cut(e.Name(), "-")
		nanos, _ := strconv.ParseInt(stamp, 10, 64)
		f.since = time.Unix(0, nanos)
		f.finished = s.isFinished(f) // asked before it is read, or a last write could fall between the two
		c, err := capture(f.path, mostSalvaged)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		f.isNew = c.Text != "" && !strings.Contains(e.Name(), string(digestOf(c.Text)))
		if f.isNew {
			f.version = parse(c)
		}
		files = append(files, f)
	}
	return files, err
}

func (s *Store) isFinished(f spooled) bool {
	age := time.Since(f.since).Abs()
	if age < s.SpoolLife {
		return false
	}
	open, known := disk.HasWriter(f.path)
	return !open && (known || age >= blindFactor*s.SpoolLife)
}

// sweep runs after a commit that has merged the files. A failure costs only another look at the file.
func (s *Store) sweep(files []spooled) (left int) {
	for _, f := range files {
		switch {
		case f.finished && s.Disk.Remove(f.path) == nil:
			continue
		case f.isNew && f.err == nil:
			_ = s.Disk.Rename(f.path, s.spoolPath(f.since, f.digest))
		}
		left++
	}
	return left
}

// Stash keeps versions that could not be merged now for the next pass of any process. It takes no lock, and
// does not bring back a state folder that is gone.
func (s *Store) Stash(captures []Capture) error {
	if _, err := os.Stat(s.dir); len(captures) == 0 || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := s.prepare(); err != nil {
		return err
	}
	last, _ := s.loadLedger() // without it, every version is kept
	for i, c := range captures {
		if v := parse(c); v.err != nil || slices.Contains(last.Merged, v.digest) {
			continue
		}
		path := s.spoolPath(time.Now().Add(time.Duration(i)))
		if err := s.Disk.Stage(path, "", strings.NewReader(c.Text)); err != nil {
			return fmt.Errorf("keep a version of %s: %w", MemoryName, err)
		}
		_ = os.Chtimes(path, c.Modified, c.Modified) // versions are merged in this order
	}
	return s.Disk.SyncDir(s.Local(spoolName))
}
