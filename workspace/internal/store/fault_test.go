package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
)

// A failure says what each step meets, from the one that is hit first.
type failure func(first bool, step string) error

func crash(first bool, _ string) error {
	if first {
		return syscall.EIO // leaves half of a write
	}
	return disk.ErrHalted
}

func passing(first bool, _ string) error {
	if first {
		return syscall.EIO
	}
	return nil
}

func full(first bool, step string) error {
	if first || step == "write" {
		return syscall.ENOSPC
	}
	return nil
}

// failing runs an update whose step number n fails. It returns that step, or "" if there were fewer.
func (w *world) failing(n int, how failure, fn func(*Tx) error) (hit string, err error) {
	w.Disk.Fault = func(step, path string) error {
		if n--; n == -1 {
			hit = step + " " + filepath.Base(path)
		} else if n >= 0 {
			return nil
		}
		return how(n == -1, step)
	}
	defer func() { w.Disk.Fault = nil }()
	_, err = w.update(fn)
	return hit, err
}

// An operation is tried on a world with old1 to old20 in the archive, as LRN-1 to LRN-20, and new1 to new3 in L1.
type operation struct {
	name   string
	setUp  func(*world)
	fn     func(*Tx) error
	repair bool
	open   string            // the pattern that may or may not be there afterwards
	local  string            // the pattern that a writer dropped, so that only the local folder has it
	done   func(*world) bool // whether it took effect
}

func operations() []operation {
	has := func(pattern string) func(*world) bool {
		return func(w *world) bool { return !w.stored()[pattern].IsZero() }
	}
	erased := func(pattern string) func(*world) bool {
		return func(w *world) bool { return w.holders(pattern) == nil }
	}
	return []operation{
		{name: "add with trim", fn: adding(learning("added")), open: "added", done: has("added")},
		{
			name: "promote", fn: func(tx *Tx) error { return tx.Promote("LRN-19", schema.L1) },
			done: func(w *world) bool { return strings.Contains(w.text(MemoryName), "old19") },
		},
		{
			name: "forget", fn: func(tx *Tx) error { return tx.Forget("LRN-22") },
			done: func(w *world) bool { return w.stored()["new2"].Hidden() },
		},
		{name: "purge in L1", setUp: func(w *world) { w.add("secret") }, fn: purging("LRN-24"), open: "secret", done: erased("secret")},
		{name: "purge in the archive", fn: purging("LRN-18"), open: "old18", done: erased("old18")},
		{
			name: "direct edit", local: "new2",
			setUp: func(w *world) { // it edits the learning that the trim then moves, drops one, and reuses an id
				m := w.read()
				m.Learnings = []schema.Learning{m.Learnings[0].With(schema.FieldResolution, `"better"`), m.Learnings[2]}
				w.save(m, numbered(3, "clash"), learning("bare"))
			},
			done: func(w *world) bool { return w.stored()["new1"].Resolution() == "better" },
		},
		{
			name: "repair", repair: true,
			setUp: func(w *world) {
				w.add("moved")
				w.save(w.read(), learning("salvaged"), learning("too"))
				w.write(MemoryName, strings.Replace(w.text(MemoryName), `"new3"`, "", 1))
				w.write(ArchiveName, strings.Split(w.text(ArchiveName), `"new1"`)[0])
			},
			done: func(w *world) bool { return len(w.Quarantined()) >= 2 },
		},
	}
}

// A trial is one operation in one world.
type trial struct {
	operation
	start *world
	want  census // what was acknowledged, or saved by a writer, before the operation
}

func eachTrial(t *testing.T, run func(*testing.T, trial)) {
	for _, op := range operations() {
		for name, above := range map[string]int64{"replaced": 0, "in place": 1} {
			t.Run(op.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, 20, 3)
				w.Halfway = 0 // no writer runs beside these, so there is none to wait for
				if w.InPlaceAbove = above; op.setUp != nil {
					op.setUp(w)
				}
				sound := w.fork()
				sound.repair()
				run(t, trial{op, w, sound.stored()})
			})
		}
	}
}

func (tr trial) world() *world {
	w := tr.start.fork()
	w.env.Repair = tr.repair
	return w
}

// check fails unless the census has every learning under its id, and nothing else.
func (tr trial) check(when string, got census, more ...string) {
	tr.start.t.Helper()
	got, want := maps.Clone(got), maps.Clone(tr.want)
	delete(got, tr.open)
	delete(want, tr.open)
	if all := slices.Sorted(slices.Values(append(want.patterns(), more...))); !slices.Equal(got.patterns(), all) {
		tr.start.t.Fatalf("%s: got %v, want %v", when, got.patterns(), all)
	}
	for pattern, l := range want {
		if published := strings.HasPrefix(pattern, "old") || strings.HasPrefix(pattern, "new"); published && got[pattern].ID() != l.ID() {
			tr.start.t.Fatalf("%s: %s went from %s to %s", when, pattern, l.ID(), got[pattern].ID())
		}
	}
}

