package store

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

const day = 24 * time.Hour

func TestJournalKeepsItsNewerHalf(t *testing.T) {
	w := newWorld(t, 0, 0)
	line := `{"format":1,"id":"old","reason":"` + strings.Repeat("x", 1<<20) + "\"}\n"
	w.write(localName+"/"+journalName, strings.Repeat(line, journalSize>>20))
	id := w.add("added")
	if size := disk.StampAt(w.Local(journalName)).Size; size > journalSize/2 || size < journalSize/4 || len(must(w.History(id))) != 1 {
		t.Errorf("the journal has %d bytes, and %v", size, must(w.History(id)))
	}
}

func TestBasesAreKeptForADayAndThenByRoom(t *testing.T) {
	w := newWorld(t, 0, 0)
	for name, base := range map[string]struct {
		age  time.Duration
		size int64
	}{"large and fresh": {23 * time.Hour, 2 * basesSize}, "within room": {2 * day, 1000}, "beyond room": {3 * day, basesSize}} {
		path, at := w.Local(basesName, name), time.Now().Add(-base.age)
		w.write(localName+"/"+basesName+"/"+name, "")
		w.ok(os.Truncate(path, base.size))
		w.ok(os.Chtimes(path, at, at))
	}
	for _, c := range []struct {
		after time.Duration
		want  string
	}{{time.Hour - time.Minute, "[- large and fresh - within room]"}, {31 * day, "[]"}} {
		w.ok(os.Remove(w.Local("compacted")))
		if w.compact(time.Now().Add(c.after)); fmt.Sprint(must(os.ReadDir(w.Local(basesName)))) != c.want {
			t.Errorf("after %s: %v, want %s", c.after, must(os.ReadDir(w.Local(basesName))), c.want)
		}
	}
}

func TestSpoolEmpties(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.pass()
	w.SpoolLife = time.Hour
	w.add("one")
	w.add("two")
	if left := w.pass().Spooled; left != 2 {
		t.Errorf("%d young files are in the spool, want 2", left)
	}
	if w.SpoolLife = 0; w.pass().Spooled != 0 || len(must(os.ReadDir(w.Local(spoolName)))) != 0 {
		t.Error("old files are in the spool")
	}
}

func TestUsageKeepsWhatTheRulesAskFor(t *testing.T) {
	w, now := newWorld(t, 0, 0), time.Now().Truncate(time.Second)
	w.RecordHits(now.Add(-400*day), "ancient")
	w.RecordHits(now.Add(-200*day), "rare")
	w.RecordHits(now.Add(-100*day), "rare")
	for n := 0; disk.StampAt(w.Local(usageName)).Size <= usageSize; n++ {
		w.RecordHits(now.Add(-time.Duration(n)*time.Hour), "common", strings.Repeat("x", 200))
	}
	w.compact(now.Add(2 * time.Hour))
	hits := w.Hits()
	if size := disk.StampAt(w.Local(usageName)).Size; size > usageSize/2 || hits["ancient"] != nil || len(hits["rare"]) != 1 || !hits["common"][len(hits["common"])-1].Equal(now) {
		t.Errorf("%d bytes; ancient %v, rare %v", size, hits["ancient"], hits["rare"])
	}
}
