package team_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/internal/gittest"
	"github.com/memkeep/memkeep/workspace"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// inWorktree makes the machine's folder a repository, and returns the same user in a new worktree of it.
func (m *machine) inWorktree() *machine {
	gittest.Run(m.t, m.Root(), "init", "-q")
	gittest.Commit(m.t, m.Root())
	root := filepath.Join(m.t.TempDir(), "linked")
	gittest.Run(m.t, m.Root(), "worktree", "add", "-q", root)
	other := &machine{t: m.t, link: m.link, env: maps.Clone(m.env)}
	other.Workspace = must(workspace.Open(root, other.options("")))
	return other
}

func TestAJoinedRepositoryNeverGrantsALocalLock(t *testing.T) {
	a := newGroup(t).machine()
	linked := a.inWorktree()
	a.sync()
	gittest.Run(t, a.Root(), "clean", "-xfdq")
	for _, m := range []*machine{a, linked} {
		_, err := m.withoutVariables().AcquireLock(ctx, workspace.LockRequest{Name: "stack/prod"})
		fails(0, err)(t, db.ErrAway)
		equal(t, "the hint says how to leave", strings.Contains(workspace.Hint(err), "memkeep team leave"), true)
	}
	fails(a.LeaveTeam(ctx))(t, workspace.ErrBadRequest)
	equal(t, "it had joined", must(linked.withoutVariables().LeaveTeam(ctx)), true)
	a.ok(a.withoutVariables().AcquireLock(ctx, workspace.LockRequest{Name: "stack/prod"}))
	a.sync()
	fails(linked.withoutVariables().AcquireLock(ctx, workspace.LockRequest{}))(t, db.ErrAway)
}

func TestALedgerOfAnEarlierReleaseCountsAsJoined(t *testing.T) {
	a := newGroup(t).machine()
	a.sync()
	check(os.Remove(a.path(".memkeep/team/membership.json")))
	fails(a.withoutVariables().AcquireLock(ctx, workspace.LockRequest{}))(t, db.ErrAway)
}

func TestASavedConnectionNeedsNoVariables(t *testing.T) {
	g := newGroup(t).withOwnTables()
	a, b := g.pair()
	linked := a.inWorktree()
	joined := must(a.JoinTeam(ctx, workspace.SyncOptions{}))
	equal(t, "files of the project with the password", len(a.holders(g.server.Password)), 0)
	bare := linked.withoutVariables()
	b.ok(b.AcquireLock(ctx, workspace.LockRequest{}))
	fails(bare.AcquireLock(ctx, workspace.LockRequest{}))(t, workspace.ErrLocked)
	a.ok(bare.AcquireLock(ctx, workspace.LockRequest{Name: "stack/dev"}))
	fails(b.AcquireLock(ctx, workspace.LockRequest{Name: "stack/dev"}))(t, workspace.ErrLocked)

	a.ok(bare.LeaveTeam(ctx))
	equal(t, "the service file", string(must(os.ReadFile(joined.ServiceFile))), "")
	equal(t, "locks after leaving", len(must(bare.Status()).Locks), 0)
	fails(bare.Sync(ctx, workspace.SyncOptions{}))(t, workspace.ErrBadRequest)
}

func TestAnotherWorkspacesNameIsRefusedInEveryWorktree(t *testing.T) {
	a := newGroup(t).machine()
	linked := a.inWorktree()
	a.add("fault")
	a.sync()
	for _, m := range []*machine{linked, a} {
		m.env["MEMKEEP_WORKSPACE"] += "-other"
		m.syncFails(team.ErrOtherWorkspace)
		fails(m.AcquireLock(ctx, workspace.LockRequest{}))(t, team.ErrOtherWorkspace)
	}
	a.ok(a.withoutVariables().LeaveTeam(ctx))
	equal(t, "sent to the other workspace", a.sync().Sent, 2)
}

func TestALaterMembershipIsRefused(t *testing.T) {
	a := newGroup(t).machine()
	a.sync()
	a.write(".memkeep/team/membership.json", `{"format": 99, "left": true}`)
	_, err := a.withoutVariables().AcquireLock(ctx, workspace.LockRequest{})
	equal(t, "the hint", workspace.Hint(err), "upgrade memkeep")
}
