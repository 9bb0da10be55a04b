package workspace

import (
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/errorlog"
	"github.com/memkeep/memkeep/workspace/internal/recall"
)

// Activity counts what the hooks, `run` and `analyze-logs` observed in this repository. Marks made by hand do not count.
type Activity struct {
	// Met counts the failures whose cause was logged, and Offered those that were given a fix, a draft or a related learning.
	Met     int `json:"errors_met"`
	Offered int `json:"fixes_offered"`
	// Worked and Failed count the offers that were then tried.
	Worked int `json:"fixes_worked"`
	Failed int `json:"fixes_failed"`
}

// ActivityDays is how many days, today among them, [Status.Lately] covers. Days begin at midnight UTC.
const ActivityDays = 7

// ErrorsByDay counts the errors that were met on each of the latest 30 days that had any, oldest first.
func (w *Workspace) ErrorsByDay() ([]DayCount, error) {
	if _, err := w.access.Env(schema.MaySearch); err != nil {
		return nil, err
	}
	days, err := recall.Activity(w.access)
	return timesMetByDay(days), err
}

func timesMetByDay(days []errorlog.Day) []DayCount {
	counts := []DayCount{}
	for _, d := range days {
		if d.Met > 0 {
			counts = append(counts, DayCount{Day: d.Start(), Count: d.Met})
		}
	}
	return counts
}

func (w *Workspace) lately() (Activity, error) {
	days, err := recall.Activity(w.access)
	since := w.access.Now().AddDate(0, 0, -ActivityDays)
	var sum Activity
	for _, d := range days {
		if d.Start().After(since) {
			sum.Met += d.Met
			sum.Offered += d.Offered
			sum.Worked += d.Worked
			sum.Failed += d.Failed
		}
	}
	return sum, err
}
