package web

import (
	"slices"
	"testing"
	"time"

	"github.com/memkeep/memkeep/workspace"
)

func TestChartFitsItsBarsToTheSpan(t *testing.T) {
	ago := func(days, count int) workspace.DayCount {
		return workspace.DayCount{Day: midnight(testNow).AddDate(0, 0, -days), Count: count}
	}
	for _, c := range []struct {
		name          string
		days          []workspace.DayCount
		bars          int
		drawn         []string
		unit, outside string
	}{
		{"today", []workspace.DayCount{ago(0, 2)}, fewestBars, []string{"18 Mar: 2 learnings"}, "day", ""},
		{"a month", []workspace.DayCount{ago(35, 1), ago(1, 5000)}, mostBars, []string{"11 Feb: 1 learning", "17 Mar: 5,000 learnings"}, "day", ""},
		{
			"weeks start on Monday", []workspace.DayCount{ago(36, 1), ago(3, 1), ago(2, 2), ago(0, 2)}, fewestBars,
			[]string{"week of 9 Feb: 1 learning", "week of 9 Mar: 1 learning", "week of 16 Mar: 4 learnings"}, "week", "",
		},
		{
			"odd dates", []workspace.DayCount{{Count: 3}, ago(20000, 1), ago(18, 1), ago(17, 2), ago(-1, 4)}, mostBars,
			[]string{"Feb 2026: 1 learning", "Mar 2026: 2 learnings"}, "month", "1 earlier, 4 dated in the future, 3 with no date",
		},
		{"no dates", []workspace.DayCount{{Count: 3}}, fewestBars, nil, "day", "3 with no date"},
	} {
		got := newChart("learning", c.days, testNow)
		var drawn []string
		for _, b := range got.Bars {
			if b.Height > 0 {
				drawn = append(drawn, b.Label)
			}
		}
		if got.Unit != c.unit || len(got.Bars) != c.bars || !slices.Equal(drawn, c.drawn) || got.Outside != c.outside {
			t.Errorf("%s: %d bars per %s, of which %q are drawn; outside: %q", c.name, len(got.Bars), got.Unit, drawn, got.Outside)
		}
	}
}

func TestChartSkipsNoMonthFromTheEndOfALongOne(t *testing.T) {
	now := time.Date(2026, time.March, 31, 23, 0, 0, 0, time.UTC)
	bars := newChart("learning", []workspace.DayCount{{Day: midnight(now).AddDate(-1, 0, 0), Count: 1}}, now).Bars
	if got := bars[len(bars)-2].Label; got != "Feb 2026: 0 learnings" {
		t.Errorf("the last bar but one is %q", got)
	}
}
