package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/memkeep/memkeep/workspace"
)

// A wording is how the pattern of a learning is written.
type wording string

const (
	verbatim   wording = "verbatim"   // the error's line
	suggested  wording = "suggested"  // what the report suggests
	quoting    wording = "quoting"    // a sentence that quotes the error
	attached   wording = "attached"   // other words, just after the failure
	paraphrase wording = "paraphrase" // other words, at any time
)

var wordings = []wording{verbatim, suggested, quoting, attached, paraphrase}

type tally struct{ hits, total int }

func (t *tally) add(hit bool) {
	t.total++
	if hit {
		t.hits++
	}
}

func (t tally) share() float64 { return float64(t.hits) / float64(max(1, t.total)) }

func (t tally) String() string { return fmt.Sprintf("%d/%d", t.hits, t.total) }

// A score says how often the right fix came first as a known fix, how often as that or as a related learning, and how
// often a near miss was given a known fix.
type score struct{ known, offered, wrong tally }

// An answer has the resolutions that a log was given, in their order.
type answer struct {
	message, pattern string
	known, related   []string
}

func ask(ctx context.Context, w *workspace.Workspace, r run) (answer, error) {
	report, err := w.AnalyzeLogs(ctx, []workspace.LogInput{workspace.LogText(r.Output)}, workspace.LogOptions{})
	if err != nil {
		return answer{}, err
	}
	var a answer
	if cause := report.Cause(); cause != nil {
		a.message, a.pattern = cause.Message, cause.SuggestedPattern
	}
	for _, c := range report.Clusters {
		for _, fix := range c.KnownFixes {
			a.known = append(a.known, fix.Learning.Resolution())
		}
		for _, fix := range c.Related {
			a.related = append(a.related, fix.Learning.Resolution())
		}
	}
	return a, nil
}

func (b bench) scored() []failure {
	return slices.DeleteFunc(slices.Clone(b.cases), func(f failure) bool { return b.part != "" && f.Part != b.part })
}

func (b bench) measure(ctx context.Context, how wording) (s score, err error) {
	w, err := b.newWorkspace()
	if err != nil {
		return s, err
	}
	for _, f := range b.cases {
		if err := record(ctx, w, f, how); err != nil {
			return s, err
		}
	}
	if err := b.warm(ctx, w); err != nil {
		return s, err
	}
	for _, f := range b.scored() {
		for i, r := range slices.Concat([]run{f.First}, f.Variants, f.NearMisses) {
			a, err := ask(ctx, w, r)
			if err != nil {
				return s, err
			}
			if miss := s.add(a, f, i > len(f.Variants)); miss != "" {
				fmt.Fprintf(b.misses, "  %s %s/%d: %s: %.120q\n", how, f.Name, i, miss, a.message)
			}
		}
	}
	return s, nil
}

// add counts an answer, and says what is wrong with it.
func (s *score) add(a answer, f failure, isNearMiss bool) string {
	if isNearMiss {
		s.wrong.add(len(a.known) > 0)
		if len(a.known) > 0 {
			return "WRONG " + a.known[0]
		}
		return ""
	}
	isKnown := slices.Index(a.known, f.Resolution) == 0
	isOffered := slices.Index(slices.Concat(a.known, a.related), f.Resolution) == 0
	s.known.add(isKnown)
	s.offered.add(isOffered)
	switch {
	case isKnown:
		return ""
	case isOffered:
		return "only related"
	}
	return fmt.Sprintf("MISSED for %.30q", slices.Concat(a.known, a.related))
}

func record(ctx context.Context, w *workspace.Workspace, f failure, how wording) error {
	draft := workspace.Draft{Resolution: f.Resolution, NoError: how != attached}
	switch how {
	case verbatim:
		draft.Pattern = f.Verbatim
	case quoting:
		draft.Pattern = f.Context
	case paraphrase:
		draft.Pattern = f.Paraphrase
	case suggested:
		a, err := ask(ctx, w, f.First)
		if err != nil {
			return err
		}
		draft.Pattern = cmp.Or(a.pattern, "nothing was suggested")
	case attached:
		_, err := addAfter(ctx, w, f.First, f)
		return err
	}
	_, err := w.Add(ctx, draft)
	return err
}

// addAfter has a run fail, and then adds a learning in other words.
func addAfter(ctx context.Context, w *workspace.Workspace, r run, f failure) (workspace.Added, error) {
	if _, err := w.Observe(ctx, workspace.Step{Session: "one", Command: r.Command, Output: r.Output, ExitCode: &r.Exit}); err != nil {
		return workspace.Added{}, err
	}
	return w.Add(ctx, workspace.Draft{Pattern: f.Paraphrase, Resolution: f.Resolution})
}

// strays counts the learnings that get an error when each is added after the failure of another.
func (b bench) strays(ctx context.Context) (t tally, err error) {
	w, err := b.newWorkspace()
	if err != nil {
		return t, err
	}
	for i, f := range b.cases {
		other := b.cases[(i+len(b.cases)/2)%len(b.cases)]
		added, err := addAfter(ctx, w, other.First, f)
		if err != nil {
			return t, err
		}
		if b.part != "" && f.Part != b.part {
			continue
		}
		t.add(len(added.Errors) > 0)
		if len(added.Errors) > 0 {
			fmt.Fprintf(b.misses, "  stray %s: %.120q\n", f.Name, added.Errors)
		}
	}
	return t, nil
}

// strangers counts the logs that get a known fix or a related learning when memory has nothing about them.
func (b bench) strangers(ctx context.Context) (t tally, err error) {
	w, err := b.newWorkspace()
	if err != nil {
		return t, err
	}
	for _, f := range b.scored() {
		for _, r := range slices.Concat([]run{f.First}, f.Variants, f.NearMisses) {
			a, err := ask(ctx, w, r)
			if err != nil {
				return t, err
			}
			t.add(len(a.known)+len(a.related) > 0)
			if len(a.known)+len(a.related) > 0 {
				fmt.Fprintf(b.misses, "  stranger %s: %d known: %.120q\n", f.Name, len(a.known), a.message)
			}
		}
	}
	return t, nil
}
