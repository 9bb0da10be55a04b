package catalog

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A model is an archive beside a plain list of what it should hold.
type model struct {
	Catalog
	t      *testing.T
	dice   *rand.Rand
	serial int
	want   []schema.Learning
}

func layouts() map[string]func([]schema.Learning) string {
	lines := func(all []schema.Learning) string { return schema.NewArchive(time.Now(), "", all) }
	pretty := func(all []schema.Learning) string {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(lines(all)), "", "    ")
		return out.String()
	}
	bare := func(all []schema.Learning) string {
		return string(must(json.Marshal(append([]schema.Learning{}, all...))))
	}
	return map[string]func([]schema.Learning) string{
		"one a line": lines, "pretty": pretty, "bare": bare,
		"CRLF":         func(all []schema.Learning) string { return strings.ReplaceAll(pretty(all), "\n", "\r\n") },
		"fields after": func(all []schema.Learning) string { return `{"learnings": ` + bare(all) + `, "last_updated": "]"}` },
		"commented":    func(all []schema.Learning) string { return "\ufeff// ours\n" + lines(all) },
	}
}

func newModel(t *testing.T, layout string, count int, above int64) *model {
	dir := t.TempDir()
	m := &model{t: t, dice: rand.New(rand.NewPCG(uint64(count), uint64(len(layout)))), Catalog: Catalog{
		Archive: filepath.Join(dir, "archive"), Dir: filepath.Join(dir, "catalog"), Temp: filepath.Join(dir, "temp"),
		Disk: disk.Disk{NoFlush: true}, InPlaceAbove: above,
	}}
	for range count {
		m.want = append(m.want, m.fresh())
	}
	m.write(layouts()[layout](m.want))
	return m
}

func (m *model) write(text string) {
	if err := os.WriteFile(m.Archive, []byte(text), 0o666); err != nil {
		m.t.Fatal(err)
	}
}

func (m *model) fresh() schema.Learning {
	m.serial++
	l := schema.NewLearning(fmt.Sprint("pätte]n, ", m.serial), "fix").With(schema.FieldID, schema.String(fmt.Sprint("LRN-", m.serial)))
	return l.With(schema.FieldTier, []schema.Value{`"L2"`, `"L3"`}[min(m.dice.IntN(5), 1)])
}

// edits makes up changes among the last few learnings, and makes them in the list.
func (m *model) edits(among, adds int) (edits []archiver.Edit) {
	for _, back := range m.dice.Perm(min(among, len(m.want)))[:min(len(m.want), m.dice.IntN(4))] {
		l := &m.want[len(m.want)-1-back]
		now := []schema.Learning{
			{}, l.With(schema.FieldTier, `"L2"`), l.With(schema.FieldResolution, `"fox"`), l.With(schema.FieldHidden, schema.True),
			l.With(schema.FieldPattern, schema.String(l.Pattern()+"!")),
		}[m.dice.IntN(5)]
		edits, *l = append(edits, archiver.Edit{Was: *l, Now: now}), now
	}
	for range adds {
		m.want = append(m.want, m.fresh())
		edits = append(edits, archiver.Edit{Now: m.want[len(m.want)-1]})
	}
	m.want = slices.DeleteFunc(m.want, schema.Learning.IsZero)
	return edits
}

func (m *model) apply(edits []archiver.Edit) {
	m.t.Helper()
	before := must(m.Open())
	version := before.Version()
	must(before.Apply(edits, time.Now()))
	f, current := m.OpenCurrent()
	if !current {
		m.t.Fatal("the catalog is not current after a change")
	}
	defer f.Close()
	if ids, ok := f.Changed(version); len(edits) <= mostLogged && (!ok || len(ids) != len(edits)) {
		m.t.Fatalf("%d edits changed %v", len(edits), ids)
	}
	m.compare(f)
	for _, e := range edits {
		if _, found := f.ByID(e.Was.ID()); e.Now.IsZero() && found {
			m.t.Fatalf("%s is still found", e.Was.ID())
		}
	}
}

// compare checks the catalog against a fresh parse of the file, and both against the list.
func (m *model) compare(f *File) {
	m.t.Helper()
	text := must(os.ReadFile(m.Archive))
	fresh := must(m.FromText(string(text)))
	summary := f.Summary()
	summary.Highest = fresh.Highest() // the catalog remembers ids that are gone
	if !json.Valid(text) || summary != fresh.Summary() || f.Highest() < fresh.Highest() || !slices.Equal(f.header.Tracked, fresh.header.Tracked) ||
		!slices.Equal(f.rows(0, f.header.Rows), fresh.rows(0, len(m.want))) || fresh.header.Rows != len(m.want) {
		m.t.Fatalf("the catalog differs from a fresh parse of\n%.2000s", text)
	}
	for _, want := range m.want {
		byID, _ := f.ByID(want.ID())
		if byKey, _ := f.ByKey(want.Key()); byID.Value() != want.Value() || byKey.Value() != want.Value() {
			m.t.Fatalf("want %s, got %s and %s (%v)", want.Value(), byID.Value(), byKey.Value(), f.Err())
		}
	}
	if crlf := bytes.Count(text, []byte("\r\n")); crlf != 0 && crlf != bytes.Count(text, []byte("\n")) {
		m.t.Fatalf("mixed line ends in %q", text)
	}
}

