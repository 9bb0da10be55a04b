// Package growth counts learnings by the day that they date from. It reads through a transaction, and writes nothing.
package growth

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A Counter remembers the counts of each chunk of the archive's rows, under a hash of the chunk's text. A row's own hash
// decides whether a chunk ends there, so a row that comes, goes or changes makes only its own chunk be read again.
// The zero Counter is ready, and safe for concurrent use.
type Counter struct {
	mu     sync.Mutex
	chunks map[uint64]counts
}

const meanChunk = 512

// counts holds how many learnings each date has.
type counts map[date]int

// ByDay yields each day that has visible learnings, oldest first, as midnight in the zone of the transaction's clock.
// Learnings with no date come first, under the zero time.
func (c *Counter) ByDay(tx *store.Tx) iter.Seq2[time.Time, int] {
	zone := tx.Now.Location()
	total := c.countArchive(tx)
	for _, edit := range tx.Edits() {
		wasCounted := edit.Stray == 0 && !edit.Was.IsZero() && !edit.Was.Hidden()
		if wasCounted {
			total[dateOf(edit.Was.Created(), zone)]--
		}
	}
	for l := range tx.Unsaved() {
		if !l.Hidden() {
			total[dateOf(tx.Created(l), zone)]++
		}
	}
	return func(yield func(time.Time, int) bool) {
		for _, d := range slices.Sorted(maps.Keys(total)) {
			if total[d] > 0 && !yield(d.midnight(zone), total[d]) {
				return
			}
		}
	}
}

// countArchive counts the archive as it is stored.
func (c *Counter) countArchive(tx *store.Tx) counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	total := counts{}
	chunks := map[uint64]counts{}
	for hash, rows := range chunksOf(tx.Archive) {
		part, known := c.chunks[hash]
		if !known {
			part = countRows(tx, rows)
		}
		for d, n := range part {
			total[d] += n
		}
		chunks[hash] = part
	}
	if tx.Archive.Err() == nil {
		c.chunks = chunks
	}
	return total
}

// chunksOf yields the visible rows in chunks, each with its hash. A chunk is valid until the next is yielded.
func chunksOf(archive *catalog.File) iter.Seq2[uint64, []catalog.Row] {
	return func(yield func(uint64, []catalog.Row) bool) {
		var chunk []catalog.Row
		var hash uint64
		for _, row := range archive.Rows() {
			if row.Flags.Has(catalog.Stray | catalog.Hidden) {
				continue
			}
			chunk = append(chunk, row)
			hash += row.Digest
			if row.Digest%meanChunk != 0 {
				continue
			}
			if !yield(hash, chunk) {
				return
			}
			chunk = chunk[:0]
			hash = 0
		}
		yield(hash, chunk)
	}
}

func countRows(tx *store.Tx, rows []catalog.Row) counts {
	part := counts{}
	for _, row := range rows {
		if l, ok := tx.Archive.Read(row); ok {
			part[dateOf(l.Created(), tx.Now.Location())]++
		}
	}
	return part
}

// A date is a day of the calendar, written as the number YYYYMMDD. Zero stands for none.
type date int

func dateOf(t time.Time, zone *time.Location) date {
	if t.IsZero() {
		return 0
	}
	year, month, day := t.In(zone).Date()
	return date(max(0, year*10000+int(month)*100+day))
}

func (d date) midnight(zone *time.Location) time.Time {
	if d == 0 {
		return time.Time{}
	}
	return time.Date(int(d/10000), time.Month(d/100%100), int(d%100), 0, 0, 0, 0, zone)
}
