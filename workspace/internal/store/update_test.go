package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"time"

	"github.com/gofrs/flock"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
)

func TestPassWithNothingToDoWritesNothing(t *testing.T) {
	w := newWorld(t, 5, 5)
	w.pass()
	w.Disk.Fault = func(step, path string) error {
		t.Errorf("%s %s", step, path)
		return nil
	}
	w.pass()
	w.seen()
}

func TestRevertOfAnAcceptedChangeIsAChange(t *testing.T) {
	w := newWorld(t, 0, 1)
	for _, change := range [][2]string{{"HEALTHY", "DEGRADED"}, {"DEGRADED", "HEALTHY"}} {
		before := w.read().Revision
		w.write(MemoryName, strings.Replace(w.text(MemoryName), change[0], change[1], 1))
		if w.pass(); w.read().Health() != change[1] || w.read().Revision == before {
			t.Fatalf("after a change to %s: %s", change[1], w.read())
		}
	}
}

func TestSaveBetweenTheReadAndTheExchange(t *testing.T) {
	w := newWorld(t, 0, 3)
	w.before("exchange", MemoryName, func() { w.save(w.read(), learning("overtaking")) })
	w.add("added")
	w.expect("new1 new2 new3 added overtaking")
}

func TestOutsideEditOfTheArchiveDuringAPass(t *testing.T) {
	w := newWorld(t, 2, 3)
	w.before("rename", pendingName, func() {
		w.write(ArchiveName, strings.Replace(w.text(ArchiveName), "[\n", "[\n"+string(numbered(50, "outside").Value())+",\n", 1))
	})
	w.add("added")
	w.expect("old1 old2 new1 new2 new3 added outside")
	w.checkJournal("after the pass started over")
}

func TestWriterThatDiesInADisplacedFile(t *testing.T) {
	w := newWorld(t, 0, 1)
	m := w.read()
	w.add("added")
	m.Learnings = append(m.Learnings, learning("whole"), learning("torn"))
	for _, f := range must(w.readSpool()) {
		w.ok(os.WriteFile(f.path, []byte(strings.Split(m.String(), "torn")[0]), 0o666))
	}
	if w.SpoolLife = time.Nanosecond; w.pass().Spooled != 1 || len(w.Quarantined()) != 1 {
		t.Errorf("the quarantine holds %v", w.Quarantined())
	}
	w.expect("new1 added whole")
}

func TestExtends(t *testing.T) {
	const earlier = `{"a": 1, "learnings": [{"id": "x"} ]}`
	for later, want := range map[string]bool{
		`{"a": 1, "learnings": [{"id": "x"}, {"id": "y"}, {"id": "z"} ]}`: true,
		`{"a": 2, "learnings": [{"id": "x"}, {"id": "y"} ]}`:              false,
		`{"a": 1, "learnings": [{"id": "x"}, {"id": y"} ]}`:               false,
		`{"a": 1, "learnings": [{"id": "xy"} ]}`:                          false,
		`{"a": 1, "learnings": [{"id": "x"}, {"id": "y"}`:                 false,
		`{"a": 1, "learnings": [{"id": "x"}`:                              false,
	} {
		if got := (Capture{Text: later}).Extends(Capture{Text: earlier}); got != want {
			t.Errorf("%s: got %v", later, got)
		}
	}
}

func TestMissingFile(t *testing.T) {
	w := newWorld(t, 1, 2)
	w.ok(os.Remove(w.Path(MemoryName)))
	if w.env.Passive = true; len(w.seen()) != 3 {
		t.Error("a reader did not use the last good state")
	}
	if _, err := w.update(nil); !errors.Is(err, ErrMissing) || !w.Missing() {
		t.Errorf("the watch: %v", err)
	}
	w.env.Passive = false
	w.add("added")
	w.expect("old1 new1 new2 added")
}

func TestBrokenFiles(t *testing.T) {
	for _, name := range []string{MemoryName, ArchiveName} {
		for how, damage := range map[string]func(string) string{
			"empty":   func(string) string { return "" },
			"cut off": func(text string) string { return text[:len(text)-9] },
			"zeros":   func(text string) string { return strings.Repeat("\x00", len(text)) },
			"doubled": func(text string) string { return text + text },
		} {
			t.Run(name+" "+how, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, 0, 6)
				broken := damage(w.text(name))
				w.write(name, broken)
				_, err := w.update(adding(learning("refused")))
				if invalid, ok := errors.AsType[*InvalidError](err); !ok || invalid.Path != w.Path(name) || w.text(name) != broken {
					t.Fatalf("got %v", err)
				}
				if seen := w.seen(); len(seen) != 6 {
					t.Errorf("a reader sees %v", seen.patterns())
				}
				repairs := w.repair()
				if len(repairs) != 1 || repairs[0].Missing != 0 || string(must(os.ReadFile(repairs[0].Quarantine))) != broken {
					t.Errorf("got %+v", repairs)
				}
				w.expect("new1 new2 new3 new4 new5 new6")
			})
		}
	}
}

