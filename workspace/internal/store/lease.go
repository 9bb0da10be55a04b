package store

import (
	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
)

// A Lease is the infra lock as the lock command granted it.
type Lease struct {
	schema.InfraLock
	// Running is true if the holder is a command, which keeps the file at RunLockPath locked for as long as it lives.
	Running bool `json:"running,omitempty"`
	// Alone is true if no team database knows of the grant.
	Alone bool `json:"alone,omitempty"`
}

// RunLockPath is the file that `lock run` and its command keep locked.
func (s *Store) RunLockPath() string { return s.Local("infra.lock") }

// enforceLease makes memory.json say who holds the infra lock. editedDirectly tells whether a merge has just changed it.
func (tx *Tx) enforceLease(editedDirectly bool) {
	lease := tx.Notes.Lease
	running := lease != nil && lease.Running && filelock.Held(tx.store.RunLockPath())
	switch {
	case running:
		tx.SetLock(lease.InfraLock, "the lock stays with its running command")
		return
	case lease == nil, editedDirectly:
	case lease.Running:
		tx.SetLock(schema.InfraLock{}, "the command that held the infra lock has ended")
	case lease.HeldAt(tx.Now):
		tx.SetLock(lease.InfraLock, "the lock stays with "+lease.LockedBy)
		return
	}
	tx.Notes.Lease = nil
	if lock := tx.Memory().InfraLock(); lock.Locked && !lock.HeldAt(tx.Now) {
		tx.SetLock(schema.InfraLock{}, "the infra lock has expired")
	}
}
