package store

import (
	"fmt"
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// The infra lock in memory.json is one of two things. With no fence, it was set by hand, and is merged like any field.
// With a fence, it only shows a grant that is kept elsewhere. That one is no part of the state: it is taken out of each
// version before the merge, and laid over the result. So showing it changes no revision, and no save can change it.

// A Grant is the infra lock as a command gave it.
type Grant struct {
	schema.InfraLock // zero while it is free
	// Here is true if this memory.json is to show it. Readers see it in any case.
	Here bool
	// Team is true if the team's database gave it, and FromLease if it is this ledger's [Lease].
	Team, FromLease bool
	Covered         Covered
}

// Covered is what the grant with a fence hides in memory.json. It is needed only if the ledger is lost meanwhile.
type Covered struct {
	Fence int64 `json:"fence"`
	// Handoff is context_handoff with no member but the lock.
	Handoff schema.Value `json:"handoff,omitempty"`
}

// A Lease is the infra lock as an earlier release granted it. It is honoured until it ends.
type Lease struct {
	schema.InfraLock
	Running bool `json:"running,omitempty"` // its holder is a command
	Alone   bool `json:"alone,omitempty"`   // no team database knows of it
}

// A ShownLock is the grant that the last commit had to show.
type ShownLock struct {
	schema.InfraLock
	Team bool `json:"team,omitempty"`
	// Before is the file as git had put it there, while the file differs from that only by the grant.
	Before []byte `json:"before,omitempty"`
}

// lockPass is what a pass knows of the granted lock.
type lockPass struct {
	grant     Grant
	inFile    bool            // the live file shows the grant
	laidOver  bool            // the state shows the grant
	covered   schema.Value    // context_handoff before that
	overruled map[digest]bool // the versions that contradict the grant
}

const (
	handoffName = "context_handoff"
	lockMember  = "infra_lock"
)

func showsGrant(m schema.Memory) bool { return m.InfraLock().Fence != 0 }

// separateLock takes a shown lock out of the last good state and out of each version.
func (tx *Tx) separateLock(versions []version) {
	if tx.env.Grant != nil {
		tx.lock.grant = tx.env.Grant(tx.Notes.Lease)
		if !tx.lock.grant.FromLease {
			tx.Notes.Lease = nil
		}
	}
	grant := tx.lock.grant
	tx.lock.inFile = grant.Locked && tx.live.err == nil && tx.live.memory.InfraLock().Fence == grant.Fence
	if showsGrant(tx.current) {
		tx.current = tx.lastUnshown()
	}
	tx.lock.overruled = map[digest]bool{}
	for i, v := range versions {
		tx.lock.overruled[v.digest] = !v.partial && !tx.isLate(v) && tx.contradicts(v.memory.InfraLock())
		versions[i].memory = tx.unshown(v.memory)
	}
}

// lastUnshown returns the last good state, which the ledger keeps without the grant unless an earlier release wrote it.
func (tx *Tx) lastUnshown() schema.Memory {
	last, err := schema.ParseMemory(tx.ledger.Memory)
	if err != nil || showsGrant(last) {
		return tx.current.WithInfraLock(schema.InfraLock{})
	}
	return last
}

// unshown returns a version that says nothing new of the lock, if it shows a grant or tries to replace one.
func (tx *Tx) unshown(m schema.Memory) schema.Memory {
	lock := m.InfraLock()
	grant := tx.lock.grant
	replacesGrant := lock.Locked && grant.Locked && grant.Here
	switch {
	case lock.Fence == 0 && !replacesGrant:
		return m
	case tx.ledger.exists():
		return withLockOf(m, tx.current.Fields.Get(handoffName))
	case lock.Fence != 0 && lock.Fence == grant.Covered.Fence:
		return withLockOf(m, grant.Covered.Handoff)
	}
	return m.WithInfraLock(schema.InfraLock{})
}

// contradicts reports whether a saved lock says something else than the grant that the file was showing.
func (tx *Tx) contradicts(saved schema.InfraLock) bool {
	shown := tx.Notes.Lock
	if !shown.Locked || shown.Fence != tx.grantToShow().Fence {
		return false
	}
	return !saved.Locked || saved.LockedBy != shown.LockedBy
}

// withLockOf gives a memory the lock of another context_handoff, exactly as that has it, or none.
func withLockOf(m schema.Memory, other schema.Value) schema.Memory {
	handoff := withMember(m.Fields.Get(handoffName), lockMember, other.Get(lockMember))
	if handoff == "{}" && !other.IsObject() {
		handoff = other
	}
	m.Fields = withMember(m.Fields, handoffName, handoff)
	return m
}

// withMember is [schema.Value.With], but the member keeps the spelling that the file has.
func withMember(object schema.Value, name string, value schema.Value) schema.Value {
	for _, m := range object.Members() {
		if schema.Object(m).Get(name) != "" {
			return object.With(m.Name, value)
		}
	}
	return object.With(name, value)
}

// layLockOver makes the merged state show the grant. merged are the versions that writers saved.
func (tx *Tx) layLockOver(merged []version) {
	grant := tx.lock.grant
	byHand := tx.Memory().InfraLock()
	if byHand.Locked && !byHand.HeldAt(tx.Now) {
		tx.SetLock(schema.InfraLock{}, "the infra lock has expired")
		byHand = schema.InfraLock{}
	}
	if slices.ContainsFunc(merged, func(v version) bool { return tx.lock.overruled[v.digest] }) {
		tx.noteOutside(archiver.Overruled,
			fmt.Sprintf("a save did not change the infra lock: %.60s holds it, and only `memkeep lock release` or its expiry frees it", grant.LockedBy))
	}
	tx.noteGrant()
	tx.lock.covered = tx.Memory().Fields.Get(handoffName)
	tx.lock.laidOver = grant.Locked && (grant.Here || !byHand.Locked)
	if tx.lock.laidOver {
		tx.SetLock(grant.InfraLock, "")
	}
}

// noteGrant records what has happened to the grant where no command here recorded it.
func (tx *Tx) noteGrant() {
	last := tx.Notes.Lock
	grant := tx.lock.grant
	switch {
	case grant.Fence == last.Fence:
	case grant.Team:
		tx.NoteLock(fmt.Sprintf("%.60s took the team's infra lock", grant.LockedBy))
	case last.Team:
		tx.NoteLock("the team's infra lock is free")
	case last.Locked && !last.HeldAt(tx.Now):
		tx.NoteLock("the infra lock has expired")
	}
}

// NoteLock records an event about a lock in the history, unless it is empty.
func (tx *Tx) NoteLock(event string) {
	if event != "" {
		tx.noteOutside(archiver.LockSet, event)
	}
}

// noteOutside records an event that changes nothing in the state.
func (tx *Tx) noteOutside(action archiver.Action, reason string) {
	tx.displaced = append(tx.displaced, archiver.Change{Action: action, Reason: reason})
}

// LockSetByHand returns the infra lock if a direct edit holds it, and no grant hides that.
func (tx *Tx) LockSetByHand() schema.InfraLock {
	if lock := tx.Memory().InfraLock(); lock.Locked && !tx.lock.laidOver {
		return lock
	}
	return schema.InfraLock{}
}

// CoveredByLock returns what a grant would hide, for [Covered].
func (tx *Tx) CoveredByLock() schema.Value {
	if !tx.lock.covered.IsObject() {
		return tx.lock.covered
	}
	return schema.Object(schema.Member{Name: lockMember, Value: tx.lock.covered.Get(lockMember)})
}

// LockIsNew reports whether the grant to show has begun, changed or ended since the last commit.
func (tx *Tx) LockIsNew() bool { return !tx.Notes.Lock.Equal(tx.grantToShow()) }

// ShowsGrant reports whether memory.json is to show a grant, which may end with no change to any file here.
func (tx *Tx) ShowsGrant() bool { return tx.grantToShow().Locked }

func (tx *Tx) grantToShow() schema.InfraLock {
	if tx.lock.grant.Here {
		return tx.lock.grant.InfraLock
	}
	return schema.InfraLock{}
}

// unshownMemory returns the state without the grant that was laid over it.
func (tx *Tx) unshownMemory() schema.Memory {
	if !tx.lock.laidOver {
		return tx.Memory()
	}
	return withLockOf(tx.Memory(), tx.lock.covered)
}

// showLock returns the bytes for memory.json, given the state m and the bytes that it would have had, and notes in the
// next ledger how to take the grant out again.
func (tx *Tx) showLock(next *ledger, m schema.Memory, text string) string {
	untouched := next.FromGit && tx.gitText == "" && tx.live.digest == tx.ledger.Digest
	switch before := tx.ledger.Lock.Before; {
	case untouched && before != nil:
		text = string(before)
	case next.FromGit && tx.lock.inFile: // the grant was committed
		text = next.Memory
	}
	grant := tx.grantToShow()
	next.Lock = ShownLock{InfraLock: grant, Team: grant.Locked && tx.lock.grant.Team}
	takenOut := next.FromGit && !tx.lock.inFile && !tx.LockIsNew()
	leftToGit := takenOut && tx.env.Passive // git may be about to check out another file
	if !grant.Locked || leftToGit {
		return text
	}
	if next.FromGit {
		next.Lock.Before = []byte(text)
	}
	return m.WithInfraLock(grant).String()
}

// Notes returns the notes of the last commit, at far less cost than a view. They are empty if they cannot be read.
func (s *Store) Notes() Notes {
	l, _ := s.loadLedger()
	return l.Notes
}
