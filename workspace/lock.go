package workspace

import (
	"context"
	"os"
	"os/exec"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/locks"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// DefaultLockTTL is how long the infra lock lasts unless its holder says otherwise.
const DefaultLockTTL = locks.DefaultTTL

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
	lock := schema.InfraLock{Locked: s.Locked}
	if s.LockedBy != nil {
		lock.LockedBy = *s.LockedBy
	}
	if s.Reason != nil {
		lock.Reason = *s.Reason
	}
	if s.ExpiresAt != nil {
		lock.ExpiresAt = *s.ExpiresAt
	}
	return locks.Describe(lock)
}

func (r LockRequest) request() locks.Request {
	return locks.Request{Name: locks.Infra, Reason: r.Reason, TTL: r.TTL, Wait: r.Wait}
}

// LockStatus returns the infra lock. One that has expired, or whose command has ended, is free.
// In a team, this and the other operations on the lock ask the database, and fail if it is out of reach.
func (w *Workspace) LockStatus(ctx context.Context) (LockState, error) {
	lock, err := locks.Status(ctx, w.access, locks.Infra)
	return lockState(lock), err
}

// AcquireLock takes the infra lock, or fails with [ErrLocked]. The lock is not re-entrant, even for its holder.
func (w *Workspace) AcquireLock(ctx context.Context, req LockRequest) (LockState, error) {
	lock, err := locks.Acquire(ctx, w.access, req.request())
	return lockState(lock), err
}

// ReleaseLock frees the infra lock. Without force it fails with [ErrLocked] if another persona or a running command
// holds it. A lock that is free stays so, with no error.
func (w *Workspace) ReleaseLock(ctx context.Context, force bool) (LockState, error) {
	return LockState{}, locks.Release(ctx, w.access, locks.Infra, force)
}

// RunLocked runs cmd while it holds the infra lock, and returns what cmd.Wait returns. The command finds the lock's fence
// in MEMKEEP_LOCK_FENCE, and gets each signal that arrives on signals, which may be nil.
//
// The lock is renewed while the command runs. If this process dies, the lock is free once the command has ended. If
// somebody breaks the lock, the command and the processes below it are asked to stop, and the error is [ErrLocked].
// The same happens if a team's lock cannot be renewed; what still runs as it expires is killed. ctx bounds only the wait.
func (w *Workspace) RunLocked(ctx context.Context, req LockRequest, cmd *exec.Cmd, signals <-chan os.Signal) error {
	return locks.Run(ctx, w.access, req.request(), cmd, signals)
}
