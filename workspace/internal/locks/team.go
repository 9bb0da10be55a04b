package locks

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// A teamLock is the infra lock in the team database. memory.json only shows it.
type teamLock struct {
	access  *access.Handle
	replica *team.Replica
	conn    *db.Conn
	grant   db.Lock
	askedAt time.Time // before the request that last granted or renewed it was sent
}

const lockNeedsDatabase = "the infra lock lives there, so that two machines never both hold it; try again when it is back"

func openTeam(h *access.Handle, need schema.Permission) (*teamLock, error) {
	r, err := team.Open(h, need)
	return &teamLock{access: h, replica: r}, err
}

func (l *teamLock) close() {
	if l.conn != nil {
		l.conn.Close()
	}
}

// ask makes one request, on a new connection if need be.
func (l *teamLock) ask(ctx context.Context, request func(*db.Conn) (db.Lock, error)) (lock db.Lock, err error) {
	if l.conn == nil || l.conn.Closed() {
		if l.conn, err = l.replica.Connect(ctx); err != nil {
			return lock, err
		}
	}
	return request(l.conn)
}

func (l *teamLock) read(ctx context.Context) (db.Lock, error) {
	return l.ask(ctx, func(c *db.Conn) (db.Lock, error) {
		lock, err := c.Lock(ctx)
		if err != nil {
			return lock, err
		}
		return l.replica.TendLock(ctx, c, lock)
	})
}

func (l *teamLock) free(ctx context.Context, token string) (db.Lock, error) {
	return l.ask(ctx, func(c *db.Conn) (db.Lock, error) { return c.Release(ctx, token) })
}

// shown returns a lock to the second, as it is printed.
func shown(lock db.Lock) schema.InfraLock {
	if lock.Locked {
		lock.ExpiresAt = team.RoundUp(lock.ExpiresAt)
	}
	return lock.InfraLock
}

func (l *teamLock) status(ctx context.Context, _ string) (schema.InfraLock, error) {
	local, _, err := l.local()
	if err != nil {
		return local, err
	}
	lock, err := l.read(ctx)
	if err == nil && !lock.Locked && local.Locked {
		return local, nil
	}
	return shown(lock), team.Explain(err, "only the database knows who holds the infra lock; `memkeep status` shows what was last heard")
}

// local returns the lock if it is held on this machine alone, and the last fence that this machine has seen.
func (l *teamLock) local() (lock schema.InfraLock, fence int64, err error) {
	err = l.access.View(access.Anyone, func(tx *store.Tx) error {
		if lock, fence = (schema.InfraLock{}), tx.Notes.Fence; team.HeldAlone(tx) {
			lock = tx.Memory().InfraLock()
		}
		return nil
	})
	return lock, fence, err
}

func (l *teamLock) tryAcquire(ctx context.Context, req Request, anchor func() error) (schema.InfraLock, error) {
	lock, err := l.read(ctx)
	if err != nil {
		return schema.InfraLock{}, team.Explain(err, lockNeedsDatabase)
	}
	if lock.Locked {
		return schema.InfraLock{}, heldError(shown(lock), waitOrBreak)
	}
	local, fence, err := l.local()
	if err != nil {
		return schema.InfraLock{}, err
	}
	if local.Locked {
		return schema.InfraLock{}, heldError(local, waitOrBreak)
	}
	request := db.Lock{
		InfraLock: schema.InfraLock{LockedBy: l.access.Persona, Reason: redact.Secrets(req.Reason), Fence: fence},
		Token:     rand.Text(), Running: anchor != nil, TTL: cmp.Or(req.TTL, DefaultTTL),
	}
	if lock, err = l.request(ctx, request); err != nil {
		return schema.InfraLock{}, team.Explain(err, lockNeedsDatabase)
	}
	if lock.Token != request.Token {
		return schema.InfraLock{}, heldError(shown(lock), waitOrBreak)
	}
	l.grant = lock
	if err = l.showGrant(ctx, anchor); err == nil && anchor != nil && time.Since(l.askedAt) > request.TTL-request.TTL/4 {
		err = access.Fail(nil, "give a longer --ttl", "take the infra lock: it had almost expired before the command could start")
	}
	if err != nil {
		_, _ = l.free(context.WithoutCancel(ctx), lock.Token) // failing that, it expires
		return schema.InfraLock{}, err
	}
	return shown(lock), nil
}

