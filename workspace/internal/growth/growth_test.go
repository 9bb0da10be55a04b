package growth_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/memkeep/memkeep/internal/nouserdata"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// Growth remembers parts of the archive, so it is compared with a plain count after changes of every kind.
func TestGrowthAgreesWithTheList(t *testing.T) {
	const size = 3000
	zone, random := time.FixedZone("east", 9*3600), rand.New(rand.NewPCG(1, 2))
	now := time.Date(2026, time.March, 18, 1, 0, 0, 0, zone)
	w, _, err := workspace.Init(t.Context(), t.TempDir(), workspace.Options{Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	entries := []string{`{"id":"undated","pattern":"no date"}`}
	for i := range size {
		at := now.Add(-time.Duration(random.IntN(2000)) * time.Hour)
		entries = append(entries, fmt.Sprintf(`{"id":"LRN-%d","pattern":"fault%[1]d","timestamp":%s}`, i, schema.Time(at)))
	}
	saveArchive := func(string) ([]workspace.Change, error) {
		entries = slices.Delete(entries, 700, 710)
		path := filepath.Join(filepath.Dir(w.MemoryPath()), "archived_memory.json")
		return nil, os.WriteFile(path, []byte("["+strings.Join(entries, ",\n")+"]"), 0o666)
	}
	for i, step := range []func(id string) ([]workspace.Change, error){
		saveArchive,
		func(id string) ([]workspace.Change, error) { return w.Forget(t.Context(), id) },
		func(id string) ([]workspace.Change, error) { return w.Promote(t.Context(), id, schema.L1) },
		func(id string) ([]workspace.Change, error) { return w.Purge(t.Context(), id) },
		func(string) ([]workspace.Change, error) { // a direct edit that no pass has merged
			return nil, os.WriteFile(w.MemoryPath(), []byte(`{"learnings":[{"pattern":"by hand"},{"id":"LRN-5","pattern":"fault5","hidden":true}]}`), 0o666)
		},
		saveArchive,
	} {
		if _, err := step(fmt.Sprint("LRN-", 1000+random.IntN(size-1000))); err != nil {
			t.Fatal(err)
		}
		days, err := w.Growth()
		got := map[string]int{}
		for _, d := range days {
			got[d.Day.Format(time.DateOnly)] = d.Count
		}
		inOrder := slices.IsSortedFunc(days, func(a, b workspace.DayCount) int { return a.Day.Compare(b.Day) })
		if want := countByDay(t, w, zone); err != nil || !inOrder || !maps.Equal(got, want) {
			t.Fatalf("step %d: got %v, %v\nwant %v", i, days, err, want)
		}
	}
}

func countByDay(t *testing.T, w *workspace.Workspace, zone *time.Location) map[string]int {
	t.Helper()
	all, err := w.List(workspace.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, l := range all.Learnings {
		counts[l.Created().In(zone).Format(time.DateOnly)]++
	}
	return counts
}
