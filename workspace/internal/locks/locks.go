// Package locks grants the locks by which agents take turns, on this machine or in the team's database, and runs a
// command under one. It reaches memory.json only through the store.
package locks

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// Infra is the name of the lock that memory.json shows.
const Infra = "infra"

// DefaultTTL is how long a lock lasts unless its holder says otherwise.
const DefaultTTL = 30 * time.Minute

// A Request asks for a lock.
type Request struct {
	Name, Reason string
	TTL, Wait    time.Duration
}

// Describe says in a few words who holds a lock, with secrets redacted.
func Describe(lock schema.InfraLock) string {
	if !lock.Locked {
		return "free"
	}
	text := "held"
	if lock.LockedBy != "" {
		text += " by " + redact.Secrets(lock.LockedBy)
	}
	if lock.Reason != "" {
		text += fmt.Sprintf(" for %q", redact.Secrets(lock.Reason))
	}
	if lock.ExpiresAt.IsZero() {
		return text + " with no expiry"
	}
	return text + " until " + lock.ExpiresAt.UTC().Format(time.RFC3339)
}

// Status returns a lock as it is now.
func Status(ctx context.Context, h *access.Handle, name string) (schema.InfraLock, error) {
	l, err := open(h, access.Anyone)
	if err != nil {
		return schema.InfraLock{}, err
	}
	defer l.close()
	return l.status(ctx, name)
}

// Acquire takes a lock, and waits for another holder as long as the request allows.
func Acquire(ctx context.Context, h *access.Handle, req Request) (schema.InfraLock, error) {
	l, err := open(h, schema.MayLock)
	if err != nil {
		return schema.InfraLock{}, err
	}
	defer l.close()
	return acquire(ctx, l, req, nil)
}

// Release frees a lock. With force it breaks one that another holds.
func Release(ctx context.Context, h *access.Handle, name string, force bool) error {
	l, err := open(h, schema.MayLock)
	if err != nil {
		return err
	}
	defer l.close()
	return l.release(ctx, name, force)
}

// A backend is the place where locks live, for the length of one operation.
type backend interface {
	status(ctx context.Context, name string) (schema.InfraLock, error)
	// tryAcquire fails with errHeld if the lock is taken. For a running command, it calls anchor under the workspace's
	// lock, before memory.json shows the grant.
	tryAcquire(ctx context.Context, req Request, anchor func() error) (schema.InfraLock, error)
	release(ctx context.Context, name string, force bool) error
	// keep renews a grant until ctx ends, and returns early if the lock is lost.
	keep(ctx context.Context, grant schema.InfraLock, ttl time.Duration) error
	// giveBack frees the lock if it is still this grant's, and warns if it cannot.
	giveBack(ctx context.Context, grant schema.InfraLock)
	close()
}

func open(h *access.Handle, need schema.Permission) (backend, error) {
	if team.Configured(h) {
		return openTeam(h, need)
	}
	if need == schema.MayLock && h.Store.TeamNotes().Joined {
		h.Warnf("this workspace has been part of a team, but %s is not set: the infra lock holds on this machine alone", db.URLVariable)
	}
	return localLock{h}, nil
}

// The hints for a lock that is held.
const (
	waitOrBreak   = "wait for it with --wait 10m; `memkeep lock release --force` breaks it"
	stillRunning  = "its command is still running and frees it at the end; --force breaks it and stops the command"
	onlyItsHolder = "only its holder releases it; --force breaks it"
)

// errLost means that somebody broke the lock.
var errLost = errors.New("the infra lock was broken")

func heldError(lock schema.InfraLock, hint string) error {
	return access.Fail(access.ErrLocked, hint, "%w %s", errHeld, Describe(lock))
}

// errHeld tells acquire's loop that waiting may help.
var errHeld = errors.New("the infra lock is")

// acquire waits for the lock.
func acquire(ctx context.Context, l backend, req Request, anchor func() error) (schema.InfraLock, error) {
	const longestReason = 1024
	if req.TTL < 0 || req.TTL > 0 && req.TTL < time.Second || req.Wait < 0 || len(req.Reason) > longestReason {
		return schema.InfraLock{}, access.Fail(access.ErrBadRequest, "", "take the infra lock: the TTL is a second or more, and the reason %d bytes or less", longestReason)
	}
	deadline := time.Now().Add(req.Wait)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		lock, err := l.tryAcquire(ctx, req, anchor)
		if !errors.Is(err, errHeld) || !time.Now().Before(deadline) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return lock, context.Cause(ctx)
		case <-time.After(min(pause/2+rand.N(pause/2), time.Until(deadline))):
		}
	}
}
