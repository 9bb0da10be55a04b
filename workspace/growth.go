package workspace

import (
	"time"

	"github.com/memkeep/memkeep/schema"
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
		days = []DayCount{}
		for day, count := range w.growth.ByDay(tx) {
			days = append(days, DayCount{day, count})
		}
		return nil
	})
	return days, err
}