// request asks for the lock. If the answer is lost, it asks again under the same token.
func (l *teamLock) request(ctx context.Context, request db.Lock) (lock db.Lock, err error) {
	l.askedAt = time.Now()
	ctx = context.WithoutCancel(ctx) // a grant must not go unnoticed
	acquire := func(c *db.Conn) (db.Lock, error) { return c.Acquire(ctx, request) }
	if lock, err = l.ask(ctx, acquire); errors.Is(err, db.ErrAway) {
		if lock, err = l.ask(ctx, acquire); err != nil {
			err = fmt.Errorf("%w; if it granted the lock just before, that expires in %s", err, schema.FormatDuration(request.TTL))
		}
	}
	return lock, err
}

func (l *teamLock) showGrant(ctx context.Context, anchor func() error) error {
	_, err := l.access.Update(ctx, access.Anyone, func(tx *store.Tx) error {
		run := ""
		if anchor != nil {
			if err := anchor(); err != nil {
				return err
			}
			run = l.grant.Token
		}
		team.ShowLock(tx, l.grant, run)
		tx.Touch(l.access.Persona)
		return nil
	})
	return err
}

func (l *teamLock) show(ctx context.Context, lock db.Lock) error {
	_, err := l.access.Update(ctx, access.Anyone, func(tx *store.Tx) error {
		if team.ShowLock(tx, lock, "") && !lock.Locked {
			tx.Touch(l.access.Persona)
		}
		return nil
	})
	return err
}

func (l *teamLock) release(ctx context.Context, _ string, force bool) error {
	lock, err := l.read(ctx)
	switch {
	case err != nil, !lock.Locked:
	case !force && lock.Running:
		return heldError(shown(lock), stillRunning)
	case !force && !schema.SamePersona(lock.LockedBy, l.access.Persona):
		return heldError(shown(lock), onlyItsHolder)
	default:
		lock, err = l.free(ctx, lock.Token)
	}
	if err != nil {
		return team.Explain(err, lockNeedsDatabase)
	}
	if local, _, err := l.local(); err == nil && !lock.Locked && local.Locked {
		return localLock{l.access}.release(ctx, Infra, force)
	}
	return l.show(ctx, lock)
}

func (l *teamLock) giveBack(ctx context.Context, _ schema.InfraLock) {
	const patience = 5 * time.Second
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock, err := l.free(asking, l.grant.Token)
	if errors.Is(err, db.ErrAway) && asking.Err() == nil { // the connection may have broken long ago
		lock, err = l.free(asking, l.grant.Token)
	}
	if err != nil {
		l.access.Warnf("%v; the infra lock stays held until it expires, or until this machine reaches the database", err)
	} else if err := l.show(ctx, lock); err != nil {
		l.access.Warnf("%v; the infra lock is free all the same", err)
	}
}

// keep renews the grant until ctx ends. It returns early if the lock was broken, or if a quarter of the TTL is left
// and the database has not confirmed a renewal.
func (l *teamLock) keep(ctx context.Context, _ schema.InfraLock, ttl time.Duration) error {
	var problem error
	for {
		// The wall clock counts the time that a laptop slept, and the other one cannot be set back.
		used := max(time.Since(l.askedAt), time.Since(l.askedAt.Round(0)))
		left := ttl - ttl/4 - used
		if left <= 0 {
			return &lapse{cmp.Or(problem, errors.New("this machine stood still")), ttl - used}
		}
		asking, cancel := context.WithTimeout(ctx, min(left, max(ttl/8, 2*time.Second), 10*time.Second))
		err := l.confirm(asking, used >= ttl/4)
		cancel()
		switch {
		case errors.Is(err, errLost):
			return err
		case err != nil && problem == nil && ctx.Err() == nil:
			l.access.Warnf("renew the infra lock: %v; unless that works within %s, the command is stopped", err, left.Round(time.Second))
		}
		problem = err
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(min(ttl/8, time.Second, ttl-ttl/4-time.Since(l.askedAt))):
		}
	}
}

// confirm checks that the grant stands, and renews it if that is due.
func (l *teamLock) confirm(ctx context.Context, renew bool) error {
	asked := time.Now()
	lock, err := l.ask(ctx, func(c *db.Conn) (db.Lock, error) {
		if renew {
			return c.Renew(ctx, l.grant.Token)
		}
		return c.Lock(ctx)
	})
	switch {
	case err != nil:
		return err
	case lock.Token != l.grant.Token:
		return errLost
	case renew:
		l.askedAt = asked
		_ = l.show(ctx, lock) // the file only shows the lock, and the next renewal tries again
	}
	return nil
}

// A lapse says that the lock could not be renewed, and how long it still holds.
type lapse struct {
	cause error
	left  time.Duration
}

func (e *lapse) Error() string {
	return "the infra lock could not be renewed in time: " + e.cause.Error()
}
