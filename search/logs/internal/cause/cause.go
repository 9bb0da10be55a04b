// Package cause picks the line that a person would paste into a search, from the scored lines of a log, and words the
// pattern under which its fix is worth recording. It does no I/O, and changes no line. Start at Find.
package cause

import (
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

const (
	// nearEvents is how many events from a wrapper the failure that it wraps is looked for.
	nearEvents = 8
	// fewEvents is the length of a log so short that any refusal at its end is its point.
	fewEvents = 3
)

// events are the headlines of a log's events, in order.
type events []*excerpt.Line

// Find returns the headline of the event that caused the failure, or nil if the log tells of none. The outcome is what
// the exit code says, if it is known. The line need not read as an error: a failed command has a cause whatever it says.
func Find(lines []excerpt.Line, outcome line.Verdict) *excerpt.Line {
	if outcome == line.Succeeded {
		return nil
	}
	var all events
	for i := range lines {
		if lines[i].Headline {
			all = append(all, &lines[i])
		}
	}
	best := all.best(isLiveError)
	if best == nil {
		best = all.best(isError)
	}
	switch {
	case best == nil && outcome == line.Failed:
		return all.lastWords()
	case best == nil:
		return all.closingRefusal()
	}
	step := all.filter(func(l *excerpt.Line) bool { return l.Step == best.Step && l.Source == best.Source })
	if trace := step.uncaughtException(lines); trace != nil {
		return trace
	}
	if best.Says != line.Specific && !isServiceError(best) {
		best = step.unwrap(best)
	}
	if isTestReport(lines, best) {
		return step.firstTestReport(lines)
	}
	return step.firstOfRun(best)
}

func isError(l *excerpt.Line) bool {
	return l.Lead > 0 && countsAsError(l) && !l.Role.Excused()
}

func isLiveError(l *excerpt.Line) bool { return isError(l) && l.Role == event.Live }

func countsAsError(l *excerpt.Line) bool { return l.Cluster.Level >= line.Error && !l.Cluster.Rest }

func isSpecificError(l *excerpt.Line) bool { return isError(l) && l.Says == line.Specific }

// isServiceError knows a record that its logger calls an error. The records around it are about other requests.
func isServiceError(l *excerpt.Line) bool { return l.Logged && l.Declared && l.Says != line.Summary }

func (e events) filter(keep func(*excerpt.Line) bool) events {
	var kept events
	for _, l := range e {
		if keep(l) {
			kept = append(kept, l)
		}
	}
	return kept
}

// best returns the event with the highest lead of those that qualify, or nil.
func (e events) best(qualifies func(*excerpt.Line) bool) *excerpt.Line {
	var best *excerpt.Line
	for _, l := range e {
		if qualifies(l) && (best == nil || l.Lead > best.Lead) {
			best = l
		}
	}
	return best
}

// uncaughtException returns the trace with which a program died: the last thing in its step but for summaries. Failures
// before it were survived. It returns nil if there is none, or if tests ran, whose first failure leads.
func (e events) uncaughtException(lines []excerpt.Line) *excerpt.Line {
	for _, l := range slices.Backward(e[max(0, len(e)-fewEvents):]) {
		if !isSpecificError(l) {
			continue
		}
		if l.Logged || !hasFrames(lines, l) || ranTests(lines, l.Step) {
			return nil
		}
		return l
	}
	return nil
}

func hasFrames(lines []excerpt.Line, headline *excerpt.Line) bool {
	return slices.ContainsFunc(lines, func(l excerpt.Line) bool { return l.Event == headline.Event && l.Shape == line.Frame })
}

func ranTests(lines []excerpt.Line, step int) bool {
	return slices.ContainsFunc(lines, func(l excerpt.Line) bool { return l.Step == step && l.ReportsTest() })
}

// isTestReport reports whether a headline is the reason in the report of a failed test.
func isTestReport(lines []excerpt.Line, headline *excerpt.Line) bool {
	if headline.Number == headline.Event || !isError(headline) {
		return false
	}
	i, found := slices.BinarySearchFunc(lines, headline.Event, func(l excerpt.Line, number int) int { return l.Number - number })
	return found && lines[i].ReportsTest()
}

func (e events) firstTestReport(lines []excerpt.Line) *excerpt.Line {
	return e[slices.IndexFunc(e, func(l *excerpt.Line) bool { return isTestReport(lines, l) })]
}

// firstOfRun goes back from a one-line error over the errors directly before it: the later ones follow from the first.
func (e events) firstOfRun(l *excerpt.Line) *excerpt.Line {
	if l.Logged || l.Shape == line.Located || l.Event != l.Number {
		return l
	}
	for _, earlier := range slices.Backward(e[:slices.Index(e, l)]) {
		saysAsMuch := isError(earlier) && earlier.Says >= max(l.Says, line.Vague)
		if !saysAsMuch || earlier.Logged || earlier.Role > l.Role {
			break
		}
		if l.Event-earlier.Number > 2 {
			break
		}
		l = earlier
	}
	return l
}

// unwrap returns the failure that a wrapper reports on, or the wrapper if the log has nothing better.
func (e events) unwrap(wrapper *excerpt.Line) *excerpt.Line {
	at := slices.Index(e, wrapper)
	near := e[max(0, at-nearEvents):min(len(e), at+1+nearEvents)]
	if specific := near.best(isSpecificError); specific != nil {
		return specific
	}
	before := e[:at].output()
	if wrapper.Says == line.Vague {
		before = before[max(0, len(before)-fewEvents):]
	}
	if l := before.lastComplaint(); l != nil {
		return l
	}
	if wrapper.Says == line.Vague {
		return wrapper
	}
	if vague := near.best(func(l *excerpt.Line) bool { return isError(l) && l.Says == line.Vague }); vague != nil {
		return vague
	}
	if !near.hasExitCode() && wrapper.Shape != line.Test {
		return wrapper
	}
	if len(before) > 0 && isStatement(before[len(before)-1]) {
		return before[len(before)-1]
	}
	if excused := near.best(isToleratedError); excused != nil { // the step failed after all
		return excused
	}
	return wrapper
}

func isToleratedError(l *excerpt.Line) bool {
	return l.Role == event.Tolerated && countsAsError(l) && l.Says != line.Summary
}

func (e events) hasExitCode() bool {
	return slices.ContainsFunc(e, func(l *excerpt.Line) bool { return l.Verdict == line.Failed })
}

// output returns the last events that the last command printed, without summaries and what is excused.
func (e events) output() events {
	var printed events
	for _, l := range slices.Backward(e[max(0, len(e)-4*nearEvents):]) {
		isOwnCommand := l.Shape == line.Command && !line.StartsWithAny(l.Message, "+ exit", "+ return")
		if isOwnCommand || len(printed) == nearEvents {
			break
		}
		if !l.Role.Excused() && !isRoutine(l) {
			printed = append(printed, l)
		}
	}
	slices.Reverse(printed)
	return printed
}

// isRoutine knows the lines that come with any failure: summaries, rules, and a tool's notes on where it is.
func isRoutine(l *excerpt.Line) bool {
	switch l.Shape {
	case line.Command, line.Rule, line.Frame, line.Quote:
		return true
	}
	isBookkeeping := line.ContainsAny(l.Message, "ing directory", "[Pipeline] ", "##[", "ing intermediate container")
	return isBookkeeping || l.Result() != line.Succeeded && l.Specificity() == line.Summary
}

// lastComplaint returns the first line of the last run of lines that read as a refusal, or nil.
func (e events) lastComplaint() *excerpt.Line {
	var found *excerpt.Line
	for _, l := range slices.Backward(e) {
		complains := l.Complains() && l.Cluster.Level != line.Warn && l.Specificity() == line.Specific
		if found != nil && found.Number-l.Number > 2 {
			break
		}
		if complains {
			found = l
		}
	}
	return found
}

// isStatement tells a line that may say what is wrong from one of progress or of success.
func isStatement(l *excerpt.Line) bool {
	first, _, several := strings.Cut(l.Words(), " ")
	tellsProgress := strings.HasSuffix(first, "ing") && !l.Complains() || strings.HasSuffix(l.Message, "...")
	isHarmless := l.Level.Quiet() || l.Level == line.Warn || l.Mentions.Has(mask.Pass)
	return several && !tellsProgress && !isHarmless
}

// lastWords returns the cause of a command that failed with no line that reads as an error.
func (e events) lastWords() *excerpt.Line {
	if len(e) == 0 {
		return nil
	}
	last := e[len(e)-1]
	printed := e.output()
	if l := printed.lastComplaint(); l != nil {
		return l
	}
	if excused := e.best(isToleratedError); excused != nil && (len(printed) == 0 || !isStatement(printed[len(printed)-1])) {
		return excused
	}
	if len(printed) > 0 {
		return printed[len(printed)-1]
	}
	return last
}

// closingRefusal returns the last line of a log if a program ends there with a refusal, as in "go: x requires y".
func (e events) closingRefusal() *excerpt.Line {
	if len(e) == 0 {
		return nil
	}
	l := e[len(e)-1]
	isOrdinary := l.Cluster.Level == line.None && l.Role == event.Live && !l.Logged
	if !isOrdinary || l.Indent > 0 || l.Mentions.Has(mask.Pass) {
		return nil
	}
	program, _, _ := strings.Cut(l.Message, " ")
	namesProgram := strings.HasSuffix(program, ":") && program == strings.ToLower(program)
	refuses := l.Demands() || l.Denies()
	isWholeAnswer := len(e) <= fewEvents && refuses
	if isWholeAnswer || namesProgram && l.Complains() {
		return l
	}
	return nil
}