// checkBare checks a copy of the world that lacks the local folder.
func (tr trial) checkBare(when string, w *world, more ...string) {
	bare := worldAt(w.t, scratch(w.t))
	for _, name := range []string{MemoryName, ArchiveName, ArchiveName + catalog.IntentSuffix} {
		if text, err := os.ReadFile(w.Path(name)); err == nil {
			bare.write(name, string(text))
		}
	}
	bare.pass()
	tr.open = cmp.Or(tr.open, tr.local)
	tr.check(when+", without the local folder", bare.stored(), more...)
}

func TestEveryStepFails(t *testing.T) {
	eachTrial(t, func(t *testing.T, tr trial) {
		for name, how := range map[string]failure{"crash": crash, "passing error": passing, "full disk": full} {
			for n := 0; tr.failStep(n, name, how); n++ {
				if n > 200 {
					t.Fatal("the operation does not end")
				}
			}
		}
	})
}

func (tr trial) failStep(n int, name string, how failure) (more bool) {
	w, t := tr.world(), tr.start.t
	files := w.text(MemoryName) + strings.TrimSpace(w.text(ArchiveName))
	hit, err := w.failing(n, how, tr.fn)
	when := fmt.Sprintf("%s at step %d, %s (%v)", name, n, hit, err)
	_, unfinished := errors.AsType[*UnfinishedError](err)
	refused := err != nil && !unfinished
	if refused && files != w.text(MemoryName)+strings.TrimSpace(w.text(ArchiveName)) {
		t.Fatalf("%s: the error says that nothing was changed, and a file was", when)
	}
	if err == nil && !tr.done(w) || hit == "" && err != nil {
		t.Fatalf("%s: acknowledged, and not done", when)
	}
	if !tr.repair { // a reader sees no more of a broken file than the last good state
		tr.check(when+", to a reader", w.seen())
	}
	if !tr.repair && name == "crash" {
		tr.checkBare(when, w)
	}
	w.pass()
	tr.check(when+", after recovery", w.stored())
	if tr.done(w) != (!refused || tr.fn == nil) {
		t.Fatalf("%s: after recovery, done is %v", when, tr.done(w))
	}
	w.checkJournal(when)
	return hit != ""
}

// checkJournal fails if a line is torn or an event stands twice.
func (w *world) checkJournal(when string) {
	events, seen := must(w.History("")), map[string]bool{}
	if text, _ := os.ReadFile(w.Local(journalName)); strings.Count(string(text), "\n") != len(events) {
		w.t.Fatalf("%s: the journal is torn:\n%s", when, text)
	}
	for _, e := range events {
		line := fmt.Sprint(e.Revision, e.ID, e.Action, e.To, e.Reason)
		if seen[line] && !w.env.Repair { // a repair that is cut short starts over
			w.t.Fatalf("%s: the journal repeats %s", when, line)
		}
		seen[line] = true
	}
}

// Each step of the recovery is hit after every eighth crash point, a different eighth each time.
func TestSecondCrashDuringRecovery(t *testing.T) {
	eachTrial(t, func(t *testing.T, tr trial) {
		for first := 0; ; first++ {
			crashed := tr.world()
			if hit, _ := crashed.failing(first, crash, tr.fn); hit == "" {
				return
			}
			for second := first % 8; crashed.hasPending(); second += 8 {
				w := crashed.fork()
				w.env.Repair = tr.repair
				hit, _ := w.failing(second, crash, nil)
				w.pass()
				when := fmt.Sprintf("crashes at step %d and then at %d, %s", first, second, hit)
				if tr.check(when, w.stored()); !tr.done(w) {
					t.Fatalf("%s: a recorded change was dropped", when)
				}
				if w.checkJournal(when); hit == "" {
					break
				}
			}
		}
	})
}

// The command after the writer's save is refused, so it leaves only what the recovery wrote.
func TestWriterSavesBetweenCrashAndRecovery(t *testing.T) {
	eachTrial(t, func(_ *testing.T, tr trial) {
		for n, hit := 0, "none"; hit != "" && !tr.repair; n++ {
			w := tr.world()
			hit, _ = w.failing(n, crash, tr.fn)
			w.save(w.read(), learning("meanwhile"))
			_, _ = w.update(func(*Tx) error { return errors.New("refused") })
			when := fmt.Sprintf("crash at step %d, %s", n, hit)
			tr.checkBare(when, w, "meanwhile")
			w.pass()
			tr.check(when, w.stored(), "meanwhile")
		}
	})
}

// A power cut keeps only what was flushed, so each file must be flushed before the next one changes.
func TestWriteOrder(t *testing.T) {
	for above, archive := range map[int64]string{
		0: "flush staged, rename archived_memory.json, flush state",
		1: "flush staged, rename archived_memory.json.intent, flush state, flush archived_memory.json",
	} {
		w := newWorld(t, 20, 3)
		w.InPlaceAbove = above
		var steps []string
		w.Disk.Fault = func(step, path string) error {
			name := filepath.Base(path)
			if dir := filepath.Base(filepath.Dir(path)); dir != catalogName && dir != spoolName && slices.Contains([]string{"flush", "rename", "exchange"}, step) {
				steps = append(steps, step+" "+name)
			}
			return nil
		}
		w.add("added")
		want := "flush staged, flush staged, rename pending, flush .memkeep, flush journal.jsonl, " + archive +
			", exchange memory.json, flush spool, flush state, rename ledger"
		if got := strings.Join(steps, ", "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
