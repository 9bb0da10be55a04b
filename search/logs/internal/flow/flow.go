// Package flow reads the structure of a run, to tell the failures that count from those that do not. It gives each line
// its step and its role: text that is only shown, a failure that was retried or ignored, and one in a step that passed
// or that only cleaned up. It does no I/O, and sets nothing on a line but its Step and its Role. Start at Read.
package flow

import (
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// run is the lines of one job, or of a part of one, in order. Lines that were not kept are missing from it.
type run []*event.Line

// Read sets the step and the role of the lines of one input. The outcome is what the exit code says, if it is known.
func Read(lines []*event.Line, outcome line.Verdict) {
	for _, job := range jobs(lines) {
		job.markShown()
		job.markBuildStages()
		job.markTests()
		steps := job.splitSteps()
		for _, s := range steps {
			s.lines.markNotices()
			s.lines.markResults(s.kind != untitled)
		}
		markSteps(steps, outcome)
	}
	if outcome == line.Succeeded {
		run(lines).mark(event.Tolerated)
	}
	run(lines).shareRoles()
}

// jobs splits the log of several jobs, in which a prefix names each line's job.
func jobs(lines run) []run {
	var all []run
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || jobName(lines[i]) != jobName(lines[start]) {
			all = append(all, lines[start:i])
			start = i
		}
	}
	return all
}

func jobName(l *event.Line) string {
	name, _, _ := strings.Cut(l.Job, "\t")
	return name
}

// mark gives the lines a role, unless they have one that counts for less.
func (r run) mark(role event.Role) {
	for _, l := range r {
		l.Role = max(l.Role, role)
	}
}

// shareRoles gives all lines of an event the role of its first. A diff inside a failed test's report is part of the failure.
func (r run) shareRoles() {
	first := map[string]*event.Line{} // of the open event of each source
	for _, l := range r {
		if l.Event == l.Number {
			first[l.Source] = l
		} else if f := first[l.Source]; f != nil && f.Number == l.Event {
			l.Role, l.Step = f.Role, f.Step
		}
	}
}

// isFailure reports whether a line is part of an event that reads as an error.
func isFailure(l *event.Line) bool { return l.Cluster != nil && l.Cluster.Level >= line.Error }

// follows reports whether no line is missing before the ith.
func (r run) follows(i int) bool { return i > 0 && r[i].Number == r[i-1].Number+1 }

// extent returns the index after the lines from start on, with none missing, for which belongs holds.
func (r run) extent(start int, belongs func(*event.Line) bool) int {
	end := start
	for end < len(r) && r.follows(end) && belongs(r[end]) {
		end++
	}
	return end
}
