package team

import (
	"context"
	"os"
	"time"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// tolerance is how far two clocks may differ and count as one.
const tolerance = 2 * time.Second

// showLock makes memory.json show the team's lock, and reports whether that took a change. The times are moved to this
// machine's clock, by which the file's lock runs out.
func showLock(tx *store.Tx, lock db.Lock) bool {
	notes, have, want := &tx.Notes.Team, tx.Memory().InfraLock(), lock.InfraLock
	if late := notes.LockAt.Sub(lock.ReadAt); late > 0 && late < time.Minute { // a later reading is shown already
		return false
	}
	if !want.Locked {
		if !have.Locked || HeldAlone(tx) {
			return false
		}
		tx.Notes.Lease, notes.LockAt = nil, lock.ReadAt.UTC()
		tx.SetLock(want, "the team's infra lock is free")
		return true
	}
	skew := tx.Now.Add(-time.Since(lock.Seen)).Sub(lock.ReadAt)
	if skew.Abs() < tolerance {
		skew = 0
	}
	want.AcquiredAt, want.ExpiresAt = want.AcquiredAt.Add(skew).Truncate(time.Second), RoundUp(want.ExpiresAt.Add(skew))
	reason := want.LockedBy + " took the team's infra lock"
	if have.Locked && have.Fence == want.Fence && have.LockedBy == want.LockedBy {
		if reason = ""; tx.Notes.Lease != nil && have.ExpiresAt.Sub(want.ExpiresAt).Abs() < tolerance && want.ExpiresAt.Sub(tx.Now) > 2*tolerance || have.Equal(want) {
			return false
		}
	}
	tx.Notes.Lease, tx.Notes.Fence = &store.Lease{InfraLock: want, Running: lock.Running && lock.Token == notes.Run}, max(tx.Notes.Fence, want.Fence)
	notes.LockAt = lock.ReadAt.UTC()
	tx.SetLock(want, reason)
	return true
}

// ShowLock makes memory.json show the team's lock as it was read. A run names the grant that a command here holds.
func ShowLock(tx *store.Tx, lock db.Lock, run string) bool {
	if run != "" {
		tx.Notes.Team.Run, tx.Notes.Lease = run, nil
		tx.SetLock(schema.InfraLock{}, "") // an exchange may have shown this grant already, as another machine's
		tx.Notes.Team.LockAt = time.Time{}
	}
	return showLock(tx, lock)
}

// RoundUp rounds to the second, which is all that memory.json holds.
func RoundUp(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }

// HeldAlone reports whether the lock is held in a way that only this machine knows of: set in memory.json by hand, or
// granted to a process that had no database configured.
func HeldAlone(tx *store.Tx) bool {
	lock, lease := tx.Memory().InfraLock(), tx.Notes.Lease
	return lock.Locked && (lock.Fence == 0 || lease != nil && lease.Alone)
}

// TendLock stands in for a `lock run` on this machine that was killed: it renews the lock while the command lives, and
// frees it once the command has ended. It returns the lock as it is then.
func (r *Replica) TendLock(ctx context.Context, conn *db.Conn, lock db.Lock) (db.Lock, error) {
	if !lock.Running || r.Store.TeamNotes().Run != lock.Token {
		return lock, nil
	}
	switch _, err := os.Stat(r.Store.RunLockPath()); {
	case err != nil: // it cannot be told, so the lock is left to expire
	case !filelock.Held(r.Store.RunLockPath()):
		return conn.Release(ctx, lock.Token)
	case lock.ExpiresAt.Sub(lock.ReadAt) < lock.TTL/2:
		return conn.Renew(ctx, lock.Token)
	}
	return lock, nil
}
