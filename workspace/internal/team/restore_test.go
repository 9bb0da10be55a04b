package team_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/memkeep/memkeep/workspace"
)

// backUp copies the group's own tables, and returns the function that puts them back.
func (g *group) backUp() (restore func()) {
	var save, load string
	for _, table := range []string{"memkeep_workspaces", "memkeep_commits", "memkeep_learnings", "memkeep_claims", "memkeep_locks"} {
		save += fmt.Sprintf("create table old_%s as table %[1]s;", table)
		load += fmt.Sprintf("insert into %s table old_%[1]s;", table)
	}
	g.sql(save)
	return func() { g.sql("delete from memkeep_workspaces;" + load) }
}

func (m *machine) set(path, value string) {
	m.t.Helper()
	m.ok(m.SetState(ctx, path, value))
}

func TestADatabaseRestoredFromABackup(t *testing.T) {
	g := newGroup(t).withOwnTables()
	a, b := g.pair()
	id, doomed := a.add("kept"), a.add("doomed")
	settle(2, a, b)
	restore := g.backUp()
	a.replace("fix for kept", "better")
	a.add("later")
	a.ok(a.Purge(ctx, doomed))
	a.ok(a.SetState(ctx, "health_status.overall", "CRITICAL"))
	fence := must(a.AcquireLock(ctx, workspace.LockRequest{})).Fence
	settle(2, a, b)
	restore()
	c := g.machine()
	for n := range 8 { // the counter passes the others' cursors
		c.add(fmt.Sprint("after ", n))
		c.sync()
	}
	settle(10, a, b, c)
	equal(t, "on the new machine", c.show(id).Resolution()+" "+c.state("health_status.overall"), "better CRITICAL")
	equal(t, "the fence", must(a.AcquireLock(ctx, workspace.LockRequest{})).Fence, fence+1)

	g.sql("delete from memkeep_workspaces")
	settle(10, b, a, g.machine())
}

func TestAnIDGivenTwiceAfterARestoreIsAClash(t *testing.T) {
	for name, afterRestore := range map[string]func(a, b *machine){
		"the second has arrived":      func(_, b *machine) { b.sync() },
		"the second is only promised": func(a, _ *machine) { a.sync() },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGroup(t).withOwnTables()
			a, b := g.pair()
			settle(0, a, b)
			restore := g.backUp()
			first := must(a.Add(ctx, workspace.Draft{Pattern: "cache timeout", Resolution: "restart the pod"}))
			a.sync()
			restore()
			second := must(b.Add(ctx, workspace.Draft{Pattern: "bad gateway", Resolution: "restart the pod"}))
			equal(t, "the id", second.ID, first.ID)
			afterRestore(a, b)
			settle(2, a, b)
			equal(t, "under the id", a.show(second.ID).Pattern(), "bad gateway")
		})
	}
}

func TestEditsOnBothSidesOfARestoreAreKept(t *testing.T) {
	g := newGroup(t).withOwnTables()
	a, b := g.pair()
	id := a.add("fault")
	restore := g.backUp() // the id is claimed, and its learning has not arrived
	a.replace("fix for fault", "first fix")
	a.sync()
	restore()
	settle(1, a, b)

	g.sql("drop table old_memkeep_workspaces, old_memkeep_commits, old_memkeep_learnings, old_memkeep_claims, old_memkeep_locks")
	restore = g.backUp()
	a.replace("first fix", "second fix")
	a.sync()
	late := g.machine() // it never sees the text that the backup has
	late.sync()
	restore()
	b.ok(b.Pin(ctx, id))
	b.sync()
	settle(1, a, late, b)
	equal(t, "the learning", fmt.Sprint(b.show(id).Resolution(), ", pinned ", b.show(id).Pinned()), "second fix, pinned true")
}

func TestTheStateOnBothSidesOfARestoreIsKept(t *testing.T) {
	g := newGroup(t).withOwnTables()
	a, b := g.pair()
	a.set("context_handoff", `{"dropped": 1, "both": "old", "list": ["old"]}`)
	settle(0, a, b)
	restore := g.backUp()
	a.set("context_handoff", `{"lost": 1, "both": "before", "list": ["old", "before"]}`)
	a.sync()
	restore()
	b.set("context_handoff.both", "after")
	b.set("context_handoff.list.-1", "after")
	b.set("health_status.overall", "CRITICAL")
	b.sync()
	settle(0, a, b)
	equal(t, "the state", a.state(`[health_status.overall,context_handoff.{dropped,lost,both,list}]`),
		`["CRITICAL",{"lost":1,"both":"after","list":["old","after","before"]}]`)
}

func TestOfTwoChangesToAFieldTheLaterWins(t *testing.T) {
	const field = "health_status.overall"
	for name, change := range map[string]func(*machine){
		"by a command": func(m *machine) { m.set(field, "DEGRADED") },
		"by a save":    func(m *machine) { m.replace("HEALTHY", "DEGRADED") },
	} {
		for _, earlierSyncsFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", the earlier syncs first: ", earlierSyncsFirst), func(t *testing.T) {
				earlier, later := newGroup(t).pair()
				earlier.skew = 48 * time.Hour
				settle(0, earlier, later)
				change(earlier)
				earlier.skew += time.Minute // so much time passes
				check(os.Chtimes(earlier.MemoryPath(), time.Time{}, time.Now().Add(-time.Minute)))
				later.set(field, "CRITICAL")
				if !earlierSyncsFirst {
					later.sync()
				}
				earlier.set("context_handoff.note", "unrelated")
				settle(0, earlier, later)
				equal(t, "the state", later.state(field)+" "+later.state("context_handoff.note"), "CRITICAL unrelated")
			})
		}
	}
}
