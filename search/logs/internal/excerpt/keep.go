// Package excerpt chooses the lines of a log that are worth reading. It does no I/O. Keeper holds the surroundings of
// failures while the log streams past. Score then scores each kept line by itself, and Spread with its neighbours.
package excerpt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

const (
	linesBefore = 20
	linesAfter  = 60
	// keptRepeats is how many events of one cluster have their surroundings kept.
	keptRepeats = 3
	maxKept     = 4 << 20
	lineCost    = 160 // besides its text
	runLines    = 256
)

// Keeper holds copies of the lines around failures, in bounded memory.
type Keeper struct {
	wanted []span
	runs   []run
	bytes  int
	floor  line.Strength // what a run must beat, once some had to go
}

type span struct{ from, to int }

// run is a stretch of kept lines, which is dropped as one.
type run struct {
	lines []event.Line
	peak  line.Strength
	bytes int
}

// Note asks for the surroundings of an event, the nth of its cluster, if they may matter.
func (k *Keeper) Note(e *event.Event, nth int) {
	if nth > keptRepeats || e.Strength() < line.Faint {
		return
	}
	k.want(span{e.Lines[0].Number - linesBefore, e.Lines[len(e.Lines)-1].Number + linesAfter})
}

// NoteLine asks for one line without its surroundings.
func (k *Keeper) NoteLine(number int) { k.want(span{number, number}) }

func (k *Keeper) want(s span) {
	if n := len(k.wanted); n > 0 && s.from <= k.wanted[n-1].to {
		k.wanted[n-1] = span{min(s.from, k.wanted[n-1].from), max(s.to, k.wanted[n-1].to)}
		return
	}
	k.wanted = append(k.wanted, s)
}

// Sift copies the wanted ones of some consecutive lines, which are about to be lost.
func (k *Keeper) Sift(lines []event.Line) {
	first, next := lines[0].Number, 0
	for len(k.wanted) > 0 {
		s := k.wanted[0]
		from, to := max(s.from-first, next), min(s.to-first+1, len(lines))
		if from < to {
			for part := range slices.Chunk(lines[from:to], runLines) {
				k.keep(part)
			}
			next = to
		}
		if s.to-first >= len(lines) {
			break
		}
		k.wanted = k.wanted[1:]
	}
}

func (k *Keeper) keep(lines []event.Line) {
	var r run
	for i := range lines {
		r.peak = max(r.peak, lines[i].Strength)
	}
	if r.peak <= k.floor && k.floor > 0 {
		return
	}
	r.lines = slices.Clone(lines)
	for i := range r.lines {
		r.bytes += copyText(&r.lines[i]) + lineCost
	}
	k.runs = append(k.runs, r)
	k.bytes += r.bytes
	if k.bytes > maxKept {
		k.shrink()
	}
}

// copyText gives a line its own copy of its text, so that its block can be freed, and returns the size of the copy.
func copyText(l *event.Line) int {
	l.Source = strings.Clone(l.Source)
	l.Text = strings.Clone(text.ClipWords(l.Text, event.LineWidth))
	if strings.HasSuffix(l.Text, l.Message) {
		l.Message = l.Text[len(l.Text)-len(l.Message):]
		return len(l.Text)
	}
	l.Message = strings.Clone(text.ClipWords(l.Message, event.LineWidth))
	return len(l.Text) + len(l.Message)
}

// shrink keeps the strongest half. Among equals it keeps the earliest, since the end of the log is always there.
func (k *Keeper) shrink() {
	slices.SortStableFunc(k.runs, func(a, b run) int { return cmp.Compare(b.peak, a.peak) })
	k.bytes = 0
	n := 0
	for ; k.bytes < maxKept/2; n++ {
		k.bytes += k.runs[n].bytes
	}
	k.floor = min(k.runs[n-1].peak, line.Crash-1)
	clear(k.runs[n:])
	k.runs = k.runs[:n]
	slices.SortFunc(k.runs, func(a, b run) int { return cmp.Compare(a.lines[0].Number, b.lines[0].Number) })
}

// Lines returns what was kept, followed by the last lines of the log.
func (k *Keeper) Lines(last ...[]event.Line) []Line {
	var parts [][]event.Line
	for _, r := range k.runs {
		parts = append(parts, r.lines)
	}
	parts = append(parts, last...)
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	all := make([]Line, 0, total)
	for _, part := range parts {
		for i := range part {
			l := &part[i]
			if l.Cluster != nil {
				l.Cluster = l.Cluster.Final()
			}
			all = append(all, Line{Line: l})
		}
	}
	return all
}
