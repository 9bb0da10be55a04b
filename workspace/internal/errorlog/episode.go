package errorlog

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/shell"
)

// An Offer is a fix that a session was shown for an error: a learning, or else a draft.
type Offer struct {
	// Key is the learning's content, and Of its [schema.Learning.ResolutionHash].
	Key schema.Key `json:"key,omitzero"`
	Of  string     `json:"of,omitempty"`
	// Related is true for a learning that was not shown as a known fix.
	Related bool `json:"related,omitempty"`
	// Draft is the key of a draft.
	Draft      string `json:"draft,omitempty"`
	Resolution string `json:"resolution"`
	// Tried is true once a command that the resolution quotes was run.
	Tried bool `json:"tried,omitempty"`
	// Broken is true if the last such command failed itself, so that the fix is not why the error clears.
	Broken bool `json:"broken,omitempty"`
}

// An episode is an error that a session has met and not yet cleared.
type episode struct {
	Error   string `json:"error"`
	Message string `json:"message"`
	// Job is the command that failed, and Along the other commands of its line.
	Job   string   `json:"job"`
	Along []string `json:"along,omitempty"`
	// Failures counts the runs that showed the error, and Last is the time of the latest.
	Failures int       `json:"failures"`
	Last     time.Time `json:"last"`
	Attempt  attempt   `json:"attempt,omitzero"`
	Offers   []Offer   `json:"offers,omitempty"`
	// Helped is true if a known fix was offered, so that there is nothing to record.
	Helped bool `json:"helped,omitempty"`
}

// restart begins the episode anew at a step that shows its error.
func (ep *episode) restart(step Step) {
	job := step.Line.Job(ep.Message)
	ep.Job, ep.Along = step.Line.Commands[job].Text, nil
	for _, c := range step.Line.Commands[:job] {
		if !c.Reads() && len(c.Text) <= maxCommand && len(ep.Along) < maxSteps {
			ep.Along = append(ep.Along, c.Text)
		}
	}
	ep.Failures++
	ep.Last, ep.Attempt = step.Time, attempt{}
}

func (ep *episode) failedCommand() shell.Command {
	line := shell.Parse(ep.Job)
	if len(line.Commands) == 0 {
		return shell.Command{}
	}
	return line.Commands[line.Job(ep.Message)]
}

// A verdict is what a step says about an episode's error.
type verdict int

const (
	undecided verdict = iota
	stayed
	cleared
)

// follow takes in a step. If the step has cleared the error, rerun is the command that showed it.
func (ep *episode) follow(step Step) (v verdict, rerun shell.Command) {
	for _, file := range step.Edited {
		ep.Attempt.edit(file)
	}
	failed, commands := ep.failedCommand(), step.Line.Commands
	at := ep.findRerun(failed, commands)
	if at < 0 {
		ep.take(commands, failed, !step.Failed)
		return undecided, rerun
	}
	rerun = commands[at]
	if step.Silent && rerun.Tests() && rerun.Program != failed.Program {
		return undecided, rerun // a file of tests that is run as a script may run none of them
	}
	v = ep.judge(step, at)
	ep.take(commands[:at], failed, true)
	if failed.GoesFurther(rerun) {
		ep.noteTried(rerun, true)
	}
	return v, rerun
}

func (ep *episode) findRerun(failed shell.Command, commands []shell.Command) int {
	unstarted := failed.CouldNotStart(ep.Message)
	for i, c := range slices.Backward(commands) {
		if !c.Background && failed.SameJob(c, unstarted) {
			return i
		}
	}
	return -1
}

// judge decides by a step whose command at a position does the failed one's job.
func (ep *episode) judge(step Step, at int) verdict {
	if slices.Contains(step.Errors, ep.Error) {
		return stayed
	}
	discardsResult := step.Silent && step.Line.HidesExit && slices.Contains(step.Line.Commands[at].Writes, "/dev/null")
	lostAProgram := shell.SaysProgramIsMissing(step.Cause.Message) && !shell.SaysProgramIsMissing(ep.Message)
	if step.Interrupted || discardsResult || lostAProgram {
		return undecided
	}
	if !step.Failed {
		return cleared
	}
	// Another error is progress, unless the job may never have started.
	mayFail := func(c shell.Command) bool { return !c.Prepares() && !slices.Contains(ep.Along, c.Text) }
	unexplained := len(step.Errors) == 0
	if unexplained || slices.ContainsFunc(step.Line.Commands[:at], mayFail) || step.Line.Commands[at].CouldNotStart(step.Cause.Message) {
		return undecided
	}
	return cleared
}

// take adds to the attempt the commands that may be a fix, if they passed, and the files that they edit in any case.
func (ep *episode) take(commands []shell.Command, failed shell.Command, passed bool) {
	onlyLooks := len(commands) > 1 && !slices.ContainsFunc(commands, func(c shell.Command) bool { return !c.Reads() && c.Program != "cd" })
	for _, c := range commands {
		// To a failure of git, a commit or a stash is a remedy. To any other, it is bookkeeping or an edit.
		withinGit := c.Program == "git" && failed.Program == "git"
		isBookkeeping := c.Commits() && !withinGit
		if !withinGit {
			for _, file := range c.Writes {
				ep.Attempt.edit(file)
			}
		}
		if slices.Contains(ep.Along, c.Text) || c.Text == ep.Job {
			continue
		}
		ep.noteTried(c, passed)
		isIdle := c.Reads() || c.Tests() || isBookkeeping
		if passed && !isIdle && !onlyLooks {
			ep.Attempt.add(&ep.Attempt.Commands, c.AsTyped())
		}
	}
}

func (ep *episode) noteTried(c shell.Command, passed bool) {
	for i, offer := range ep.Offers {
		if c.IsQuotedIn(offer.Resolution) {
			ep.Offers[i].Tried = true
			ep.Offers[i].Broken = !passed
		}
	}
}

// takeTried removes the offers that were tried, and returns them. Each has one outcome.
func (ep *episode) takeTried() []Offer {
	var tried, rest []Offer
	for _, offer := range ep.Offers {
		if offer.Tried {
			tried = append(tried, offer)
		} else {
			rest = append(rest, offer)
		}
	}
	ep.Offers = rest
	return tried
}
