package generations

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/memkeep/memkeep/internal/disk"
)

// A Draft is the next generation while it is written. No reader sees it.
type Draft struct {
	// Path is the folder for Bleve to write.
	Path string
	// Link makes a hard link. It is os.Link, unless a test stands in for a file system that has none.
	Link func(from, to string) error

	folder    Folder
	epoch     Epoch
	published string // the path that it gets
}

// NewDraft names the next generation of an epoch, and creates nothing yet. The caller holds the [Folder.Lock].
func (f Folder) NewDraft(epoch Epoch) (*Draft, error) {
	published := f.path(generationName(f.newestNumber(epoch)+1, epoch))
	d := &Draft{Path: published + "." + rand.Text()[:8] + ".draft", Link: os.Link, folder: f, epoch: epoch, published: published}
	return d, d.Check()
}

// Check returns [ErrErased] if the draft's epoch is over. A writer checks each time before it stores terms.
func (d *Draft) Check() error {
	if d.folder.Epoch() != d.epoch {
		return ErrErased
	}
	return nil
}

// Inherit makes the draft a copy of a generation, whose segments have the given file names. Bleve never changes a
// segment file, so those are linked where the file system allows it.
func (d *Draft) Inherit(base *Generation, segments []string) error {
	if err := disk.Mkdir(d.Path, 0o777); err != nil {
		return err
	}
	if err := disk.Mkdir(filepath.Join(d.Path, storeName), 0o777); err != nil {
		return err
	}
	for _, name := range []string{metaName, filepath.Join(storeName, rootName)} {
		if err := copyFile(filepath.Join(base.Path, name), filepath.Join(d.Path, name)); err != nil {
			return err
		}
	}
	for _, name := range segments {
		from, to := filepath.Join(base.Path, storeName, name), filepath.Join(d.Path, storeName, name)
		if d.Link(from, to) == nil {
			continue
		}
		if err := copyFile(from, to); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	source, _, err := disk.OpenRegular(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return disk.Disk{}.Stage(to, from, source)
}

// Publish makes the draft the newest generation. Bleve has closed it, and needs only the segments with these names.
func (d *Draft) Publish(segments []string) (*Generation, error) {
	paths, err := segmentFiles(d.Path)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if !slices.Contains(segments, filepath.Base(path)) {
			_ = os.Remove(path) // it was merged into another, and the next generation leaves it behind in any case
		}
	}
	if err := (disk.Disk{}).Put(filepath.Join(d.Path, leaseName), ""); err != nil {
		return nil, err
	}
	d.Share()
	if err := d.Check(); err != nil {
		return nil, err
	}
	if err := (disk.Disk{}).Rename(d.Path, d.published); err != nil {
		return nil, errors.Join(err, d.Check())
	}
	return lease(d.published)
}

// Share gives the draft's files the permissions and the owner of the folder. Bleve keeps them to the user who writes.
// A writer calls it once Bleve has created the draft, so that the folder's owner can delete what a kill leaves.
func (d *Draft) Share() {
	defer disk.InheritOwner(d.Path)
	folder, err := os.Stat(d.folder.path())
	if err != nil {
		return
	}
	_ = filepath.WalkDir(d.Path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		mode := folder.Mode() & (fs.ModePerm | fs.ModeSetgid)
		if !entry.IsDir() {
			mode &= 0o666
		}
		_ = os.Chmod(path, mode) // some file systems have no modes
		return nil
	})
}

// Discard deletes the draft, unless it is published. Bleve has closed it.
func (d *Draft) Discard() { _ = removeAll(d.Path) } // what stays is collected
