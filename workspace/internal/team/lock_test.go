package team_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memkeep/memkeep/internal/pgtest"
	"github.com/memkeep/memkeep/workspace"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

func fails[T any](value T, err error) func(*testing.T, error) {
	return func(t *testing.T, kind error) {
		t.Helper()
		if !errors.Is(err, kind) {
			t.Fatalf("got %v and %v, want %v", value, err, kind)
		}
	}
}

func (m *machine) showsLock() bool { return strings.Contains(m.read("memory.json"), `"locked": true`) }

func TestTheLockIsTheTeams(t *testing.T) {
	a, b := newGroup(t).pair()
	first := must(a.as("@Watchdog").AcquireLock(ctx, workspace.LockRequest{Reason: "upgrade"}))
	fails(b.as("@Watchdog").AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	fails(b.ReleaseLock(ctx, false))(t, workspace.ErrLocked)
	fails(b.as("@Infra-Bot").ReleaseLock(ctx, true))(t, workspace.ErrDenied)
	b.sync()
	equal(t, "shown elsewhere", must(b.Status()).Lock.String(), first.String())
	b.replace(`"locked": true`, `"locked": false`)
	fails(b.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	b.sync()
	equal(t, "shown again after a release by hand", b.showsLock(), true)

	b.link.Down.Store(true)
	fails(b.ReleaseLock(ctx, true))(t, db.ErrAway)
	fails(b.LockStatus(ctx))(t, db.ErrAway)
	a.ok(a.as("@Watchdog").ReleaseLock(ctx, false))
	fails(b.AcquireLock(ctx, workspace.LockRequest{}))(t, db.ErrAway)
	b.link.Down.Store(false)
	b.sync()
	equal(t, "shown after the release", a.showsLock() || b.showsLock(), false)

	b.link.Arm(&pgtest.Fault{Text: takesLock, LoseAnswer: true})
	equal(t, "the fence of a grant whose answer was lost", must(b.AcquireLock(ctx, workspace.LockRequest{})).Fence, first.Fence+1)
}

func TestALockSetByHandHoldsOnItsMachine(t *testing.T) {
	a := newGroup(t).machine()
	a.replace(`"locked": false`, `"locked": true`)
	a.sync()
	fails(a.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	a.ok(a.ReleaseLock(ctx, true))
	a.ok(a.AcquireLock(ctx, workspace.LockRequest{}))
}

func TestALockTakenBeforeJoiningHoldsOnItsMachine(t *testing.T) {
	a := newGroup(t).machine()
	a.ok(a.withoutVariables().LeaveTeam(ctx))
	first := must(a.withoutVariables().AcquireLock(ctx, workspace.LockRequest{}))
	a.sync()
	fails(a.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	a.ok(a.withoutVariables().ReleaseLock(ctx, false))
	equal(t, "the fence", must(a.AcquireLock(ctx, workspace.LockRequest{})).Fence, first.Fence+1)
}

func TestNamedLocksAreTheTeams(t *testing.T) {
	g := newGroup(t)
	a, b := g.pair()
	held := must(a.AcquireLock(ctx, workspace.LockRequest{Name: "stack/prod", Reason: "upgrade"}))
	fails(b.AcquireLock(ctx, workspace.LockRequest{Name: "stack/prod"}))(t, workspace.ErrLocked)
	b.ok(b.AcquireLock(ctx, workspace.LockRequest{Name: "stack/dev"}))
	equal(t, "shown in memory.json", a.showsLock() || b.showsLock(), false)
	a.sync()
	for _, listed := range [][]workspace.LockState{must(a.Status()).Locks, must(b.Locks(ctx))} {
		equal(t, "how many are held", len(listed), 2)
		equal(t, "the second", listed[1].Name+listed[1].String(), "stack/prod"+held.String())
	}
	a.ok(a.ReleaseNamedLock(ctx, workspace.LockRelease{Name: "stack/prod"}))
	equal(t, "the next fence", must(b.AcquireLock(ctx, workspace.LockRequest{Name: "stack/prod"})).Fence, held.Fence+1)
}

func TestShowingTheTeamsLockChangesNothingElse(t *testing.T) {
	a, b := newGroup(t).pair()
	settle(0, a, b)
	before := b.read("memory.json")
	a.ok(a.AcquireLock(ctx, workspace.LockRequest{}))
	b.sync()
	equal(t, "shown", b.showsLock(), true)
	a.ok(a.ReleaseLock(ctx, false))
	b.sync()
	equal(t, "the file", b.read("memory.json"), before)
}

func TestASessionsLockOnAnotherMachine(t *testing.T) {
	a, b := newGroup(t).pair()
	var session workspace.LockSession
	a.ok(a.AcquireLock(ctx, workspace.LockRequest{Session: &session}))
	a.ok(a.ReleaseNamedLock(ctx, workspace.LockRelease{Session: &session}))
	a.ok(a.AcquireLock(ctx, workspace.LockRequest{Session: &session}))
	fails(a.ReleaseLock(ctx, false))(t, workspace.ErrLocked)
	fails(b.ReleaseLock(ctx, false))(t, workspace.ErrLocked)
	session.Close()
	fails(b.as("@Watchdog").ReleaseLock(ctx, false))(t, workspace.ErrLocked)
	equal(t, "held until it was released", must(b.ReleaseNamedLock(ctx, workspace.LockRelease{})).Locked, true)
}

func TestACopyOfTheFolderLeavesTheOriginalsLockAlone(t *testing.T) {
	a, b := newGroup(t).pair()
	ended := a.run(time.Hour, ":")
	root := t.TempDir()
	check(os.CopyFS(root, os.DirFS(a.Root())))
	copied := must(workspace.Open(root, a.options("")))
	a.ok(copied.Sync(ctx, workspace.SyncOptions{}))
	fails(copied.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	fails(b.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	a.write("done", "")
	check(<-ended)
}

func TestTheLockGoesByTheDatabasesClock(t *testing.T) {
	g := newGroup(t)
	behind, ahead := g.pair()
	behind.skew, ahead.skew = -48*time.Hour, 48*time.Hour
	held := must(behind.AcquireLock(ctx, workspace.LockRequest{TTL: time.Hour}))
	equal(t, "hours left", time.Until(*held.ExpiresAt).Round(time.Hour), time.Hour)
	fails(ahead.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	ahead.sync()
	equal(t, "shown as held", must(ahead.Status()).Lock.Locked, true)
	g.sql(`update memkeep_locks set expires_at = now() where workspace = $W`)
	behind.sync()
	equal(t, "shown once it has expired", behind.showsLock(), false)
	ahead.ok(ahead.AcquireLock(ctx, workspace.LockRequest{}))
}

func TestClientsNeverHoldTheLockTogether(t *testing.T) {
	g := newGroup(t)
	var holders, fence atomic.Int64
	var all sync.WaitGroup
	for range 6 {
		m := g.machine()
		all.Go(func() {
			for range 3 {
				held := must(m.AcquireLock(ctx, workspace.LockRequest{Wait: time.Minute}))
				if holders.Add(1) != 1 || fence.Swap(held.Fence) != held.Fence-1 {
					t.Errorf("fence %d was granted out of turn", held.Fence)
				}
				must(m.Archive(ctx))
				holders.Add(-1)
				must(m.ReleaseLock(ctx, false))
			}
		})
	}
	all.Wait()
}

// run starts a script under the lock, and returns once it has written its fence.
func (m *machine) run(ttl time.Duration, script string) <-chan error {
	ended := make(chan error, 1)
	cmd := exec.Command("sh", "-c", script+`; echo $MEMKEEP_LOCK_FENCE > fence; while [ ! -e done ]; do sleep 0.05; done`)
	cmd.Dir = m.path("")
	go func() { ended <- m.RunLocked(ctx, workspace.LockRequest{TTL: ttl}, cmd, nil) }()
	eventually(m.t, "the command runs", func() bool { return m.read("fence") != "" })
	return ended
}

func TestRunRenewsAndReleases(t *testing.T) {
	g := newGroup(t)
	a, b := g.pair()
	ended := a.run(8*time.Second, ":")
	held := must(b.LockStatus(ctx))
	equal(t, "fence", a.read("fence"), fmt.Sprintln(held.Fence))
	a.link.Arm(&pgtest.Fault{Text: "ttl_ms * interval", LoseRequest: true})
	eventually(t, "it is renewed", func() bool { return must(b.LockStatus(ctx)).ExpiresAt.After(*held.ExpiresAt) })
	fails(b.ReleaseLock(ctx, false))(t, workspace.ErrLocked)
	a.write("done", "")
	check(<-ended)
	equal(t, "locked", must(b.LockStatus(ctx)).Locked || a.showsLock(), false)
}

func TestRunStopsItsCommand(t *testing.T) {
	t.Run("when the lock is broken", func(t *testing.T) {
		a, b := newGroup(t).pair()
		ended := a.run(time.Hour, ":")
		b.ok(b.ReleaseLock(ctx, true))
		held := must(b.AcquireLock(ctx, workspace.LockRequest{}))
		fails(0, <-ended)(t, workspace.ErrLocked)
		equal(t, "the next holder's lock", must(b.LockStatus(ctx)).String(), held.String())
	})
	t.Run("when it cannot renew", func(t *testing.T) {
		a, b := newGroup(t).pair()
		ended := a.run(4*time.Second, `trap 'echo asked > stop' TERM`) // it will not stop when asked
		a.link.Silent.Store(true)
		b.ok(b.AcquireLock(ctx, workspace.LockRequest{Wait: time.Minute}))
		equal(t, "before another got the lock", a.read("stop"), "asked\n")
		a.link.Down.Store(true)
		fails(0, <-ended)(t, workspace.ErrLocked)
	})
}
