package line

import (
	"strings"
	"sync"

	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// Specificity is how much a line of failure says about it.
type Specificity uint8

// The degrees of specificity.
const (
	// Summary fits any failure of its tool: "Build failed with an exception", "3 errors", "exit code 1".
	Summary Specificity = iota
	// Vague says what failed and not why, or tells of the result of another failure: "Failed to start the web server".
	Vague
	// Specific gives a reason.
	Specific
)

// routineWords are those in which any tool speaks of its own work. A message with no others says nothing of a cause.
var routineWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those there it its some one two more all any other and or but so as at by due during for from in
		of on to with while when after before is are was were be been has have had did do does could can will now please what
		build builds built building compile compiled compiling compilation compiler linker link make run runs running ran execute executing
		executed execution command commands process processing subprocess sub-process script scripts job jobs task tasks step steps stage
		phase target targets goal recipe rule action module project package test tests testing suite suites file files case cases example
		examples spec specs check checks hook pipeline operation service unit main control active result results state summary status code
		time total elapsed finished finish complete completed done ended generated occurred encountered returned return found detected
		reported see log logs above below previous earlier following details output information report try went wrong
		abort aborted aborting terminated terminating stop stopped stopping interrupted continue giving gave up attempts retries
		problem problems offenses fatal exit-code non-zero nonzero unexpected unknown cannot unable couldn't your lifecycle elifecycle
		unsuccessful skipped ignored changed rescued unreachable assertions duration message`) {
		words[word] = true
	}
	return words
})

// followOnPhrases tell of what happens to one part when another has failed.
var followOnPhrases = []string{
	"cancelled", "canceled", "roken pipe", "unexpectedly closed", "transaction is aborted", "BackOff", "Back-off", "ErrImagePull",
	"skipped due to", "not recoverable",
}

// Specificity judges the line's words. It takes longer than parsing the line, so it is left until it is needed.
func (l *Line) Specificity() Specificity {
	message := l.Words()
	if l.Shape == Test || l.Shape == Banner {
		return Summary // whatever the test's name says
	}
	c := readClauses(message)
	if l.Verdict == Failed && !c.explained && !c.lacks {
		return Summary
	}
	switch {
	case c.counted && !c.explained, c.ownWords == 0 && !c.reason, c.ownWords == 1 && !c.reason && StartsWithAny(message, "Failed: ", "FAILED: "):
		return Summary
	case ContainsAny(message, followOnPhrases...):
		return Vague
	case c.explained, c.reason, !c.failed:
		return Specific
	case c.ownWords == 1:
		return Summary
	}
	return Vague
}

// clauses is what a message holds besides the names that it quotes.
type clauses struct {
	ownWords  int  // words that are neither routine nor of failure
	failed    bool // it has a word such as "failed", or an exit code
	counted   bool // that word is counted
	explained bool // a clause of its own follows the last such word
	reason    bool // it has a word or a code that names a kind of failure
	lacks     bool // it says that something is not there
}

func readClauses(s string) (c clauses) {
	tokens := mask.New().Split(s)
	c.reason = mask.HasPhrase(s, tokens) && !strings.Contains(s, "went wrong")
	outcomeEnd, nameEnd := -1, 0
	for i, t := range tokens {
		w := word{s, tokens, i}
		if int(t.Start) >= nameEnd {
			nameEnd = endOfName(s, int(t.Start))
		}
		switch {
		case int(t.Start) < nameEnd, w.is(mask.Variable):
		case w.is(mask.Fail), w.is(mask.Code) && w.isExitCode():
			c.failed, c.explained = true, false
			c.counted = c.counted || w.is(mask.Fail) && w.isCounted()
			outcomeEnd = int(t.End)
		case w.is(mask.Lacking) && w.isNegated():
			c.reason, c.lacks = true, true
		case w.isRoutine():
		default:
			c.ownWords++
			c.reason = c.reason || w.namesKindOfFailure()
			c.explained = c.explained || outcomeEnd >= 0 && ContainsAny(s[outcomeEnd:t.Start], ": ", " - ")
		}
	}
	return c
}

func (w word) isRoutine() bool {
	return w.is(mask.Exit|mask.Pass|mask.Warn|mask.Negation) || routineWords()[strings.ToLower(w.text())]
}

// namesKindOfFailure leaves out the type of an exception that only wraps a failure, as in "BuildError: failed to build".
func (w word) namesKindOfFailure() bool {
	if w.is(mask.Code) {
		text := w.text()
		mayBeExitCode := isNumber(text) && (len(text) < 3 || text < "300")
		return !mayBeExitCode || len(text) > 3
	}
	if !w.is(mask.Exception) {
		return w.is(mask.Trouble | mask.Fatal)
	}
	return !ContainsAny(w.after(), "ailed", "error has occurred", "unsuccessful")
}

// endOfName returns the end of the quotes or brackets that open just before start, or start if there are none.
// Quotes after a colon hold a message and not a name.
func endOfName(s string, start int) int {
	open := strings.LastIndexFunc(s[:start], func(r rune) bool { return !strings.ContainsRune(":./-", r) })
	if open < 1 || s[open-1] != ' ' {
		return start
	}
	kind := strings.IndexByte("\"'`[", s[open])
	if kind < 0 || strings.HasPrefix(s[open:], "[FAIL") {
		return start
	}
	if s[open] != '[' && strings.HasSuffix(s[:open], ": ") {
		return start
	}
	return start + strings.IndexAny(s[start:], []string{`"`, "'", "`'", "]"}[kind]) + 1
}
