// Package segments is the inverted index: a Bleve index on disk, with changes in memory on top. Start at [Open] to
// read, and at [NewWriter] to write. It touches only the generations of one index, which package generations keeps.
//
// Bleve is handed tokens that are analysed already, and ranking reads the postings of its segments itself.
package segments

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/RoaringBitmap/roaring/v2"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// ErrDamaged marks a failure to read the index. Building it anew is the cure.
var ErrDamaged = errors.New("the search index is damaged")

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// Guard runs fn, and reports a panic as [ErrDamaged]: Bleve trusts the offsets in its files.
func Guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return fn()
}

// Set is one state of the index, for use by one goroutine. Its changes stay in memory. The zero Set is empty.
type Set struct {
	stored *stored // nil if nothing of the set is on disk
	parts  []*part
	length Counts // summed over the entries that are not deleted

	// Scratch space of Frequency and Best.
	list    zap.PostingsList
	tallies []tally
	touched []uint32
}

// part is a segment and the entries that were deleted from it since it was written.
type part struct {
	segment segment.Segment
	deleted *roaring.Bitmap
	terms   segment.TermDictionary
}

// addPart copies deleted, which may be nil.
func (s *Set) addPart(seg segment.Segment, deleted *roaring.Bitmap) error {
	terms, err := seg.Dictionary(fieldTerms)
	if err != nil {
		return damaged(err)
	}
	p := &part{segment: seg, deleted: roaring.New(), terms: terms}
	if deleted != nil {
		p.deleted.Or(deleted)
	}
	s.parts = append(s.parts, p)
	return nil
}

// Version names the state of the archive that the set had when it was opened. It is empty if nothing was stored, or
// only the start of a build.
func (s *Set) Version() string {
	if s.stored == nil {
		return ""
	}
	return s.stored.version
}

// Intact returns [ErrDamaged] if the set's files were erased while they were open, so that what was read may be wrong.
func (s *Set) Intact() error {
	if s.stored != nil && s.stored.generation.Overwritten() {
		return ErrDamaged
	}
	return nil
}

// Close releases the files, and leaves the set empty.
func (s *Set) Close() {
	if s.stored != nil {
		s.stored.close()
	}
	*s = Set{}
}

// Add indexes entries as one new segment. It does not look for older entries of the same ids.
func (s *Set) Add(entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	docs := make([]index.Document, len(entries))
	for i, e := range entries {
		docs[i] = e.document().AddField(idField(e.ID))
		s.length = s.length.Plus(e.Length)
	}
	built, _, err := new(zap.ZapPlugin).New(docs)
	if err != nil {
		return fmt.Errorf("build index segment: %w", err)
	}
	return s.addPart(built, nil)
}

// Delete removes the entries that have these ids.
func (s *Set) Delete(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	for _, p := range s.parts {
		numbers, err := p.segment.DocNumbers(ids)
		if err != nil {
			return damaged(err)
		}
		numbers.AndNot(p.deleted)
		for _, number := range numbers.ToArray() {
			r, err := p.record(number)
			if err != nil {
				return err
			}
			s.length = s.length.minus(r.Length)
		}
		p.deleted.Or(numbers)
	}
	return nil
}

// Records calls fn for every entry.
func (s *Set) Records(fn func(Record)) error {
	for _, p := range s.parts {
		for number := range uint32(p.segment.Count()) {
			if p.deleted.Contains(number) {
				continue
			}
			r, err := p.record(number)
			if err != nil {
				return err
			}
			fn(r)
		}
	}
	return nil
}

// Totals returns the number of entries and the sum of their lengths.
func (s *Set) Totals() (entries int, length Counts) {
	for _, p := range s.parts {
		entries += int(p.segment.Count() - p.deleted.GetCardinality())
	}
	return entries, s.length
}
