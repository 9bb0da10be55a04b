package excerpt

import (
	"cmp"
	"math"
	"slices"

	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Spread sets the Value of the scored lines of one input.
func Spread(lines []Line) {
	focus(lines)
	discountStrays(lines)
	lend(lines)
	addEndings(lines)
}

// focus lowers each burst of failures by its rank, since one failure that is
// shown whole is worth more than scraps of many.
func focus(lines []Line) {
	type burst struct {
		from, to int
		lead     float64
	}
	var bursts []burst
	for i, l := range lines {
		if l.Seed == 0 || l.Logged || l.Strength < line.Likely {
			continue
		}
		if n := len(bursts); n == 0 || l.Number-lines[bursts[n-1].to].Number > burstGap {
			bursts = append(bursts, burst{from: i})
		}
		b := &bursts[len(bursts)-1]
		b.to = i
		b.lead = max(b.lead, l.Lead, l.Seed)
	}
	slices.SortStableFunc(bursts, func(a, b burst) int { return cmp.Compare(b.lead, a.lead) })
	for rank, b := range bursts {
		for i := b.from; i <= b.to; i++ {
			if lines[i].Verdict != line.Failed {
				lines[i].Seed /= 1 + rankCost*float64(min(rank, 6))
			}
		}
	}
}

// discountStrays lowers a faint hint that no failure follows soon.
func discountStrays(lines []Line) {
	next := math.MaxInt
	for i := len(lines) - 1; i >= 0; i-- {
		l := &lines[i]
		if l.Strength >= line.Likely && l.Seed > 0 || i == len(lines)-1 {
			next = l.Number
		} else if next-l.Number > 2*burstGap && l.Shape != line.Located && l.Event == l.Number {
			l.Seed *= strayHint
		}
	}
}

// lend lets each seed lend value to the lines after it and, less far, to those before it.
func lend(lines []Line) {
	carried := 0.0
	for i := range lines {
		if i > 0 {
			carried *= hold(&lines[i-1], &lines[i], holdAfter)
		}
		carried = max(carried, lines[i].Seed)
		lines[i].Value = carried
	}
	carried = 0
	for i := len(lines) - 1; i >= 0; i-- {
		if i+1 < len(lines) {
			carried *= hold(&lines[i+1], &lines[i], holdBefore)
		}
		carried = max(carried, lines[i].Seed)
		l := &lines[i]
		l.Value = max(l.Value, carried) + bothSides*min(l.Value, carried)
	}
}

// hold is the share of value that passes from a line to its neighbour.
func hold(from, to *Line, usual float64) float64 {
	switch {
	case from.Number-to.Number > 1 || to.Number-from.Number > 1:
		return 0
	case to.Shape == line.Blank:
		return holdBlank
	case from.Event == to.Event && to.Shape == line.Frame:
		return holdFrame
	case from.Event == to.Event:
		return holdEvent
	case to.Logged && to.Number > from.Number:
		return holdRecordAfter
	case to.Logged:
		return holdRecordBefore
	case to.Shape == line.Command && to.Number > from.Number, from.Shape == line.Command && to.Number < from.Number:
		return holdCommand
	case to.Passed:
		return holdPassed
	case to.Strength == 0 && to.Cluster != nil && to.Cluster.Count > noiseCount:
		return usual * holdNoise
	}
	return usual
}

// addEndings gives value to the last words of each failed command and of the
// log, since a failure that has no telling word is most often there.
func addEndings(lines []Line) {
	firstFailure := len(lines)
	for i := len(lines) - 1; i >= 0; i-- {
		if lines[i].Verdict == line.Failed && !lines[i].Record {
			firstFailure = i
		}
	}
	carried := logEnding
	for i := len(lines) - 1; i >= 0; i-- {
		l := &lines[i]
		if i+1 < len(lines) {
			carried *= hold(&lines[i+1], l, holdEnding)
		}
		if l.Verdict == line.Succeeded && !l.Record {
			carried *= holdCommand
		}
		if l.Verdict == line.Failed && !l.Record && l.Seed > 0 {
			weight := commandEnding
			if i > firstFailure && i > len(lines)-4 { // the runner's summary, after its cleaning up
				weight = summaryEnding
			}
			carried = max(carried, weight*l.Seed)
		}
		l.Value = max(l.Value, carried) + bothSides*min(l.Value, carried)
	}
}
