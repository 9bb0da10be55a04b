package locks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A localLock is the infra lock of a workspace with no team. It lives in memory.json and in the store's notes.
type localLock struct{ access *access.Handle }

func (localLock) close() {}

func (w localLock) status(context.Context, string) (lock schema.InfraLock, err error) {
	err = w.access.View(access.Anyone, func(tx *store.Tx) error {
		lock = tx.Memory().InfraLock()
		return nil
	})
	return lock, err
}

func (w localLock) tryAcquire(ctx context.Context, req Request, anchor func() error) (granted schema.InfraLock, err error) {
	_, err = w.access.Update(ctx, schema.MayLock, func(tx *store.Tx) error {
		held := tx.Memory().InfraLock()
		if held.Locked {
			return heldError(held, waitOrBreak)
		}
		if anchor != nil {
			if err := anchor(); err != nil {
				return err
			}
		}
		tx.Notes.Fence++
		granted = schema.InfraLock{
			Locked: true, LockedBy: w.access.Persona, Reason: redact.Secrets(req.Reason), Fence: tx.Notes.Fence,
			AcquiredAt: tx.Now.UTC().Truncate(time.Second), ExpiresAt: expiry(tx.Now, req.TTL),
		}
		tx.Notes.Lease = &store.Lease{InfraLock: granted, Running: anchor != nil, Alone: true}
		tx.SetLock(granted, w.access.Persona+" took the infra lock")
		tx.Touch(w.access.Persona)
		return nil
	})
	if err != nil {
		return schema.InfraLock{}, err
	}
	return granted, nil
}

// expiry rounds up to the second, which is all that memory.json holds.
func expiry(now time.Time, ttl time.Duration) time.Time {
	return now.UTC().Add(cmp.Or(ttl, DefaultTTL)).Add(time.Second - 1).Truncate(time.Second)
}

func (w localLock) release(ctx context.Context, _ string, force bool) error {
	_, err := w.access.Update(ctx, schema.MayLock, func(tx *store.Tx) error {
		held := tx.Memory().InfraLock()
		switch {
		case !held.Locked:
		case force:
			w.free(tx, fmt.Sprintf("%s broke the infra lock of %.60s", w.access.Persona, cmp.Or(held.LockedBy, "an unnamed holder")))
		case tx.Notes.Lease != nil && tx.Notes.Lease.Running:
			return heldError(held, stillRunning)
		case !schema.SamePersona(cmp.Or(held.LockedBy, tx.Records().LockSetBy, w.access.Persona), w.access.Persona):
			return heldError(held, onlyItsHolder)
		default:
			w.free(tx, w.access.Persona+" released the infra lock")
		}
		return nil
	})
	return err
}

func (w localLock) free(tx *store.Tx, reason string) {
	tx.Notes.Lease = nil
	tx.SetLock(schema.InfraLock{}, reason)
	tx.Touch(w.access.Persona)
}

func sameGrant(a, b schema.InfraLock) bool {
	return a.Locked && b.Locked && a.Fence == b.Fence && a.AcquiredAt.Equal(b.AcquiredAt)
}

// renew extends the grant of a running command.
func (w localLock) renew(ctx context.Context, grant schema.InfraLock, ttl time.Duration) error {
	_, err := w.access.Update(ctx, access.Anyone, func(tx *store.Tx) error {
		if !sameGrant(tx.Memory().InfraLock(), grant) {
			return errLost
		}
		grant.ExpiresAt = expiry(tx.Now, ttl)
		tx.Notes.Lease = &store.Lease{InfraLock: grant, Running: true, Alone: true}
		tx.SetLock(grant, "")
		return nil
	})
	return err
}

func (w localLock) giveBack(ctx context.Context, grant schema.InfraLock) {
	_, err := w.access.Update(ctx, access.Anyone, func(tx *store.Tx) error {
		if sameGrant(tx.Memory().InfraLock(), grant) {
			w.free(tx, "the command of "+w.access.Persona+" ended and released the infra lock")
		}
		return nil
	})
	if err != nil {
		w.access.Warnf("%v; the infra lock is free all the same", err)
	}
}

func (w localLock) keep(ctx context.Context, grant schema.InfraLock, ttl time.Duration) error {
	tick := time.NewTicker(min(ttl/3, time.Second))
	defer tick.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		if time.Since(renewed) < ttl/3 && w.stillHolds(grant) {
			continue
		}
		renewed = time.Now()
		if err := w.renew(ctx, grant, ttl); errors.Is(err, errLost) {
			return err
		} else if err != nil && ctx.Err() == nil {
			w.access.Warnf("renew the infra lock: %v; it still holds while the command runs", err)
		}
	}
}

// stillHolds looks without the workspace's lock, and errs on the side of yes.
func (w localLock) stillHolds(grant schema.InfraLock) bool {
	holds := true
	if env, err := w.access.Env(access.Anyone); err == nil {
		_ = w.access.Store.View(env, func(tx *store.Tx) error {
			holds = sameGrant(tx.Memory().InfraLock(), grant)
			return nil
		})
	}
	return holds
}
