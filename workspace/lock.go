package workspace

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// DefaultLockTTL is how long the infra lock lasts unless its holder says otherwise.
const DefaultLockTTL = 30 * time.Minute

// A LockRequest asks for the infra lock.
type LockRequest struct {
	Reason string
	// TTL is how long the lock lasts if it is neither released nor renewed. Zero means [DefaultLockTTL].
	TTL time.Duration
	// Wait is how long to wait for another holder.
	Wait time.Duration
}

// LockState is the infra lock. Its pointers are nil for what does not apply.
type LockState struct {
	Locked    bool       `json:"locked"`
	LockedBy  *string    `json:"locked_by"`
	Reason    *string    `json:"reason"`
	ExpiresAt *time.Time `json:"expires_at"`
	// Fence grows with each grant, so that a system that remembers it can refuse an earlier holder.
	Fence int64 `json:"fence,omitempty"`
}

func lockState(lock schema.InfraLock) LockState {
	if !lock.Locked {
		return LockState{}
	}
	s := LockState{Locked: true, Fence: lock.Fence}
	if lock.LockedBy != "" {
		s.LockedBy = new(redact.Secrets(lock.LockedBy))
	}
	if lock.Reason != "" {
		s.Reason = new(redact.Secrets(lock.Reason))
	}
	if !lock.ExpiresAt.IsZero() {
		s.ExpiresAt = &lock.ExpiresAt
	}
	return s
}

// String describes the lock in a few words.
func (s LockState) String() string {
	if !s.Locked {
		return "free"
	}
	text := "held"
	if s.LockedBy != nil {
		text += " by " + *s.LockedBy
	}
	if s.Reason != nil {
		text += fmt.Sprintf(" for %q", *s.Reason)
	}
	if s.ExpiresAt != nil {
		return text + " until " + s.ExpiresAt.UTC().Format(time.RFC3339)
	}
	return text + " with no expiry"
}

// LockStatus returns the infra lock. One that has expired, or whose command has ended, is free.
// In a team, this and the other operations on the lock ask the database, and fail if it is out of reach.
func (w *Workspace) LockStatus(ctx context.Context) (LockState, error) {
	l, err := w.locker(access.Anyone)
	if err != nil {
		return LockState{}, err
	}
	defer l.close()
	lock, err := l.status(ctx)
	return lockState(lock), err
}

// AcquireLock takes the infra lock, or fails with [ErrLocked]. The lock is not re-entrant, even for its holder.
func (w *Workspace) AcquireLock(ctx context.Context, req LockRequest) (LockState, error) {
	l, err := w.locker(schema.MayLock)
	if err != nil {
		return LockState{}, err
	}
	defer l.close()
	lock, err := acquire(ctx, l, req, nil)
	return lockState(lock), err
}

// ReleaseLock frees the infra lock. Without force it fails with [ErrLocked] if another persona or a running command
// holds it. A lock that is free stays so, with no error.
func (w *Workspace) ReleaseLock(ctx context.Context, force bool) (LockState, error) {
	l, err := w.locker(schema.MayLock)
	if err != nil {
		return LockState{}, err
	}
	defer l.close()
	return LockState{}, l.release(ctx, force)
}

// A locker is the place where the infra lock lives, for the length of one operation.
type locker interface {
	status(ctx context.Context) (schema.InfraLock, error)
	// tryAcquire fails with errHeld if the lock is taken. For a running command, it calls anchor under the workspace's
	// lock, before memory.json shows the grant.
	tryAcquire(ctx context.Context, req LockRequest, anchor func() error) (schema.InfraLock, error)
	release(ctx context.Context, force bool) error
	// keep renews a grant until ctx ends, and returns early if the lock is lost.
	keep(ctx context.Context, grant schema.InfraLock, ttl time.Duration) error
	// giveBack frees the lock if it is still this grant's, and warns if it cannot.
	giveBack(ctx context.Context, grant schema.InfraLock)
	close()
}

func (w *Workspace) locker(need schema.Permission) (locker, error) {
	if w.inTeam() {
		return w.teamLock(need)
	}
	if need == schema.MayLock && w.access.Store.TeamNotes().Joined {
		w.access.Warnf("this workspace has been part of a team, but %s is not set: the infra lock holds on this machine alone", db.URLVariable)
	}
	return localLock{w}, nil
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
	return access.Fail(ErrLocked, hint, "%w %s", errHeld, lockState(lock))
}

// errHeld tells acquire's loop that waiting may help.
var errHeld = errors.New("the infra lock is")

// acquire waits for the lock.
func acquire(ctx context.Context, l locker, req LockRequest, anchor func() error) (schema.InfraLock, error) {
	const longestReason = 1024
	if req.TTL < 0 || req.TTL > 0 && req.TTL < time.Second || req.Wait < 0 || len(req.Reason) > longestReason {
		return schema.InfraLock{}, access.Fail(ErrBadRequest, "", "take the infra lock: the TTL is a second or more, and the reason %d bytes or less", longestReason)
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
