// Package generations keeps the folder of the search index. Each state of the index is a generation: a subfolder that
// holds a whole Bleve index, and that is never written once it is published. So a reader never waits for a writer.
//
// A writer fills a [Draft], which starts as links to the newest generation's segments, and publishes it by rename. A
// reader holds a lease on its generation, and [Folder.Collect] deletes the older ones that have none.
//
// The package touches nothing outside the folder, and does not read what is in Bleve's files.
package generations

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/internal/filelock"
)

const (
	// In the folder, beside the generations.
	lockName    = "lock"
	erasureName = "erased"
	// In a generation, beside Bleve's files. Both are empty.
	leaseName       = "lease"
	overwrittenName = "overwritten"
	// Bleve's own names.
	metaName  = "index_meta.json"
	storeName = "store"
	rootName  = "root.bolt"
)

// A Folder is the path of the folder that holds the generations. It need not exist.
type Folder string

func (f Folder) path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Lock makes the caller the only writer. It creates the folder, but not its parent. See [filelock.WithHeartbeat].
func (f Folder) Lock(ctx context.Context, waiting func()) (*filelock.Lock, error) {
	if err := disk.Mkdir(f.path(), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return filelock.WithHeartbeat(ctx, f.path(lockName), waiting)
}

// generationName returns a name such as "000012-5f3a09c1".
func generationName(number int, epoch Epoch) string { return fmt.Sprintf("%06d-%s", number, epoch) }

// newestNumber returns the number of the newest generation of an epoch, or 0 if it has none.
func (f Folder) newestNumber(epoch Epoch) int {
	entries, _ := os.ReadDir(f.path()) // a folder that cannot be read has no generation to offer
	newest := 0
	for _, entry := range entries {
		digits, _, _ := strings.Cut(entry.Name(), "-")
		number, err := strconv.Atoi(digits)
		if err == nil && entry.Name() == generationName(number, epoch) {
			newest = max(newest, number)
		}
	}
	return newest
}

// A Generation is a published index. It is not collected before [Generation.Release].
type Generation struct {
	// Path is the folder for Bleve to open.
	Path string

	lease *filelock.Lock
}

// Newest returns the newest generation, or an error that is [fs.ErrNotExist] if there is none.
func (f Folder) Newest() (*Generation, error) {
	tried := ""
	err := fs.ErrNotExist
	for {
		epoch := f.Epoch()
		number := f.newestNumber(epoch)
		path := f.path(generationName(number, epoch))
		if number == 0 || path == tried {
			return nil, err
		}
		var generation *Generation
		generation, err = lease(path)
		if err == nil {
			return generation, nil
		}
		// A writer may have published another since the listing, and collected this one.
		tried = path
	}
}

func lease(path string) (*Generation, error) {
	leasePath := filepath.Join(path, leaseName)
	lock, err := filelock.TryShared(leasePath)
	if err != nil {
		return nil, err
	}
	// A collector deletes the file first, and a lock on a deleted file protects nothing.
	if _, err := os.Stat(leasePath); err != nil {
		lock.Release()
		return nil, err
	}
	return &Generation{Path: path, lease: lock}, nil
}

// Release lets the generation be collected. The caller has closed its files.
func (g *Generation) Release() { g.lease.Release() }

// TouchedSegments returns the paths of the segment files that were modified after the generation was published, which
// no writer does.
func (g *Generation) TouchedSegments() ([]string, error) {
	published, err := os.Stat(filepath.Join(g.Path, leaseName))
	if err != nil {
		return nil, err
	}
	segments, err := segmentFiles(g.Path)
	if err != nil {
		return nil, err
	}
	var touched []string
	for _, path := range segments {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.ModTime().After(published.ModTime()) {
			touched = append(touched, path)
		}
	}
	return touched, nil
}

// segmentFiles returns the paths of the segment files of a generation or a draft.
func segmentFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, storeName))
	var paths []string
	for _, entry := range entries {
		if isSegment(entry.Name()) {
			paths = append(paths, filepath.Join(dir, storeName, entry.Name()))
		}
	}
	return paths, err
}

func isSegment(name string) bool { return filepath.Ext(name) == ".zap" }

// Collect deletes all that is not needed: older generations that no reader holds, the drafts of writers that were
// killed, and the files of other formats. The caller holds the [Folder.Lock], and has no draft. What cannot be deleted
// now goes the next time.
func (f Folder) Collect() {
	epoch := f.Epoch()
	newest := generationName(f.newestNumber(epoch), epoch)
	for _, path := range f.contents(func(name string) bool { return name != newest }) {
		if endLeases(path) {
			_ = removeAll(path)
		}
	}
}

// removeAll deletes as much as it can of a file or folder. os.RemoveAll needs a call that older Windows lacks, and
// [disk.Disk.Remove] would wait for each file that a reader has open.
func removeAll(path string) error {
	var err error
	if info, statErr := os.Lstat(path); statErr == nil && info.IsDir() {
		entries, _ := os.ReadDir(path) // then the folder is not empty, and its removal fails
		for _, entry := range entries {
			err = errors.Join(err, removeAll(filepath.Join(path, entry.Name())))
		}
	}
	if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
		err = errors.Join(err, removeErr)
	}
	return err
}

// contents returns the paths of what is in the folder and is wanted, but never those of the lock and the mark of erasure.
func (f Folder) contents(wanted func(name string) bool) []string {
	entries, _ := os.ReadDir(f.path()) // the caller's next step meets the error again
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); name != lockName && name != erasureName && wanted(name) {
			paths = append(paths, f.path(name))
		}
	}
	return paths
}

// endLeases reports whether no reader has the generation at path, and then none can get it any more.
func endLeases(path string) bool {
	leasePath := filepath.Join(path, leaseName)
	if _, err := os.Stat(leasePath); err != nil {
		return true
	}
	lock, err := filelock.Try(leasePath)
	if err != nil {
		return false
	}
	err = os.Remove(leasePath)
	lock.Release()
	if err != nil {
		// Windows deletes no open file. That keeps readers safe without the lock.
		err = os.Remove(leasePath)
	}
	return err == nil
}