func TestRandomEditsEqualAFreshParse(t *testing.T) {
	for layout := range layouts() {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			for _, count := range []int{0, 20} {
				m := newModel(t, layout, count, 1)
				for n := range 40 {
					m.apply(m.edits([]int{4, 100}[n%2], m.dice.IntN(2)))
				}
			}
		})
	}
}

func TestFoldingAndTheLongRewrite(t *testing.T) {
	for _, layout := range []string{"one a line", "CRLF"} {
		m := newModel(t, layout, 10, 1)
		m.apply(m.edits(4, mostRecent-20))
		m.apply(m.edits(4, 200))
		first := m.want[0]
		m.want = m.want[1:]
		m.apply([]archiver.Edit{{Was: first}})
		f := must(m.Open())
		if tracked := f.header.Tracked; len(f.header.Recent) != 0 || tracked[0] != f.header.Rows-len(tracked) {
			t.Errorf("%d rows are not folded, and the first of %d that will change is row %d", len(f.header.Recent), len(tracked), tracked[0])
		}
		f.Close()
		m.apply(m.edits(4, 1))
	}
}

func TestStraysAreListedAndReplaced(t *testing.T) {
	m := newModel(t, "bare", 2, 0)
	second, sentence := m.want[0].With(schema.FieldPattern, `"the same id"`), schema.LearningOf(`"a sentence"`)
	m.write("[" + string(m.want[0].Value()+","+second.Value()+`,"a sentence",`+m.want[1].Value()) + "]")
	f := must(m.Open())
	if strays := f.Strays(); len(strays) != 2 || strays[0].Value() != second.Value() || strays[1].Value() != sentence.Value() {
		t.Fatalf("got %v", strays)
	}
	f.Close()
	m.want = append(m.want, second.With(schema.FieldID, `"LRN-9"`))
	m.apply([]archiver.Edit{{Was: second, Now: m.want[2], Stray: 1}, {Was: sentence, Stray: 2}})
}

func TestOutsideEditIsNotOverwritten(t *testing.T) {
	m := newModel(t, "one a line", 5, 1)
	f := must(m.Open())
	m.write("[]")
	if changed, err := f.Apply(m.edits(4, 1), time.Now()); changed || !errors.Is(err, ErrStale) || must(m.ReadText()) != "[]" {
		t.Errorf("got %v, %v", changed, err)
	}
}

func TestIntentIsSetAsideAfterAnOutsideEdit(t *testing.T) {
	m := newModel(t, "one a line", 20, 1)
	edited := strings.Replace(must(m.ReadText()), `n, 20"`, `n, 99"`, 1)
	m.Disk.Fault = func(_, path string) error {
		if _, err := os.Stat(m.intentPath()); err == nil && path == m.Archive {
			return disk.ErrHalted
		}
		return nil
	}
	if changed, err := must(m.Open()).Apply([]archiver.Edit{{Was: m.want[18]}}, time.Now()); !changed || err == nil {
		t.Fatalf("got %v, %v", changed, err)
	}
	m.Disk.Fault = nil
	m.write(edited)
	if err := m.Recover(func(string) string { return m.Temp }); err != nil || must(m.ReadText()) != edited || disk.StampAt(m.Temp).Size == 0 {
		t.Errorf("%v; the archive is\n%s", err, must(m.ReadText()))
	}
}

func TestIntentOfALaterFormatIsRefusedAndKept(t *testing.T) {
	m := newModel(t, "one a line", 3, 0)
	var record bytes.Buffer
	later := struct {
		Format  int
		Patches string
	}{intentFormat + 1, "another shape"}
	if err := errors.Join(gob.NewEncoder(&record).Encode(later), os.WriteFile(m.intentPath(), record.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Open(); !errors.Is(err, disk.ErrNewerFormat) {
		t.Errorf("a reader got %v", err)
	}
	if err := m.Recover(func(name string) string { return name + ".aside" }); !errors.Is(err, disk.ErrNewerFormat) {
		t.Errorf("a writer got %v", err)
	}
}
