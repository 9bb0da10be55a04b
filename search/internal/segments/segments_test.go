package segments

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/memkeep/memkeep/search/internal/generations"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(id string, terms ...string) Entry {
	e := Entry{Record: Record{ID: id, Length: Counts{Pattern: len(terms)}}, Terms: map[string]Counts{}}
	for _, term := range terms {
		e.Terms[term] = e.Terms[term].Plus(Counts{Pattern: 1})
	}
	return e
}

func newWriter(t *testing.T, folder generations.Folder, base *Set) *Writer {
	t.Helper()
	draft, err := folder.NewDraft(folder.Epoch())
	must(t, err)
	w, err := NewWriter(draft, base)
	must(t, err)
	t.Cleanup(w.Close)
	return w
}

// answers is everything that ranking can ask a set about some terms.
func answers(t *testing.T, s *Set, terms []string) []any {
	t.Helper()
	entries, length := s.Totals()
	all := []any{entries, length}
	selection := Selection{Limit: 10, Strength: func(count, length Counts) float64 { return float64(count.Pattern) / float64(length.Pattern) }}
	for i, term := range terms {
		frequency, err := s.Frequency(term)
		must(t, err)
		completions, err := s.Completions(term[:1], 3)
		must(t, err)
		all = append(all, frequency, completions)
		selection.Terms = append(selection.Terms, Weighted{term, float64(i + 1)})
	}
	best, err := s.Best(selection)
	must(t, err)
	return append(all, best)
}

// Under every merge policy, generations answer as a set does that was built in memory at once.
func TestGenerationsAnswerAsASetInMemory(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	terms := []string{"disk", "dns", "drain", "lock", "leak", "pod"}
	folder := generations.Folder(t.TempDir())
	stored := new(Set)
	defer func() { stored.Close() }()
	live := map[string]Entry{}
	for round := range 16 {
		var ids []string
		var added []Entry
		for _, n := range dice.Perm(60)[:dice.IntN(20)] {
			id := fmt.Sprint("LRN-", n)
			ids = append(ids, id)
			delete(live, id)
			if dice.IntN(4) > 0 {
				live[id] = entry(id, terms[dice.IntN(6)], terms[dice.IntN(6)], terms[dice.IntN(6)])
				added = append(added, live[id])
			}
		}
		w := newWriter(t, folder, stored)
		must(t, w.Delete(ids))
		must(t, w.Add(added))
		policy := MergePolicy(round % 4)
		generation, err := w.Publish(t.Context(), fmt.Sprint(round), policy)
		must(t, err)
		next, err := OpenGeneration(generation)
		must(t, err)
		stored.Close()
		stored = next

		fresh := new(Set)
		must(t, fresh.Add(slices.Collect(maps.Values(live))))
		if got, want := answers(t, stored, terms), answers(t, fresh, terms); !reflect.DeepEqual(got, want) {
			t.Fatalf("round %d:\n%v\nwant\n%v", round, got, want)
		}
		if stored.Version() != fmt.Sprint(round) || policy == MergeAll && len(stored.parts) != 1 {
			t.Fatalf("round %d: version %q in %d segments", round, stored.Version(), len(stored.parts))
		}
	}
}

func TestBestKeepsAShortPatternThatIsCovered(t *testing.T) {
	s := new(Set)
	long := entry("long", "a", "b", "c", "x", "y", "z")
	short := entry("short", "a")
	filtered := entry("filtered", "a", "b", "c")
	long.Facets = []string{"tier=l2"}
	short.Facets = []string{"tier=l3"}
	must(t, s.Add([]Entry{long, short, filtered}))
	best, err := s.Best(Selection{
		Terms:    []Weighted{{"a", 1}, {"b", 1}, {"c", 1}},
		Strength: func(Counts, Counts) float64 { return 1 },
		Facets:   [][]string{{"tier=l2", "tier=l3"}},
		Limit:    1,
	})
	must(t, err)
	if len(best) != 2 || best[0].ID != "long" || best[1].ID != "short" {
		t.Errorf("got %+v, want long by its sum and short by its cover", best)
	}
}

// Left to itself, Bleve would try the merge again for ever.
func TestAMergeThatFailsIsReported(t *testing.T) {
	folder := generations.Folder(t.TempDir())
	w := newWriter(t, folder, new(Set))
	must(t, w.Add([]Entry{entry("a", "disk")}))
	must(t, w.Add([]Entry{entry("b", "lock")}))
	for n := range 200 { // folders take the names that the merged segment could get
		_ = os.Mkdir(filepath.Join(w.draft.Path, "store", fmt.Sprintf("%012x.zap", n)), 0o700)
		_ = os.WriteFile(filepath.Join(w.draft.Path, "store", fmt.Sprintf("%012x.zap", n), "file"), nil, 0o600)
	}
	if generation, err := w.Publish(t.Context(), "1", MergeAll); err == nil {
		generation.Release()
		t.Error("the generation was published")
	}
}
