package errorlog

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/schema"
)

const (
	// RecentFor is how long after a failure a new learning may be about it.
	RecentFor = 30 * time.Minute
	maxRecent = 8
	// maxPending is how many outcomes of one learning are kept.
	maxPending = 100
)

var (
	recents  = table[[]Recent]{name: "recent", rowsPerFile: 4}
	outcomes = table[[]schema.Outcome]{name: "outcomes", rowsPerFile: 8}
)

// A Failure is the cause of one failed command, or of one log.
type Failure struct {
	// ID is the same for all variants of the error.
	ID      string `json:"id"`
	Message string `json:"message"`
	// Context is the command and a little of the output around the message.
	Context string `json:"context,omitempty"`
}

// A Recent is one of a worktree's latest failures.
type Recent struct {
	Failure
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// Related lists the learnings that were shown for it as related ones.
	Related []schema.Key `json:"related,omitempty"`
	// Solved is true if it has a known fix.
	Solved bool `json:"solved,omitempty"`
}

// Recent returns the failures of a worktree in the half hour before a time, the latest first.
func (tx *Tx) Recent(worktree string, at time.Time) []Recent {
	const clockSlack = time.Second // a file's time is coarser than the clock
	all, _ := recents.get(tx, keyOf(worktree))
	return slices.DeleteFunc(all, func(r Recent) bool { return r.First.After(at.Add(clockSlack)) || at.Sub(r.Last) > RecentFor })
}

// noteRecent puts a failure first among its worktree's, and reports whether it was among them already.
func (tx *Tx) noteRecent(worktree string, f Failure, at time.Time, offers []Offer) (again bool) {
	latest := Recent{Failure: f, First: at, Last: at}
	for _, offer := range offers {
		if offer.Related {
			latest.Related = append(latest.Related, offer.Key)
		} else {
			latest.Solved = true
		}
	}
	all := []Recent{latest}
	for _, r := range tx.Recent(worktree, at) {
		if r.ID != f.ID {
			all = append(all, r)
			continue
		}
		again, all[0].First = true, r.First
		if latest.Related == nil {
			all[0].Related = r.Related
		}
	}
	recents.put(tx, keyOf(worktree), all[:min(len(all), maxRecent)], at)
	return again
}

// NoteFailure records the cause of a log that no known command or session produced.
func (tx *Tx) NoteFailure(worktree string, f Failure, at time.Time, offers []Offer) {
	if e, _ := tx.Entry(f.ID); e.Dismissed {
		return
	}
	again := tx.noteRecent(worktree, f, at, offers)
	e := withFix(tx.count(f, at, !again), offers)
	tx.putEntry(e)
	if len(offers) > 0 || len(e.BestDrafts()) > 0 {
		tx.tally(at, Day{Offered: 1})
	}
}

func withFix(e Entry, offers []Offer) Entry {
	if len(offers) > 0 && !offers[0].Related && !e.Dismissed {
		e.Fix = offers[0].Key
	}
	return e
}

func outcomeKey(learning schema.Key) string {
	text, _ := learning.MarshalText() // it never fails
	return string(text)
}

// Outcomes returns what was observed of the learning with this content. The learning may hold some of it already.
func (tx *Tx) Outcomes(learning schema.Key) []schema.Outcome {
	observed, _ := outcomes.get(tx, outcomeKey(learning))
	return observed
}

// Tried returns the content of each learning that has outcomes in the log.
func (tx *Tx) Tried() []schema.Key {
	var keys []schema.Key
	for text := range outcomes.all(tx) {
		var key schema.Key
		if key.UnmarshalText([]byte(text)) == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (tx *Tx) addOutcome(learning schema.Key, outcome schema.Outcome) {
	observed := append(tx.Outcomes(learning), outcome)
	outcomes.put(tx, outcomeKey(learning), observed[max(0, len(observed)-maxPending):], outcome.At)
}
