package segments

import (
	"cmp"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// Weighted is a term and its weight in a query.
type Weighted struct {
	Term   string
	Weight float64
}

// Selection asks for the entries with the highest sum, over Terms, of weight times strength.
type Selection struct {
	Terms    []Weighted
	Strength func(count, length Counts) float64
	Facets   [][]string        // an entry needs one value of each list
	Accept   func(Record) bool // optional
	Limit    int
}

// Scored is an entry and its sum.
type Scored struct {
	Record
	Score float32
}

// tally is what the postings of a selection add up to for one entry.
type tally struct {
	sum          float32
	held, length uint8 // how many tokens of the pattern were met, and how many it has
}

// quoted is the share of a pattern from which a query may be quoting it.
const quoted = 0.75

// Best returns the entries with the highest sums, and as many again whose pattern the terms cover best: in a long
// query, a short pattern has a small sum however well it fits. An entry may be in both groups. Ties go to the newer
// entry, so the result does not depend on how the entries are spread over segments.
func (s *Set) Best(sel Selection) ([]Scored, error) {
	bySum, byCover := topEntries{limit: sel.Limit}, topEntries{limit: sel.Limit}
	for _, p := range s.parts {
		// Tallies are all zero between uses, and only those that were touched need clearing.
		if size := int(p.segment.Count()); len(s.tallies) < size {
			s.tallies = make([]tally, size)
		}
		err := p.accumulate(sel, s)
		if err == nil {
			err = p.collect(sel, s, &bySum, &byCover)
		}
		for _, number := range s.touched {
			s.tallies[number] = tally{}
		}
		s.touched = s.touched[:0]
		if err != nil {
			return nil, damaged(err)
		}
	}
	bySum.prune()
	byCover.prune()
	return append(bySum.entries, byCover.entries...), nil
}

func (p *part) accumulate(sel Selection, s *Set) error {
	var (
		list     segment.PostingsList
		iterator segment.PostingsIterator
		err      error
	)
	for _, t := range sel.Terms {
		// Skipping deleted entries here is slower than ignoring their sums later.
		list, err = p.terms.PostingsList([]byte(t.Term), nil, list)
		if err != nil {
			return err
		}
		iterator = list.Iterator(true, true, false, iterator)
		for {
			next, err := iterator.Next()
			if err != nil {
				return err
			}
			if next == nil {
				break
			}
			posting := next.(*zap.Posting)
			count, length := unpack(posting.Frequency(), countBits), unpack(posting.NormUint64(), lengthBits)
			entry := &s.tallies[posting.Number()]
			if entry.sum == 0 {
				s.touched = append(s.touched, uint32(posting.Number()))
				entry.length = uint8(length.Pattern)
			}
			entry.sum += float32(t.Weight * sel.Strength(count, length))
			entry.held = uint8(min(int(entry.held)+count.Pattern, length.Pattern))
		}
	}
	return nil
}

func (p *part) collect(sel Selection, s *Set, bySum, byCover *topEntries) error {
	allowed, err := p.having(sel.Facets)
	if err != nil {
		return err
	}
	for _, number := range s.touched {
		entry := s.tallies[number]
		cover := float32(entry.held) / float32(max(1, entry.length))
		covered := cover + entry.sum/(entry.sum+100)/100 // the sum only orders equal covers
		high := entry.sum >= bySum.floor
		wide := cover >= quoted && covered >= byCover.floor
		if !high && !wide {
			continue
		}
		filteredOut := allowed != nil && !allowed.Contains(number)
		if filteredOut || p.deleted.Contains(number) {
			continue
		}
		r, err := p.record(number)
		if err != nil {
			return err
		}
		if sel.Accept != nil && !sel.Accept(r) {
			continue
		}
		if high {
			bySum.add(Scored{r, entry.sum})
		}
		if wide {
			byCover.add(Scored{r, covered})
		}
	}
	return nil
}

// having returns the entries that have one value of each list, or nil if there are no lists.
func (p *part) having(facets [][]string) (*roaring.Bitmap, error) {
	var all *roaring.Bitmap
	for _, values := range facets {
		dictionary, err := p.segment.Dictionary(fieldFacets)
		if err != nil {
			return nil, err
		}
		some := roaring.New()
		for _, value := range values {
			list, err := dictionary.PostingsList([]byte(value), nil, nil)
			if err != nil {
				return nil, err
			}
			list.(*zap.PostingsList).OrInto(some)
		}
		if all != nil {
			some.And(all)
		}
		all = some
	}
	return all, nil
}

// topEntries keeps the best entries seen so far.
type topEntries struct {
	limit   int
	floor   float32 // a lower sum has no chance
	entries []Scored
}

func (l *topEntries) add(e Scored) {
	l.entries = append(l.entries, e)
	if len(l.entries) >= 2*l.limit {
		l.prune()
	}
}

func (l *topEntries) prune() {
	slices.SortFunc(l.entries, func(a, b Scored) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return NewerFirst(a.Record, b.Record)
	})
	if len(l.entries) >= l.limit {
		l.entries = l.entries[:l.limit]
		l.floor = l.entries[l.limit-1].Score
	}
}

// NewerFirst orders records by time, and then by id, with LRN-10 before LRN-9.
func NewerFirst(a, b Record) int {
	return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(len(b.ID), len(a.ID)), strings.Compare(b.ID, a.ID))
}
