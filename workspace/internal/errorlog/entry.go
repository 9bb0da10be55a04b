package errorlog

import (
	"cmp"
	"slices"
	"time"

	"github.com/memkeep/memkeep/schema"
)

const (
	day = 24 * time.Hour
	// maxRecurring is how many of the errors with most sessions are listed apart, for the start of a session.
	maxRecurring = 32
	recurringKey = "all"
)

var (
	entries   = table[Entry]{name: "causes", rowsPerFile: 8}
	recurring = table[[]recurrence]{name: "recurring", rowsPerFile: 1}
)

// An Entry is one error, however often it was met.
type Entry struct {
	ID      string `json:"id"`
	Message string `json:"message,omitempty"`
	// Count is how often it was met, and Sessions by how many sessions.
	Count    int       `json:"count,omitempty"`
	Sessions int       `json:"sessions,omitempty"`
	LastSeen time.Time `json:"last_seen"`
	// Days says on which of the latest days it was met.
	Days []Day `json:"days,omitempty"`
	// Drafts is what has cleared it, the best first.
	Drafts []Draft `json:"drafts,omitempty"`
	// Fix is the learning that was last offered for it as a known fix, or accepted for it.
	Fix schema.Key `json:"fix,omitzero"`
	// Asked is true once an agent was asked to record its fix.
	Asked bool `json:"asked,omitempty"`
	// Dismissed is true if the user wants to hear no more of it. Then the entry holds no text.
	Dismissed bool `json:"dismissed,omitempty"`
}

// rank keeps an entry the longer, the more it would cost to lose.
func (e Entry) rank() time.Time {
	worth := time.Duration(min(e.Sessions, 10)) * 7 * day
	if len(e.Drafts) > 0 {
		worth += 90 * day
	}
	if e.Dismissed || e.Asked {
		worth += 365 * day
	}
	return e.LastSeen.Add(worth)
}

// Entry returns the error with the id, also a dismissed one.
func (tx *Tx) Entry(id string) (Entry, bool) { return entries.get(tx, id) }

// Entries returns every error that is not dismissed, that of most sessions first.
func (tx *Tx) Entries() []Entry {
	var all []Entry
	for _, e := range entries.all(tx) {
		if !e.Dismissed {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, mostSessionsFirst)
	return all
}

func mostSessionsFirst(a, b Entry) int {
	return cmp.Or(b.Sessions-a.Sessions, b.Count-a.Count, b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.ID, b.ID))
}

// A recurrence is an error that more than one session has met.
type recurrence struct {
	ID   string    `json:"id"`
	Rank time.Time `json:"rank"`
}

// Recurring returns the errors that several sessions have met since a time, that of most sessions first. It reads a
// few files, however many errors there are.
func (tx *Tx) Recurring(since time.Time) []Entry {
	listed, _ := recurring.get(tx, recurringKey)
	var found []Entry
	for _, r := range listed {
		if e, ok := tx.Entry(r.ID); ok && e.Sessions > 1 && e.LastSeen.After(since) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, mostSessionsFirst)
	return found
}

func (tx *Tx) putEntry(e Entry) {
	entries.put(tx, e.ID, e, e.rank())
	hasAnswer := len(e.Drafts) > 0 || e.Fix != schema.Key{}
	if e.Sessions < 2 || !hasAnswer {
		return
	}
	listed, _ := recurring.get(tx, recurringKey)
	listed = slices.DeleteFunc(listed, func(r recurrence) bool { return r.ID == e.ID })
	listed = append(listed, recurrence{e.ID, e.LastSeen.Truncate(day).Add(time.Duration(min(e.Sessions, 10)) * 3 * day)})
	slices.SortFunc(listed, func(a, b recurrence) int { return cmp.Or(b.Rank.Compare(a.Rank), cmp.Compare(a.ID, b.ID)) })
	recurring.put(tx, recurringKey, listed[:min(len(listed), maxRecurring)], e.LastSeen)
}

// count notes one more meeting with an error, and returns its entry.
func (tx *Tx) count(f Failure, at time.Time, newSession bool) Entry {
	e, _ := tx.Entry(f.ID)
	e.ID = f.ID
	isLatest := !at.Before(e.LastSeen)
	if isLatest {
		e.LastSeen = at
	}
	if e.Dismissed {
		return e
	}
	if isLatest {
		e.Message = f.Message
	}
	e.Count++
	e.Days = withCounts(e.Days, at, Day{Met: 1})
	tx.tally(at, Day{Met: 1})
	if newSession || e.Sessions == 0 {
		e.Sessions++
	}
	return e
}

// SetFix notes that a learning answers an error.
func (tx *Tx) SetFix(id string, fix schema.Key) {
	if e, ok := tx.Entry(id); ok && !e.Dismissed {
		e.Fix = fix
		tx.putEntry(e)
	}
}
