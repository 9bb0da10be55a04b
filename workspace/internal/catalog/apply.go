package catalog

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// Apply writes edits to the archive and closes the File. The caller holds the workspace's lock. It reports whether the
// archive changed, which it can have even with an error; [Catalog.Recover] then finishes the write. With [ErrStale]
// nothing changed.
func (f *File) Apply(edits []archiver.Edit, now time.Time) (changed bool, err error) {
	defer f.Close()
	c := f.catalog
	p, err := f.plan(edits, now)
	if err != nil {
		return false, err
	}
	if p.next.Size > schema.MaxArchiveSize {
		return false, fmt.Errorf("write %s: it would be larger than %d GiB", c.Archive, schema.MaxArchiveSize>>30)
	}
	var rows []byte
	if len(p.next.Recent) > mostRecent || f.header.Table == "" {
		rows, err = p.fold()
		if err != nil {
			return false, err
		}
	}
	if disk.StampAt(c.Archive) != f.header.Stamp {
		return false, ErrStale
	}
	if p.fitsInPlace() {
		changed, err = c.writeInPlace(p)
	} else {
		changed, err = p.replace()
	}
	if err != nil {
		return changed, fmt.Errorf("write %s: %w", c.Archive, err)
	}
	p.next.Stamp = disk.StampAt(c.Archive)
	if p.next.Stamp.Size == p.next.Size {
		_ = c.save(p.next, rows) // without it, the next reader rebuilds the catalog
	}
	return true, nil
}

func (p *plan) replace() (changed bool, err error) {
	c, like := p.catalog, p.catalog.Archive
	if p.header.Stamp == (disk.Stamp{}) {
		like = c.Like
	}
	text := io.MultiReader(patched{p.text, p.patches, p.next.Size}.reader(), closer{p.File})
	return c.Disk.ReplaceLike(c.Archive, like, c.Temp, text)
}

// A closer closes a File when it is read from. Windows renames nothing over a file that is open.
type closer struct{ *File }

func (c closer) Read([]byte) (int, error) {
	c.Close()
	return 0, io.EOF
}

// fold moves the header's rows into a new table.
func (p *plan) fold() ([]byte, error) {
	next := &File{header: p.next, table: p.table}
	rows := next.rows(0, p.next.Rows)
	p.next.Recent = nil
	p.next.TableRows = len(rows)
	return encodeTable(rows), next.err
}

// fitsInPlace reports whether patching beats replacing: the file is large, and most of it stays.
func (p *plan) fitsInPlace() bool {
	var size int64
	for _, q := range p.patches {
		size += int64(len(q.Data))
	}
	return p.verbatim && p.header.Size > cmp.Or(p.catalog.InPlaceAbove, 2<<20) && size <= p.header.Size/2
}
