package web

import (
	"fmt"
	"time"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/workspace"
)

// The most characters of a line of stored text. The open learning's own texts are never cut.
const (
	shortLine = 60
	rowLine   = 240
	longLine  = 1000
)

// line makes stored text printable, on one line of at most width characters. The templates escape it.
func line(stored string, width int) string { return text.OneLine(workspace.Printable(stored), width) }

// A moment is a time as the page shows it. The zero moment is not shown.
type moment struct {
	Short   string // "5 min ago", "in 2 h", "3 Mar 2026"
	Exact   string
	Machine string
}

func momentOf(t, now time.Time) moment {
	if t.IsZero() {
		return moment{}
	}
	t = t.In(now.Location())
	return moment{relative(t, now), t.Format("2 Jan 2006, 15:04 MST"), t.Format(time.RFC3339)}
}

func relative(t, now time.Time) string {
	const day = 24 * time.Hour
	var amount string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute && t.After(now):
		amount = "under a minute"
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		amount = fmt.Sprintf("%d min", d/time.Minute)
	case d < day:
		amount = fmt.Sprintf("%d h", d/time.Hour)
	case d < 30*day:
		amount = text.Plural(int(d/day), "day")
	default:
		return t.Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + amount
	}
	return amount + " ago"
}
