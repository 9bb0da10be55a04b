package store

import (
	"io/fs"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// A Trail captures memory.json again and again, and follows the files that have that name before and after they have
// it. That saves one of two writers who collide:
//
//   - a save in place that a rename overtakes lands in a file with no name, which only an open descriptor can read;
//   - a save by rename that a save in place overwrites at once could be read while it still had its temporary name.
//
// It is for one goroutine. On Windows it follows nothing, since an open file would make the writers' renames fail.
type Trail struct {
	store       *Store
	past, ahead followed
}

// followed is a few open files, oldest first.
type followed []*sighting

type sighting struct {
	*os.File
	Capture
	info fs.FileInfo
	at   time.Time
}

// Trail returns a Trail, which the caller closes.
func (s *Store) Trail() *Trail { return &Trail{store: s} }

// Notice reads a file beside memory.json. It counts only if it takes that name within moments.
func (t *Trail) Notice(path string) {
	const largest = 1 << 20
	if info, err := os.Lstat(path); err != nil || info.Size() > largest || runtime.GOOS == "windows" {
		return
	}
	if s, err := sight(path); err == nil {
		t.ahead.add(s)
	}
}

// Capture is [Store.Capture]. It also returns the versions since the last call that the name no longer leads to.
func (t *Trail) Capture() (live Capture, overtaken []Capture, err error) {
	if runtime.GOOS == "windows" {
		live, err = t.store.Capture()
		return live, nil, err
	}
	now, err := sight(t.store.Path(MemoryName))
	for _, old := range t.past {
		if before := old.Text; !old.is(now) && old.read() == nil && old.Text != before && old.Text != "" {
			overtaken = append(overtaken, old.Capture)
		}
	}
	expired := func(s *sighting) bool { return time.Since(s.at) > 2*t.store.SpoolLife }
	t.past.drop(expired)
	t.ahead.drop(func(s *sighting) bool {
		if s.is(now) && s.Text != now.Text && s.Text != "" {
			overtaken = append(overtaken, s.Capture)
		}
		return s.is(now) || expired(s)
	})
	if err != nil {
		return Capture{}, overtaken, err
	}
	t.past.add(now)
	return now.Capture, overtaken, nil
}

// Close releases the files.
func (t *Trail) Close() {
	all := func(*sighting) bool { return true }
	t.past.drop(all)
	t.ahead.drop(all)
}

func sight(path string) (*sighting, error) {
	f, info, err := disk.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	s := &sighting{File: f, info: info, at: time.Now()}
	if err := s.read(); err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

func (s *sighting) read() error {
	text, info, err := disk.ReadOpen(s.File, s.info.Size(), schema.MaxMemorySize+1)
	if err == nil {
		s.Capture = Capture{text, info.ModTime()}
	}
	return err
}

func (s *sighting) is(other *sighting) bool { return other != nil && os.SameFile(s.info, other.info) }

func (f *followed) add(s *sighting) {
	const most = 4
	if f.drop(s.is); len(*f) == most {
		f.drop((*f)[0].is)
	}
	*f = append(*f, s)
}

func (f *followed) drop(unwanted func(*sighting) bool) {
	*f = slices.DeleteFunc(*f, func(s *sighting) bool {
		gone := unwanted(s)
		if gone {
			_ = s.Close() // it was only read
		}
		return gone
	})
}
