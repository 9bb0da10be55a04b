package store

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
)

func (w *world) archived() (learnings []schema.Learning) {
	for _, l := range must(schema.ParseArchive(w.text(ArchiveName))).All() {
		learnings = append(learnings, l)
	}
	return learnings
}

func (w *world) saveArchive(learnings ...schema.Learning) {
	w.write(ArchiveName, schema.NewArchive(time.Now(), "", learnings))
}

func TestStaleSaveOfTheArchiveUndoesNothing(t *testing.T) {
	w := newWorld(t, 3, 3)
	stale := w.archived()
	w.add("fourth") // trims new1
	w.do(func(tx *Tx) error { return tx.Forget("LRN-2") })
	w.do(func(tx *Tx) error { return tx.Promote("LRN-3", schema.L1) }) // trims new2
	stale[0] = stale[0].With(schema.FieldResolution, `"by hand"`)
	stale[1] = stale[1].With("note", `"by hand"`)
	w.saveArchive(stale...)
	if seen := w.seen(); len(seen) != 7 {
		t.Errorf("a reader sees %v", seen.patterns())
	}
	reported := overruled(w.pass())
	w.expect("old1 old2 old3 new1 new2 new3 fourth")
	stored := w.stored()
	if stored["old1"].Resolution() != "by hand" || !stored["old2"].Hidden() || stored["old2"].Get("note") == "" {
		t.Errorf("got %s and %s", stored["old1"].Value(), stored["old2"].Value())
	}
	if !slices.ContainsFunc(w.read().Learnings, func(l schema.Learning) bool { return l.Pattern() == "old3" }) {
		t.Error("the promotion was undone")
	}
	for _, id := range []string{"LRN-2", "LRN-3", "LRN-4", "LRN-5"} {
		if !strings.Contains(reported, id) {
			t.Errorf("%s is not named in %q", id, reported)
		}
	}
	if again := w.pass().Changes; len(again) > 0 {
		t.Errorf("the next pass did %v", again)
	}
}

func TestDeletedArchiveComesBackAsFarAsTheHistoryHasIt(t *testing.T) {
	w := newWorld(t, 2, 4)
	w.saveArchive(append(w.archived(), numbered(50, "byhand"))...)
	w.pass()
	w.ok(os.Remove(w.Path(ArchiveName)))
	w.seen()
	if reported := overruled(w.pass()); !strings.Contains(reported, "LRN-3, LRN-50") || !strings.Contains(reported, "2 learnings") {
		t.Errorf("reported %q", reported)
	}
	w.expect("new1 new2 new3 new4 byhand")
}

func TestEntryAddedToTheArchiveTakesNoPublishedID(t *testing.T) {
	for name, save := range map[string]func(archived []schema.Learning) []schema.Learning{
		"of memory.json":       func(all []schema.Learning) []schema.Learning { return append(all, numbered(6, "newcomer")) },
		"that was purged":      func(all []schema.Learning) []schema.Learning { return append(all, numbered(2, "newcomer")) },
		"below its owner":      func(all []schema.Learning) []schema.Learning { return append(all, numbered(1, "newcomer")) },
		"above its owner":      func(all []schema.Learning) []schema.Learning { return slices.Insert(all, 0, numbered(1, "newcomer")) },
		"that it has not read": func(all []schema.Learning) []schema.Learning { return append(all[:1], numbered(3, "newcomer")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, 4)
			w.do(purging("LRN-2"))
			before := w.stored()
			w.saveArchive(save(w.archived())...)
			seen := w.seen()
			w.pass()
			for _, after := range []census{seen, w.stored()} {
				for pattern, l := range before {
					if after[pattern].ID() != l.ID() {
						t.Errorf("%s went from %s to %q", pattern, l.ID(), after[pattern].ID())
					}
				}
				if id := after["newcomer"].ID(); id != "LRN-7" {
					t.Errorf("the newcomer is %q", id)
				}
			}
		})
	}
}

func TestFirstEntryOfAnArchiveTakesNoPublishedID(t *testing.T) {
	w := newWorld(t, 0, 1)
	w.ok(os.Remove(w.Path(ArchiveName)))
	w.ok(os.RemoveAll(w.Local(catalogName)))
	w.pass()
	w.saveArchive(numbered(1, "newcomer"))
	w.pass()
	if id := w.stored()["new1"].ID(); id != "LRN-1" {
		t.Errorf("it became %s", id)
	}
}

func TestLearningsCanBeMovedBetweenTheFilesByHand(t *testing.T) {
	w := newWorld(t, 0, 4)
	m, archived := w.read(), w.archived()
	w.saveArchive(m.Learnings[0])
	m.Learnings = append(m.Learnings[1:], archived[0])
	w.save(m)
	if reported := overruled(w.pass()); reported != "" || w.read().Learnings[2].Pattern() != "new1" {
		t.Errorf("reported %q, and memory.json is %s", reported, w.text(MemoryName))
	}
	w.expect("new1 new2 new3 new4")
}