func TestRepairCountsWhatItCannotRestore(t *testing.T) {
	w := newWorld(t, 4, 4)
	w.write(ArchiveName, strings.Split(w.text(ArchiveName), "old3")[0])
	w.save(w.read(), numbered(5, "clash"))
	if r := w.repair()[0]; r.Salvaged != 2 || r.Restored != 1 || r.Missing != 2 || w.stored()["new1"].ID() != "LRN-5" {
		t.Errorf("got %+v, and %s", r, w.stored()["new1"].Value())
	}
}

func TestDamagedLocalFilesCostNoLearning(t *testing.T) {
	for _, name := range []string{ledgerName, pendingName, journalName, usageName, catalogName + "/head", spoolName + "/stray"} {
		w := newWorld(t, 1, 3)
		w.write(localName+"/"+name, `{"format": 1, "mem`)
		w.add("added")
		if w.expect("old1 new1 new2 new3 added"); len(must(w.History("LRN-5"))) != 1 {
			t.Errorf("after damage to %s, the history lacks the next change", name)
		}
	}
}

func TestNewerLedgerIsLeftAlone(t *testing.T) {
	w := newWorld(t, 0, 1)
	w.write(localName+"/"+ledgerName, `{"format": 99}`)
	if _, err := w.update(nil); !errors.Is(err, ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

func TestNothingUnreadableIsPublished(t *testing.T) {
	w := newWorld(t, 0, 1)
	deep := schema.Value(strings.Repeat("[", schema.MaxDepth) + strings.Repeat("]", schema.MaxDepth))
	for _, tier := range []schema.Tier{schema.L1, schema.L3} {
		_, err := w.update(func(tx *Tx) error {
			tx.Add(learning("deep").With("nest", deep), tier)
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("in %s: got %v", tier, err)
		}
	}
	w.expect("new1")
}

func TestReadersBesideWriters(t *testing.T) {
	for _, above := range []int64{0, 1} {
		w := newWorld(t, 30, 3)
		w.InPlaceAbove = above
		ctx, done := context.WithCancel(t.Context())
		var readers, writers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for most := 33; ctx.Err() == nil; {
					seen, err := w.look()
					if err != nil || len(seen) < most {
						t.Errorf("a reader saw %d learnings after %d: %v", len(seen), most, err)
						return
					}
					most = len(seen)
				}
			})
		}
		for k := range 2 {
			writers.Go(func() {
				other := worldAt(t, w.Path())
				other.InPlaceAbove = above
				for n := range 40 {
					_, err := other.update(adding(learning(fmt.Sprint("writer", k, n))))
					if err == nil {
						_, err = other.update(func(tx *Tx) error { return tx.Promote(fmt.Sprint("LRN-", 20+n), schema.L1) })
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		done()
		if readers.Wait(); len(w.stored()) != 113 {
			t.Errorf("%d learnings, want 113", len(w.stored()))
		}
	}
}

func TestLockIsWaitedForButNotForever(t *testing.T) {
	w := newWorld(t, 0, 1)
	other := flock.New(w.Path(lockName))
	w.ok(other.Lock())
	w.LockWait = 20 * time.Millisecond
	if _, err := w.update(adding(learning("refused"))); !errors.Is(err, filelock.ErrHeld) || len(w.seen()) != 1 {
		t.Errorf("got %v", err)
	}
	w.ok(other.Unlock()) // the wait that was given up now gets the lock, and must let go of it
	w.LockWait = time.Minute
	w.add("added")
	w.expect("new1 added")
}

func TestCopyThatDiffersOnlyInSpacesIsNotStoredAgain(t *testing.T) {
	spellings := [][2]string{{"disk is full", "delete the logs"}, {"disk  is\tfull ", "delete\r\nthe logs"}, {"disk\u00a0is full", "delete the\n  logs"}}
	for _, tier := range []schema.Tier{schema.L1, schema.L3} {
		for first := range spellings {
			w := newWorld(t, 0, 0)
			for i := range spellings {
				spelling := spellings[(first+i)%len(spellings)]
				l := schema.NewLearning(spelling[0], spelling[1])
				w.do(func(tx *Tx) error {
					if _, duplicate := tx.Add(l, tier); duplicate != (i > 0) {
						t.Errorf("in %s, %q: duplicate is %v", tier, spelling, duplicate)
					}
					return nil
				})
				w.save(w.read(), l)
			}
			if w.pass(); len(w.stored()) != 1 {
				t.Errorf("in %s: %q", tier, w.stored().patterns())
			}
		}
	}
}

func TestLearningsInASecondListAreTakenIn(t *testing.T) {
	w := newWorld(t, 0, 1)
	m := w.read()
	m.Fields = m.Fields.With("learnings", "["+learning("beside").Value()+"]")
	for range 2 {
		w.save(m)
		w.pass()
		w.expect("new1 beside")
	}
	if list := w.read().Fields.Get("learnings"); list != "[]" {
		t.Errorf("the second list is %s", list)
	}
}

func TestRepairRefusesAHugeFileUnread(t *testing.T) {
	w := newWorld(t, 0, 1)
	w.ok(os.Truncate(w.Path(MemoryName), mostSalvaged+1))
	w.env.Repair = true
	_, err := w.update(nil)
	if _, ok := errors.AsType[*TooLargeError](err); !ok {
		t.Errorf("got %v", err)
	}
}
