// Package catalog reads and changes archived_memory.json at a cost that does not grow with the file.
//
// The catalog is a cache beside the archive that says where each learning stands, by id and by content. It is trusted
// only while the archive's stamp matches, each entry is checked against its hash as it is read, and it is rebuilt from
// the archive whenever either fails. Readers take no lock.
//
// The package touches the archive, its intent record and the catalog's folder.
// Start reading at [Catalog.Open], then [File.Apply].
package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// Catalog says where an archive and its catalog are.
type Catalog struct {
	Archive string
	Dir     string
	Temp    string // a path for the holder of the lock to stage files at
	Like    string // the file whose mode and owner a new archive gets
	Disk    disk.Disk
	// InPlaceAbove is the size above which an archive is changed in place rather than replaced. Zero means 2 MiB.
	InPlaceAbove int64
}

// ErrStale means that the archive changed under a reader, who should open it again.
var ErrStale = errors.New("the archive changed while it was read")

// Open returns the archive as it is now, from the catalog if that is current and otherwise by reading all of it.
// A missing archive is an empty one. A broken one gives a [*schema.SyntaxError].
func (c Catalog) Open() (*File, error) {
	if f, ok := c.OpenCurrent(); ok {
		return f, nil
	}
	return c.Rebuild(true)
}

// OpenCurrent opens the archive only if the catalog is current.
func (c Catalog) OpenCurrent() (*File, bool) {
	if _, err := os.Lstat(c.intentPath()); err == nil {
		return nil, false
	}
	archive, info, err := disk.OpenRegular(c.Archive)
	if err != nil {
		return nil, false
	}
	h, rows, err := c.load(headerName)
	if err != nil {
		archive.Close()
		return nil, false
	}
	f := &File{catalog: c, header: h, table: table{rows, h.TableRows}, closers: []io.Closer{archive, rows}, verbatim: true}
	// Writers mostly change the end of the file, so a copy of the end keeps this view whole while they do.
	const tailSize = 512 << 10
	tail := patch{Offset: max(0, info.Size()-tailSize), Data: make([]byte, min(info.Size(), tailSize))}
	_, err = archive.ReadAt(tail.Data, tail.Offset)
	if err == nil {
		info, err = archive.Stat()
	}
	if err != nil || disk.StampOf(info) != h.Stamp {
		f.Close()
		return nil, false
	}
	f.text = patched{archive, []patch{tail}, h.Size}
	return f, true
}

// Rebuild reads the whole archive. With keep it stores the catalog for the next reader, if it can.
func (c Catalog) Rebuild(keep bool) (*File, error) {
	text, stamp, onDisk, err := c.readWhole()
	if errors.Is(err, fs.ErrNotExist) {
		return c.FromText(schema.NewArchive(time.Now(), "", nil))
	}
	if err != nil {
		return nil, err
	}
	f, rows, err := c.index(text)
	if err != nil {
		return nil, err
	}
	f.header.Stamp = stamp
	f.verbatim = f.verbatim && onDisk
	describesFile := f.verbatim && disk.StampAt(c.Archive) == stamp
	if keep && describesFile && c.saveRebuilt(f.header, rows) == nil {
		if saved, ok := c.OpenCurrent(); ok {
			return saved, nil // it does not hold the text in memory
		}
	}
	return f, nil
}

// ReadText returns the archive's bytes, whatever they are.
func (c Catalog) ReadText() (string, error) {
	text, _, _, err := c.readWhole()
	return text, err
}

// readWhole reads the archive as it will be once an unfinished write in place is done.
func (c Catalog) readWhole() (text string, stamp disk.Stamp, onDisk bool, err error) {
	archive, info, err := disk.OpenRegular(c.Archive)
	if err != nil {
		return "", stamp, false, err
	}
	defer archive.Close()
	if info.Size() > schema.MaxArchiveSize {
		return "", stamp, false, fmt.Errorf("read %s: it is larger than %d GiB", c.Archive, schema.MaxArchiveSize>>30)
	}
	stamp = disk.StampOf(info)
	source := patched{archive, nil, stamp.Size}
	in, err := c.readIntent(archive)
	if err == nil {
		source.patches, source.size = in.Patches, in.Size
	} else if !errors.Is(err, errNoIntent) {
		return "", stamp, false, err
	}
	var whole strings.Builder
	whole.Grow(int(source.size))
	_, err = io.CopyBuffer(&whole, source.reader(), make([]byte, min(source.size+1, 1<<20)))
	if after, statErr := archive.Stat(); statErr != nil || after.Size() != stamp.Size || !after.ModTime().Equal(info.ModTime()) {
		return "", stamp, false, ErrStale
	}
	return whole.String(), stamp, source.patches == nil, err
}

// FromText returns an archive that stands in for what is on disk. Applying edits to it replaces the file.
func (c Catalog) FromText(text string) (*File, error) {
	stamp := disk.StampAt(c.Archive)
	f, _, err := c.index(text)
	if err == nil {
		f.header.Stamp, f.verbatim = stamp, false
		if f.header.Rows == 0 {
			f.header.Version = "empty"
		}
	}
	return f, err
}

func (c Catalog) index(text string) (*File, []byte, error) {
	archive, err := schema.ParseArchive(text)
	if err != nil {
		return nil, nil, err
	}
	h := header{Format: format, Size: int64(len(archive.Text)), Layout: archive.Layout, Version: strconv.FormatUint(xxhash.Sum64String(text), 36)}
	var rows []Row
	first := map[uint64]int{} // by the hash of the id
	for span, l := range archive.All() {
		r := newRow(span.Offset, archive.Text[span.Offset:span.End()], l)
		n, taken := first[r.ID]
		if !taken {
			first[r.ID] = len(rows)
		}
		repeatsID := taken && schema.ArchiveEntry(archive.Text[rows[n].Span.Offset:rows[n].Span.End()]).ID() == l.ID()
		if l.ID() == "" || repeatsID {
			r.Flags |= Stray
		}
		h.Highest = max(h.Highest, l.Number())
		h.count(len(rows), r)
		rows = append(rows, r)
	}
	h.Rows = len(rows)
	h.TableRows = len(rows)
	encoded := encodeTable(rows)
	f := &File{catalog: c, header: h, text: strings.NewReader(archive.Text), table: table{bytes.NewReader(encoded), len(rows)}, verbatim: archive.Text == text}
	return f, encoded, nil
}
