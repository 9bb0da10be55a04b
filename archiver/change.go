package archiver

import "github.com/memkeep/memkeep/schema"

// A Change is one thing that a rule did, and why.
type Change struct {
	ID     string      `json:"id"`
	Action Action      `json:"action"`
	From   schema.Tier `json:"from"`
	To     schema.Tier `json:"to"`
	Reason string      `json:"reason"` // never holds a learning's text

	// Learning is the learning after the change, and Before the text that an edit replaced.
	Learning schema.Learning `json:"-"`
	Before   schema.Learning `json:"-"`
}

// An Action is the kind of a change.
type Action string

// The actions.
const (
	Added        Action = "add"
	Imported     Action = "import"
	Edited       Action = "edit"
	Merged       Action = "merge" // a second copy was folded into the first
	Demoted      Action = "demote"
	Promoted     Action = "promote"
	Pinned       Action = "pin"
	Unpinned     Action = "unpin"
	Marked       Action = "mark"
	Flagged      Action = "flag"
	Unflagged    Action = "unflag"
	Discarded    Action = "discard"
	Superseded   Action = "supersede"
	Forgotten    Action = "forget"
	Restored     Action = "restore"
	Purged       Action = "purge"
	Vanished     Action = "vanish"       // git took it away
	StateSet     Action = "state"        // health, handoff or another top-level field changed
	LockSet      Action = "lock"         // the infra lock changed
	Unauthorized Action = "unauthorized" // a direct edit that its persona had no right to make; it is kept
	Overruled    Action = "overruled"    // a merge did not keep a value that somebody saved
)

// An Edit is one difference between the stored archive and the state.
type Edit struct {
	// Was is the stored learning, or zero if Now is to be appended. Now is zero if Was is to be removed.
	Was schema.Learning `json:"was,omitzero"`
	Now schema.Learning `json:"now,omitzero"`
	// Stray counts from 1 in [Archive.Strays] when Was cannot be found by its id.
	Stray int `json:"stray,omitempty"`
}

// A RuleError is a request that the rules refuse. It says what to do instead.
type RuleError struct{ Reason string }

func (e *RuleError) Error() string { return e.Reason }
