package errorlog

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/shell"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// step reads "COMMAND", "COMMAND ! MESSAGE" for one that fails, or "edit FILE". An error's id is its first word.
func step(text string) Step {
	if file, ok := strings.CutPrefix(text, "edit "); ok {
		return Step{Time: start, Edited: []string{file}}
	}
	command, message, failed := strings.Cut(text, " ! ")
	s := Step{Time: start, Line: shell.Parse(command), Failed: failed}
	if failed {
		s.Cause = Failure{ID: strings.Fields(message)[0], Message: message}
		s.Errors = []string{s.Cause.ID}
	}
	return s
}

// play applies the steps, and returns the result of the last.
func play(tx *Tx, session string, steps ...string) (last Result) {
	for _, text := range steps {
		last = tx.Apply(Source{Session: session}, step(text))
	}
	return last
}

func draftsOf(tx *Tx, id string) string {
	e, _ := tx.Entry(id)
	var texts []string
	for _, d := range e.BestDrafts() {
		texts = append(texts, d.Text())
	}
	return strings.Join(texts, " | ")
}

func TestADraftIsWhatClearedTheError(t *testing.T) {
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"commands, less those that read": {[]string{"npm test ! E", "ls", "cd web && git log", "make redis", "npm test"}, "Run `make redis`"},
		"in the same line":               {[]string{"cd a && pytest ! E", "cd a && pip install x && pytest"}, "Run `pip install x`"},
		"another command for the job":    {[]string{"pytest a.py ! E", "bin/test a.py"}, "Run it as `bin/test a.py`"},
		"the next error":                 {[]string{"make ! E", "mkdir out", "make ! F"}, "Run `mkdir out`"},
		"configuration":                  {[]string{"make ! E", "edit package.json", "npm i", "make"}, "Edit package.json, then run `npm i`"},
		"only since the last failure":    {[]string{"make ! E", "edit a.c", "make clean", "make ! E", "make deps", "make"}, "Run `make deps`"},
		"not what failed":                {[]string{"make ! E", "apt install x ! F", "sudo apt install x", "make"}, "Run `sudo apt install x`"},
		"a stash, for git":               {[]string{"git pull ! E", "git stash", "git pull"}, "Run `git stash`"},
		"left running":                   {[]string{"make e2e ! E", "npm start &", "make e2e"}, "Run `npm start &`"},
		"a stand-in that cannot start": {
			[]string{"pytest a.py ! E pytest: command not found", "python -m pytest a.py ! F No module named pytest", "bin/test a.py"},
			"Run it as `bin/test a.py`",
		},
		"source edited by a tool":    {[]string{"pytest ! E", "pip install x", "edit cart.py", "pytest"}, ""},
		"source edited by a command": {[]string{"pytest ! E", "sed -i s/3/4/ cart.py", "make deps", "pytest"}, ""},
		"a flake":                    {[]string{"pytest ! E", "sleep 5", "pytest -v"}, ""},
		"other tests":                {[]string{"pytest a.py ! E", "make deps", "pytest b.py"}, ""},
		"not waited for":             {[]string{"npm start ! E", "make deps", "npm start &"}, ""},
		"the job may not have run":   {[]string{"pytest ! E", "pip install x && pytest ! F"}, ""},
		"too much":                   {[]string{"make ! E", "a; b; c; d; e; f", "make"}, ""},
	} {
		tx := Log{}.Read()
		play(tx, "one", c.steps...)
		if got := draftsOf(tx, "E"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADestructiveDraftIsMarked(t *testing.T) {
	tx := Log{}.Read()
	play(tx, "one", "make ! E", "rm -rf build", "make")
	if e, _ := tx.Entry("E"); len(e.Drafts) != 1 || !e.Drafts[0].Destructive {
		t.Errorf("got %+v", e.Drafts)
	}
}

func TestADraftIsOfferedOnceASessionUntilItKeepsFailing(t *testing.T) {
	tx := Log{}.Read()
	play(tx, "first", "make ! E", "make deps", "make")
	for _, session := range []string{"a", "b", "c"} {
		if !play(tx, session, "make ! E").OfferDraft || play(tx, session, "make deps", "make ! E").OfferDraft {
			t.Errorf("session %s was not offered the draft just once", session)
		}
	}
	if play(tx, "d", "make ! E").OfferDraft {
		t.Error("a draft that failed three times is offered")
	}
}

func TestASessionThatLostItsContextIsToldAgain(t *testing.T) {
	tx := Log{}.Read()
	play(tx, "one", "make ! E", "make deps", "make", "make ! E")
	tx.ForgetOffers(Source{Session: "one"})
	if !play(tx, "one", "make ! E").OfferDraft {
		t.Error("no offer")
	}
}

func TestTheAgentIsAskedOnceAndOnlyAboutACostlyError(t *testing.T) {
	tx := Log{}.Read()
	solve := []string{"make ! E", "make deps", "make"}
	var asked []bool
	for _, session := range []string{"one", "two", "three"} {
		asked = append(asked, play(tx, session, solve...).Ask != nil)
	}
	asked = append(asked, play(tx, "four", "make ! F", "make clean", "make ! F", "make gen", "make").Ask != nil)
	if want := []bool{false, true, false, true}; !slices.Equal(asked, want) {
		t.Errorf("asked %v, want %v", asked, want)
	}
}

func TestOnlyAFixThatWasTriedGetsAnOutcome(t *testing.T) {
	keys := []schema.Key{{1}, {2}, {3}}
	failure := step("npm test ! E")
	failure.Offers = []Offer{{Key: keys[0], Resolution: "`npm ci`"}, {Key: keys[1], Resolution: "`make redis`"}, {Key: keys[2], Resolution: "`make db`"}}
	tx := Log{}.Read()
	tx.Apply(Source{Session: "one"}, failure)
	last := play(tx, "one", "npm ci", "npm test ! E", "npm ci", "npm test ! E", "make redis", "npm test")
	for i, want := range [][]bool{{false}, {true}, nil} {
		var got []bool
		for _, outcome := range tx.Outcomes(keys[i]) {
			got = append(got, outcome.Worked)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", failure.Offers[i].Resolution, got, want)
		}
	}
	if last.Ask != nil {
		t.Error("the agent is asked to record a fix that is known")
	}
}

func TestARelatedLearningIsConfirmedAndNeverBlamed(t *testing.T) {
	failure := step("make ! E")
	failure.Offers = []Offer{{Key: schema.Key{1}, Resolution: "`make clean`", Related: true}, {Key: schema.Key{2}, Resolution: "`make deps`", Related: true}}
	tx := Log{}.Read()
	tx.Apply(Source{Session: "one"}, failure)
	got := play(tx, "one", "make clean", "make ! E", "make deps", "make").Confirmed
	if !slices.Equal(got, []Confirmation{{schema.Key{2}, "E"}}) || len(tx.Outcomes(schema.Key{1})) > 0 {
		t.Errorf("confirmed %v; blamed %v", got, tx.Outcomes(schema.Key{1}))
	}
}

func TestATranscriptCountsOnce(t *testing.T) {
	tx := Log{}.Read()
	steps := []Step{step("make ! E"), step("make deps"), step("make")}
	play(tx, "followed", "make ! E")
	for _, read := range []struct {
		session      string
		steps, isNew int
	}{{"recorded", 2, 2}, {"recorded", 2, 0}, {"recorded", 3, 1}, {"followed", 3, 0}} {
		if got := len(tx.Replay(read.session, steps[:read.steps])); got != read.isNew {
			t.Errorf("%+v: %d steps were new", read, got)
		}
	}
	if e, _ := tx.Entry("E"); e.Count != 2 || e.Sessions != 2 || len(e.Drafts) != 1 || e.Asked {
		t.Errorf("got %+v", e)
	}
}

func TestAFailureIsRecentForHalfAnHourInItsWorktree(t *testing.T) {
	tx := Log{}.Read()
	tx.NoteFailure("main", Failure{ID: "E"}, start, nil)
	for _, c := range []struct {
		worktree string
		after    time.Duration
		want     int
	}{{"main", 29 * time.Minute, 1}, {"main", 31 * time.Minute, 0}, {"main", -time.Minute, 0}, {"other", 0, 0}} {
		if got := len(tx.Recent(c.worktree, start.Add(c.after))); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
