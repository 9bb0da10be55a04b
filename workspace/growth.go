package workspace

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A DayCount is how many learnings date from one day.
type DayCount struct {
	// Day is midnight in the zone of the workspace's clock, or the zero time for the learnings that have no date.
	Day   time.Time `json:"day,omitzero"`
	Count int       `json:"count"`
}

// Growth counts the learnings that are not hidden by the day they date from, oldest first, and leaves out the days with
// none. The first call reads the whole archive; later calls on the same Workspace read only the parts that changed.
func (w *Workspace) Growth() ([]DayCount, error) {
	var days []DayCount
	err := w.access.View(schema.MaySearch, func(tx *store.Tx) error {
		zone, total := tx.Now.Location(), w.tallies.count(tx)
		for _, e := range tx.Edits() {
			if e.Stray == 0 && !e.Was.IsZero() && !e.Was.Hidden() {
				total[dateOf(e.Was.Created(), zone)]--
			}
		}
		for l := range tx.Unsaved() {
			if !l.Hidden() {
				total[dateOf(tx.Created(l), zone)]++
			}
		}
		days = []DayCount{}
		for _, d := range slices.Sorted(maps.Keys(total)) {
			if total[d] > 0 {
				days = append(days, DayCount{d.midnight(zone), total[d]})
			}
		}
		return nil
	})
	return days, err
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

// A tally counts learnings by date.
type tally map[date]int

// tallies remembers the tally of each run of the archive's rows, under a hash of the run's text. A row's own hash
// decides whether a run ends there, so a row that comes, goes or changes spoils only the run that it is in.
type tallies struct {
	mu   sync.Mutex
	runs map[uint64]tally
}

const meanRun = 512

// count tallies the archive as it is stored.
func (t *tallies) count(tx *store.Tx) tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	total, runs := tally{}, map[uint64]tally{}
	var run []catalog.Row
	var hash uint64
	endRun := func() {
		part, known := t.runs[hash]
		if !known {
			part = readTally(tx, run)
		}
		for d, n := range part {
			total[d] += n
		}
		runs[hash], run, hash = part, run[:0], 0
	}
	for _, r := range tx.Archive.Rows() {
		if r.Flags.Has(catalog.Stray | catalog.Hidden) {
			continue
		}
		if run, hash = append(run, r), hash+r.Digest; r.Digest%meanRun == 0 {
			endRun()
		}
	}
	if endRun(); tx.Archive.Err() == nil {
		t.runs = runs
	}
	return total
}

func readTally(tx *store.Tx, run []catalog.Row) tally {
	part := tally{}
	for _, r := range run {
		if l, ok := tx.Archive.Read(r); ok {
			part[dateOf(l.Created(), tx.Now.Location())]++
		}
	}
	return part
}
