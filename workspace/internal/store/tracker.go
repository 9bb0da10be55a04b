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

// A SaveTracker captures memory.json again and again, and keeps open the files that have that name, from before they
// have it until after. That keeps both saves when two writers collide:
//
//   - a save in place that a rename overtakes lands in a file with no name, which only an open descriptor can read;
//   - a save by rename that a save in place overwrites at once could be read while it still had its temporary name.
//
// It is for one goroutine. On Windows it keeps nothing open, since an open file would make the writers' renames fail.
type SaveTracker struct {
	store     *Store
	named     openVersions // files that were memory.json at some capture
	temporary openVersions // files beside it, which may be about to take its name
}

// TrackSaves returns a SaveTracker, which the caller closes.
func (s *Store) TrackSaves() *SaveTracker { return &SaveTracker{store: s} }

// Notice reads a file beside memory.json. It counts only if it takes that name within moments.
func (t *SaveTracker) Notice(path string) {
	const largest = 1 << 20
	if runtime.GOOS == "windows" {
		return
	}
	if info, err := os.Lstat(path); err != nil || info.Size() > largest {
		return
	}
	if v, err := openVersionAt(path); err == nil {
		t.temporary.add(v)
	}
}

// Capture is [Store.Capture]. It also returns the versions since the last call that the name no longer leads to.
func (t *SaveTracker) Capture() (live Capture, overtaken []Capture, err error) {
	if runtime.GOOS == "windows" {
		live, err = t.store.Capture()
		return live, nil, err
	}
	now, err := openVersionAt(t.store.Path(MemoryName))
	for _, old := range t.named {
		if !old.is(now) && old.wasRewritten() {
			overtaken = append(overtaken, old.Capture)
		}
	}
	for _, renamed := range t.temporary {
		if renamed.is(now) && renamed.Text != now.Text && renamed.Text != "" {
			overtaken = append(overtaken, renamed.Capture)
		}
	}
	expired := func(v *openVersion) bool { return time.Since(v.openedAt) > 2*t.store.SpoolLife }
	t.named.drop(expired)
	t.temporary.drop(func(v *openVersion) bool { return v.is(now) || expired(v) })
	if err != nil {
		return Capture{}, overtaken, err
	}
	t.named.add(now)
	return now.Capture, overtaken, nil
}

// Close releases the files.
func (t *SaveTracker) Close() {
	all := func(*openVersion) bool { return true }
	t.named.drop(all)
	t.temporary.drop(all)
}

// An openVersion is an open file, with its content when it was last read.
type openVersion struct {
	Capture
	file     *os.File
	info     fs.FileInfo
	openedAt time.Time
}

func openVersionAt(path string) (*openVersion, error) {
	f, info, err := disk.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	v := &openVersion{file: f, info: info, openedAt: time.Now()}
	if err := v.read(); err != nil {
		f.Close()
		return nil, err
	}
	return v, nil
}

func (v *openVersion) read() error {
	text, info, err := disk.ReadOpen(v.file, v.info.Size(), schema.MaxMemorySize+1)
	if err == nil {
		v.Capture = Capture{text, info.ModTime()}
	}
	return err
}

// wasRewritten reads the file again, and reports whether it has new content.
func (v *openVersion) wasRewritten() bool {
	before := v.Text
	return v.read() == nil && v.Text != before && v.Text != ""
}

func (v *openVersion) is(other *openVersion) bool {
	return other != nil && os.SameFile(v.info, other.info)
}

// openVersions is a few open files, oldest first.
type openVersions []*openVersion

func (vs *openVersions) add(v *openVersion) {
	const most = 4
	vs.drop(v.is)
	if len(*vs) == most {
		vs.drop((*vs)[0].is)
	}
	*vs = append(*vs, v)
}

func (vs *openVersions) drop(unwanted func(*openVersion) bool) {
	*vs = slices.DeleteFunc(*vs, func(v *openVersion) bool {
		gone := unwanted(v)
		if gone {
			_ = v.file.Close() // it was only read
		}
		return gone
	})
}
