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

// DefaultLockTTL is how long a lock lasts unless its holder says otherwise.
const DefaultLockTTL = locks.DefaultTTL

// InfraLockName names the lock that memory.json shows, and that a request with no name means.
const InfraLockName = locks.Infra

// A LockRequest asks for a lock.
type LockRequest struct {
	Reason string
	// TTL is how long the lock lasts if it is neither released nor renewed. Zero means [DefaultLockTTL].
	TTL time.Duration
	// Wait is how long to wait for another holder.
	Wait time.Duration
	// Name is that of the lock, such as "stack/prod". Locks of different names do not block each other.
	Name string
	// Session, if set, is the only one that releases the lock without force until it is closed or its process ends.
	// [Workspace.RunLocked] does not use it.
	Session *LockSession
}

func (r LockRequest) request() locks.Request {
	return locks.Request{Name: r.Name, Reason: r.Reason, TTL: r.TTL, Wait: r.Wait, Session: r.Session.inner()}
}

// A LockRelease asks to free a lock.
type LockRelease struct {
	Name string
	// Force breaks a lock that another holds.
	Force bool
	// Session is the one that asks, if any.
	Session *LockSession
}

// A LockSession tells one holder from others with the same persona, as two agents' servers need. The zero LockSession is
// ready, and it is safe for concurrent use.
type LockSession struct{ session locks.Session }

// Close ends the session. Its locks stay held, and from now on their persona may release them.
func (s *LockSession) Close() { s.session.Close() }

func (s *LockSession) inner() *locks.Session {
	if s == nil {
		return nil
	}
	return &s.session
}

// LockState is one lock. Its pointers are nil for what does not apply.
type LockState struct {
	Locked    bool       `json:"locked"`
	LockedBy  *string    `json:"locked_by"`
	Reason    *string    `json:"reason"`
	ExpiresAt *time.Time `json:"expires_at"`
	// Fence grows with each grant, so that a system that remembers it can refuse an earlier holder.
	Fence int64 `json:"fence,omitempty"`
	// Name is empty for the infra lock, except in a list.
	Name string `json:"name,omitempty"`
}

func lockState(grant locks.Grant) LockState {
	var s LockState
	if grant.Name != InfraLockName {
		s.Name = redact.Secrets(grant.Name)
	}
	if !grant.Locked {
		return s
	}
	s.Locked = true
	s.Fence = grant.Fence
	if grant.LockedBy != "" {
		s.LockedBy = new(redact.Secrets(grant.LockedBy))
	}
	if grant.Reason != "" {
		s.Reason = new(redact.Secrets(grant.Reason))
	}
	if !grant.ExpiresAt.IsZero() {
		s.ExpiresAt = &grant.ExpiresAt
	}
	return s
}

func lockStates(grants []locks.Grant) []LockState {
	states := make([]LockState, len(grants))
	for i, grant := range grants {
		states[i] = lockState(grant)
		states[i].Name = redact.Secrets(grant.Name)
	}
	return states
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

// Title names the lock in a sentence: the infra lock, or the lock "stack/prod".
func (s LockState) Title() string { return locks.Title(s.Name) }

// Locks returns the locks that are held, by name. One that has expired, or whose command has ended, is free. Locks
// belong to the repository, with all of its worktrees. Once that has joined a team, this and the other operations on
// locks ask the team's database, and fail if it is out of reach.
func (w *Workspace) Locks(ctx context.Context) ([]LockState, error) {
	grants, err := locks.List(ctx, w.access)
	return lockStates(grants), err
}

// LockStatus returns the infra lock.
func (w *Workspace) LockStatus(ctx context.Context) (LockState, error) {
	return w.NamedLockStatus(ctx, InfraLockName)
}

// NamedLockStatus returns the lock of a name.
func (w *Workspace) NamedLockStatus(ctx context.Context, name string) (LockState, error) {
	name, err := locks.CheckName(name)
	if err != nil {
		return LockState{}, err
	}
	grants, err := locks.List(ctx, w.access)
	return lockState(locks.Named(grants, name)), err
}

// AcquireLock takes a lock, or fails with [ErrLocked]. A lock is not re-entrant, even for its holder.
func (w *Workspace) AcquireLock(ctx context.Context, req LockRequest) (LockState, error) {
	grant, err := locks.Acquire(ctx, w.access, req.request())
	return lockState(grant), err
}

// ReleaseLock is [Workspace.ReleaseNamedLock] for the infra lock. It returns the lock as it is then.
func (w *Workspace) ReleaseLock(ctx context.Context, force bool) (LockState, error) {
	_, err := w.ReleaseNamedLock(ctx, LockRelease{Force: force})
	return LockState{}, err
}

// ReleaseNamedLock frees a lock, and returns it as it was before. Without force it fails with [ErrLocked] if another
// persona, another session or a running command holds it. A lock that is free stays so, with no error.
func (w *Workspace) ReleaseNamedLock(ctx context.Context, req LockRelease) (LockState, error) {
	grant, err := locks.Free(ctx, w.access, locks.Release{Name: req.Name, Force: req.Force, Session: req.Session.inner()})
	return lockState(grant), err
}

// RunLocked runs cmd while it holds a lock, and returns what cmd.Wait returns once every process that the command has
// started has ended too. The command finds the lock's fence in MEMKEEP_LOCK_FENCE. It gets each signal that arrives on
// signals, which may be nil; once it has ended, the processes that it left get them.
//
// The lock is renewed meanwhile. If this process dies, the lock is free once those processes have ended. If somebody
// breaks the lock, they are asked to stop, and the error is [ErrLocked]. The same happens if a team's lock cannot be
// renewed; what still runs as it expires is killed. ctx bounds only the wait.
func (w *Workspace) RunLocked(ctx context.Context, req LockRequest, cmd *exec.Cmd, signals <-chan os.Signal) error {
	return locks.Run(ctx, w.access, req.request(), cmd, signals)
}
