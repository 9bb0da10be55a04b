package store

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
)

// noteEvents keeps the latest of the events that status shows.
func (n *Notes) noteEvents(events []Event) {
	const kept = 10
	for _, e := range events {
		switch e.Action {
		case archiver.Unauthorized:
			n.Unauthorized = newest(append(slices.Clone(n.Unauthorized), e), kept)
		case archiver.Overruled:
			others := slices.DeleteFunc(slices.Clone(n.Overruled), func(old Event) bool { return old.Reason == e.Reason })
			n.Overruled = newest(append(others, e), kept)
		}
	}
}

// Recent returns the latest events of the action Unauthorized or Overruled that are younger than age, oldest first:
// those on record, and those in a save that no commit has merged yet.
func (tx *Tx) Recent(action archiver.Action, age time.Duration) []Event {
	notes := tx.Notes
	notes.noteEvents(tx.events(tx.Changes(), tx.Memory()))
	events := []Event{}
	for _, e := range slices.Concat(notes.Unauthorized, notes.Overruled) {
		if e.Action == action && tx.Now.Sub(e.Time) < age {
			events = append(events, e)
		}
	}
	return events
}

// JustOverruled returns what another process overruled when it merged the last save, if that was moments ago.
func (tx *Tx) JustOverruled() []Event {
	const moments = 30 * time.Second
	if tx.merges > 0 {
		return nil
	}
	return slices.DeleteFunc(tx.Recent(archiver.Overruled, moments), func(e Event) bool { return e.Revision != tx.current.Revision })
}
