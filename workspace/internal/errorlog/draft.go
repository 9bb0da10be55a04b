package errorlog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/shell"
)

const (
	maxDrafts = 4
	// More commands or files than maxSteps, or a longer command than maxCommand, say nothing that is worth offering.
	maxSteps   = 5
	maxCommand = 400
	// retiringFailures is how often an offered draft must fail in a row to be offered no more.
	retiringFailures = 3
)

// A Draft is what cleared an error.
type Draft struct {
	// Key is the same for drafts that differ only in the files or tests that their command was given.
	Key string `json:"key"`
	// Files are the files of configuration that were edited, and Commands what was run, before the error cleared.
	Files    []string `json:"files,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Instead is the other command that did the failed one's job.
	Instead     string `json:"instead,omitempty"`
	Destructive bool   `json:"destructive,omitempty"`
	// Worked counts the times that it cleared the error, Failed those that it was offered and tried in vain, and Streak
	// the failures since it last worked.
	Worked int       `json:"worked"`
	Failed int       `json:"failed,omitempty"`
	Streak int       `json:"streak,omitempty"`
	Last   time.Time `json:"last"`
}

// Text words the draft as a resolution, with its commands in backticks.
func (d Draft) Text() string {
	var steps []string
	if len(d.Files) > 0 {
		steps = append(steps, "edit "+strings.Join(d.Files, " and "))
	}
	for _, command := range d.Commands {
		steps = append(steps, "run "+inBackticks(command))
	}
	if d.Instead != "" {
		steps = append(steps, "run it as "+inBackticks(d.Instead))
	}
	text := strings.Join(steps, ", then ")
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func inBackticks(command string) string {
	if strings.Contains(command, "`") {
		return "`` " + command + " ``"
	}
	return "`" + command + "`"
}

// BestDrafts returns what to offer for the error: the draft that has worked best, and the next if it has worked at least
// half as often. Those that keep failing are left out.
func (e Entry) BestDrafts() []Draft {
	best := slices.DeleteFunc(slices.Clone(e.Drafts), func(d Draft) bool { return d.Streak >= retiringFailures })
	if len(best) > 1 && 2*best[1].Worked >= best[0].Worked {
		return best[:2]
	}
	return best[:min(len(best), 1)]
}

// addDraft counts one more success of a draft. A new one takes the place of the worst.
func (e *Entry) addDraft(d Draft) {
	if i := slices.IndexFunc(e.Drafts, func(old Draft) bool { return old.Key == d.Key }); i >= 0 {
		old := e.Drafts[i]
		d.Worked, d.Failed = old.Worked+1, old.Failed
		if old.Last.After(d.Last) {
			d.Last = old.Last
		}
		e.Drafts = slices.Delete(e.Drafts, i, i+1)
	}
	e.Drafts = append(e.Drafts[:min(len(e.Drafts), maxDrafts-1)], d)
	e.sortDrafts()
}

func (e *Entry) blameDraft(key string) {
	for i := range e.Drafts {
		if e.Drafts[i].Key == key {
			e.Drafts[i].Failed++
			e.Drafts[i].Streak++
		}
	}
	e.sortDrafts()
}

func (e *Entry) sortDrafts() {
	slices.SortStableFunc(e.Drafts, func(a, b Draft) int {
		return cmp.Or((b.Worked-b.Failed)-(a.Worked-a.Failed), b.Last.Compare(a.Last))
	})
}

// An attempt is what a session has done since an error last showed.
type attempt struct {
	Files    []string `json:"files,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Spoiled is true if source was edited, or too much was done to tell what helped.
	Spoiled bool `json:"spoiled,omitempty"`
}

func (a *attempt) edit(file string) {
	switch shell.KindOf(file) {
	case shell.Source:
		*a = attempt{Spoiled: true}
	case shell.Configuration:
		a.add(&a.Files, file)
	case shell.Irrelevant:
	}
}

func (a *attempt) add(list *[]string, step string) {
	if a.Spoiled || slices.Contains(*list, step) {
		return
	}
	*list = append(*list, step)
	if len(a.Files)+len(a.Commands) > maxSteps || len(step) > maxCommand {
		*a = attempt{Spoiled: true}
	}
}

// draft returns what cleared the error of a failed command, now that the command rerun has done its job without it.
func (a attempt) draft(failed, rerun shell.Command, at time.Time) (Draft, bool) {
	d := Draft{Files: a.Files, Commands: a.Commands, Worked: 1, Last: at}
	identity := slices.Concat(a.Files, a.Commands)
	if failed.GoesFurther(rerun) {
		d.Instead = rerun.Text
		identity = append(identity, rerun.Method()...)
	}
	if a.Spoiled || len(identity) == 0 || len(d.Instead) > maxCommand {
		return Draft{}, false
	}
	d.Key = keyOf(strings.Join(identity, "\n"))
	for _, command := range append(slices.Clone(d.Commands), d.Instead) {
		d.Destructive = d.Destructive || slices.ContainsFunc(shell.Parse(command).Commands, shell.Command.Destroys)
	}
	return d, true
}
