package store

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// TeamNotes is what the exchange with a team must have committed together with the two files.
type TeamNotes struct {
	Joined bool `json:"joined,omitempty"`
	// Found is the state as it was on joining, or as git put it there, until an exchange has dealt with it. Only what
	// differs from it was changed on purpose.
	Found schema.Value `json:"found,omitempty"`
	// Received names the last changes that were taken in.
	Received string `json:"received,omitempty"`
	// Changes counts the commits that changed something, and ChangedAt is the time of the first after an exchange.
	Changes   int64     `json:"changes,omitempty"`
	ChangedAt time.Time `json:"changed_at,omitzero"`
	// StateAt is when this machine last changed the state.
	StateAt time.Time `json:"state_at,omitzero"`
	// Run names the grant of the infra lock that a command on this machine holds.
	Run string `json:"run,omitempty"`
	// LockAt is when, by the database's clock, the infra lock was as memory.json shows it.
	LockAt time.Time `json:"lock_at,omitzero"`
}

func (tx *Tx) noteJoining() {
	if tx.env.Team && !tx.Notes.Team.Joined {
		tx.Notes.Team = TeamNotes{Joined: true, Found: tx.current.Fields}
	}
}

// noteCheckout passes over an edit of the current revision, which git has only because it was staged at once.
func (tx *Tx) noteCheckout(before, after schema.Memory) {
	if tx.Notes.Team.Joined && after.Revision != before.Revision {
		tx.Notes.Team.Found = after.Fields
	}
}

func (tx *Tx) noteChange(c *commit) {
	team := &c.ledger.Team
	if !team.Joined || len(c.changes) <= len(tx.displaced) {
		return
	}
	if team.Received == tx.ledger.Team.Received && setsState(c.changes) || setsState(tx.Changes()[:tx.merges]) {
		team.StateAt = tx.Now.UTC()
	}
	team.Changes++
	if !team.ChangedAt.After(tx.env.SyncedAt) {
		team.ChangedAt = tx.Now.UTC()
	}
}

func setsState(changes []archiver.Change) bool {
	return slices.ContainsFunc(changes, func(c archiver.Change) bool { return c.Action == archiver.StateSet })
}

// StateChangedAt returns when this machine last changed the state, counting a direct edit that this pass has merged.
func (tx *Tx) StateChangedAt() time.Time {
	if setsState(tx.Changes()[:tx.merges]) {
		return tx.Now
	}
	return tx.Notes.Team.StateAt
}

// TeamNotes returns the notes of the last commit, at far less cost than a view. They are empty if they cannot be read.
func (s *Store) TeamNotes() TeamNotes {
	l, _ := s.loadLedger()
	return l.Team
}

// Hits returns the times of each learning's latest hits, oldest first.
func (s *Store) Hits() map[string][]time.Time {
	hits, _ := s.hits() // a later format gives none here, and fails each pass that needs the hits
	return hits
}

// HitsStamp differs after a hit was recorded.
func (s *Store) HitsStamp() disk.Stamp { return disk.StampAt(s.Local(usageName)) }
