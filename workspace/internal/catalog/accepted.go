package catalog

import (
	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// An archive is accepted once memkeep has written it, or has merged what somebody else did to it. When the catalog is
// rebuilt for a changed file, the last accepted header is set aside with its table, so that the change can be told.

// Accepted reports whether the archive is known to need no merging.
func (f *File) Accepted() bool { return f.header.Accepted }

// Missing reports whether there is no file.
func (f *File) Missing() bool { return f.header.Stamp == disk.Stamp{} }

// Accept marks the archive as merged. [File.Apply] or [File.KeepAccepted] stores the mark.
func (f *File) Accept() {
	f.unsavedMark = f.unsavedMark || !f.header.Accepted
	f.header.Accepted = true
}

// KeepAccepted stores the mark of Accept, unless the file has changed since it was opened. After a failure, the
// archive is only compared once more.
func (f *File) KeepAccepted() {
	c := f.catalog
	if !f.unsavedMark || disk.StampAt(c.Archive) != f.header.Stamp {
		return
	}
	f.unsavedMark = false
	stored, _ := c.readHeader(headerName)
	switch {
	case f.Missing() && stored.Accepted && stored.Stamp == f.header.Stamp:
	case f.Missing():
		_ = c.save(header{Format: format, Accepted: true}, encodeTable(nil))
	case f.header.Table != "":
		_ = c.save(f.header, nil)
	case stored.Format != 0: // a file that is not strict JSON has no catalog, so there is nothing to compare the next with
		_ = c.Disk.Remove(c.path(acceptedName))
		_ = c.Disk.Remove(c.path(headerName))
	}
}

// A Snapshot is what the catalog knows of the archive as it was last accepted.
type Snapshot struct {
	rows   map[uint64]Row // by the hash of the id
	layout schema.ArchiveLayout
}

// LastAccepted returns the archive as it was last accepted, or nil if that is not known.
func (c Catalog) LastAccepted() *Snapshot {
	h, rows, err := c.load(headerName)
	if err == nil && !h.Accepted {
		rows.Close()
		h, rows, err = c.load(acceptedName)
	}
	if err != nil {
		return nil
	}
	defer rows.Close()
	s := &Snapshot{rows: make(map[uint64]Row, h.Rows), layout: h.Layout}
	f := &File{header: h, table: table{rows, h.TableRows}}
	for _, r := range f.Rows() {
		if !r.Flags.Has(Stray) {
			s.rows[r.ID] = r
		}
	}
	if f.err != nil {
		return nil
	}
	return s
}

// Len returns the number of learnings.
func (s *Snapshot) Len() int { return len(s.rows) }

// Content returns the content of the learning with the id, if there was one.
func (s *Snapshot) Content(id string) (schema.Key, bool) {
	r, held := s.rows[HashID(id)]
	return r.Key, held
}

// HoldsExactly reports whether the archive held the learning as memkeep would have written it.
func (s *Snapshot) HoldsExactly(l schema.Learning) bool {
	r, held := s.rows[HashID(l.ID())]
	return held && r.Digest == xxhash.Sum64String(s.layout.Format(l))
}

// A Difference is how an archive differs from a snapshot. Entries with no id of their own do not count.
type Difference struct {
	Rows []Row // those that are new, or whose text has changed
	Gone int   // how many ids it no longer has
}

// IsZero reports whether there is no difference.
func (d Difference) IsZero() bool { return len(d.Rows) == 0 && d.Gone == 0 }

// Compare returns how an archive differs from the snapshot.
func (s *Snapshot) Compare(f *File) Difference {
	d := Difference{Gone: len(s.rows)}
	for _, r := range f.Rows() {
		if r.Flags.Has(Stray) {
			continue
		}
		old, held := s.rows[r.ID]
		if held {
			d.Gone--
		}
		if old.Digest != r.Digest {
			d.Rows = append(d.Rows, r)
		}
	}
	return d
}
