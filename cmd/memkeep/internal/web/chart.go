package web

import (
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/workspace"
)

// A chart shows how many learnings or errors date from each day, week or month, up to now.
type chart struct {
	Noun     string
	Unit     string
	Bars     []bar
	Peak     int
	From, To string
	// Total counts them all, and Outside says which have no bar.
	Total   int
	Outside string
}

// A bar stands in a drawing that has ten units of width for each bar, and chartHeight units of height.
type bar struct {
	X, Y, Height int
	Label        string
}

const (
	chartHeight = 100
	fewestBars  = 14
	mostBars    = 36
)

// Width is that of the drawing.
func (c chart) Width() int { return 10 * len(c.Bars) }

// A period is the time that one bar covers.
type period struct {
	unit, prefix, layout string
	// start returns when the period began that is so many before today's.
	start func(today time.Time, back int) time.Time
}

// periodFor returns the shortest period whose bars reach back to the first day, or else months.
func periodFor(first, today time.Time) period {
	for _, p := range []period{
		{"day", "", "2 Jan", func(t time.Time, back int) time.Time { return t.AddDate(0, 0, -back) }},
		{"week", "week of ", "2 Jan", func(t time.Time, back int) time.Time { return t.AddDate(0, 0, -(int(t.Weekday())+6)%7-7*back) }},
	} {
		if !first.Before(midnight(p.start(today, mostBars-1))) {
			return p
		}
	}
	return period{"month", "", "Jan 2006", func(t time.Time, back int) time.Time { return t.AddDate(0, -back, 1-t.Day()) }}
}

func midnight(t time.Time) time.Time { return atHour(t, 0) }

func atHour(t time.Time, hour int) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), hour, 0, 0, 0, t.Location())
}

// newChart takes the days in order, and returns nil if there are none.
func newChart(noun string, days []workspace.DayCount, now time.Time) *chart {
	if len(days) == 0 {
		return nil
	}
	today, first := atHour(now, 12), now // no change of the clocks moves noon to another day
	if i := slices.IndexFunc(days, func(d workspace.DayCount) bool { return !d.Day.IsZero() }); i >= 0 {
		first = days[i].Day
	}
	p := periodFor(first, today)
	var starts []time.Time
	for len(starts) < fewestBars || len(starts) < mostBars && first.Before(starts[0]) {
		starts = slices.Insert(starts, 0, midnight(p.start(today, len(starts))))
	}
	c := &chart{Noun: noun, Unit: p.unit, From: starts[0].Format(p.layout), To: today.Format(p.layout)}
	counts := c.sort(days, starts, today)
	c.Peak = slices.Max(counts)
	for i, n := range counts {
		height := 0
		if n > 0 {
			height = max(3, n*chartHeight/c.Peak) // one learning beside thousands still shows
		}
		c.Bars = append(c.Bars, bar{10 * i, chartHeight - height, height, p.prefix + starts[i].Format(p.layout) + ": " + text.Plural(n, noun)})
	}
	return c
}

// errorChart draws the days on which errors were met, which the error log counts in UTC.
func errorChart(days []workspace.DayCount, now time.Time) *chart {
	return newChart("error", days, now.UTC())
}

// sort returns the count of each bar, and accounts for the rest.
func (c *chart) sort(days []workspace.DayCount, starts []time.Time, today time.Time) []int {
	counts := make([]int, len(starts))
	var earlier, later, undated int
	for _, d := range days {
		c.Total += d.Count
		switch i, exact := slices.BinarySearchFunc(starts, d.Day, time.Time.Compare); {
		case d.Day.IsZero():
			undated += d.Count
		case d.Day.After(today):
			later += d.Count
		case exact:
			counts[i] += d.Count
		case i == 0:
			earlier += d.Count
		default:
			counts[i-1] += d.Count
		}
	}
	var outside []string
	for i, n := range []int{earlier, later, undated} {
		if n > 0 {
			outside = append(outside, text.Number(n)+[]string{" earlier", " dated in the future", " with no date"}[i])
		}
	}
	c.Outside = strings.Join(outside, ", ")
	return counts
}
