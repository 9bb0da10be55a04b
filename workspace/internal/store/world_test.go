package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
)

// A world is a state folder, with what agents and commands can do to it. L1 holds three learnings and L2 four.
type world struct {
	*Store
	t   *testing.T
	env Env
	// captured is the versions that the next update is given, and quiet how long memory.json seems to have been quiet.
	captured []Capture
	quiet    time.Duration
}

// A sidecar has seen what a test says.
type sidecar struct {
	captured []Capture
	quiet    time.Duration
}

func (s sidecar) Captured(Capture) []Capture { return s.captured }

func (s sidecar) Quiet() time.Duration { return s.quiet }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// scratch returns a folder in memory where the system has one, since these tests make thousands of workspaces.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "memkeep-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func worldAt(t *testing.T, dir string) *world {
	config := schema.DefaultConfig()
	config.Tiers[schema.L1], config.Tiers[schema.L2] = schema.TierLimits{MaxItems: 3}, schema.TierLimits{MaxItems: 4}
	w := &world{Store: New(dir), t: t, env: Env{Config: config, Now: time.Now}, quiet: time.Hour}
	w.Disk.NoFlush, w.SpoolLife = true, 0
	w.LockWait = time.Hour // so that a stalled machine fails no test, and a deadlock ends in go test's dump of the stacks
	return w
}

// newWorld has the learnings "old1"... in the archive and "new1"... in memory.json, and has had its first pass.
func newWorld(t *testing.T, archived, active int) *world {
	w := worldAt(t, filepath.Join(scratch(t), "state"))
	w.ok(os.Mkdir(w.Path(), 0o777))
	var all []schema.Learning
	for n := 1; n <= archived; n++ {
		all = append(all, numbered(n, fmt.Sprint("old", n)))
	}
	for n := 1; n <= active; n++ {
		all = append(all, numbered(archived+n, fmt.Sprint("new", n)))
	}
	m := schema.NewMemory(time.Now())
	m.Learnings = all[archived:]
	w.write(MemoryName, m.String())
	w.write(ArchiveName, schema.NewArchive(time.Now(), "", all[:archived]))
	w.pass()
	return w
}

// fork returns a copy of the world, as a backup would make it.
func (w *world) fork() *world {
	other := worldAt(w.t, filepath.Join(scratch(w.t), "state"))
	other.InPlaceAbove, other.Halfway = w.InPlaceAbove, w.Halfway
	w.ok(os.CopyFS(other.Path(), os.DirFS(w.Path())))
	return other
}

func learning(pattern string) schema.Learning { return schema.NewLearning(pattern, "fix for "+pattern) }

func numbered(n int, pattern string) schema.Learning {
	return learning(pattern).With(schema.FieldID, schema.String(fmt.Sprint("LRN-", n)))
}

func (w *world) text(name string) string { return string(must(os.ReadFile(w.Path(name)))) }

func (w *world) write(name, text string) { w.ok(os.WriteFile(w.Path(name), []byte(text), 0o666)) }

func (w *world) read() schema.Memory { return must(schema.ParseMemory(w.text(MemoryName))) }

// save writes memory.json in place and with no lock, with more learnings.
func (w *world) save(m schema.Memory, more ...schema.Learning) {
	m.Learnings = slices.Concat(m.Learnings, more)
	w.write(MemoryName, m.String())
}

// capture keeps memory.json for the next pass, as the watch does.
func (w *world) capture() { w.captured = append(w.captured, must(w.Capture())) }

func (w *world) update(fn func(*Tx) error) (Result, error) {
	env := w.env
	env.Sidecar = sidecar{w.captured, w.quiet}
	w.captured = nil
	return w.Update(w.t.Context(), env, fn)
}

func (w *world) do(fn func(*Tx) error) Result {
	w.t.Helper()
	result, err := w.update(fn)
	w.ok(err)
	return result
}

func (w *world) pass() Result {
	w.t.Helper()
	return w.do(nil)
}

// watch makes one pass of the watch.
func (w *world) watch() Result {
	w.t.Helper()
	w.env.Passive = true
	defer func() { w.env.Passive = false }()
	return w.pass()
}

func (w *world) repair() []Repair {
	w.t.Helper()
	w.env.Repair = true
	defer func() { w.env.Repair = false }()
	return w.pass().Repairs
}

func adding(l schema.Learning) func(*Tx) error {
	return func(tx *Tx) error {
		tx.Add(l, schema.L1)
		return nil
	}
}

func purging(id string) func(*Tx) error {
	return func(tx *Tx) error {
		_, err := tx.Erase(id)
		return err
	}
}

// add returns the id that a new learning was given.
func (w *world) add(pattern string) (id string) {
	w.t.Helper()
	w.do(func(tx *Tx) error {
		l, _ := tx.Add(learning(pattern), schema.L1)
		id = l.ID()
		return nil
	})
	return id
}

// A census is the learnings by pattern.
type census map[string]schema.Learning

func (c census) patterns() []string { return slices.Sorted(maps.Keys(c)) }

func count(all []schema.Learning) (census, error) {
	c, ids := census{}, map[string]bool{}
	for _, l := range all {
		if !c[l.Pattern()].IsZero() || ids[l.ID()] || l.ID() == "" {
			return nil, fmt.Errorf("%s shares its pattern or its id, or has none", l.Value())
		}
		c[l.Pattern()], ids[l.ID()] = l, true
	}
	return c, nil
}

// stored reads the two files with another JSON reader than memkeep's, and fails the test if anything stands twice.
func (w *world) stored() census {
	w.t.Helper()
	var files struct {
		Archived []schema.Learning `json:"learnings"`
		Active   []schema.Learning `json:"recent_learnings"`
	}
	w.ok(errors.Join(json.Unmarshal([]byte(w.text(MemoryName)), &files), json.Unmarshal([]byte(w.text(ArchiveName)), &files)))
	c, err := count(slices.Concat(files.Archived, files.Active))
	w.ok(err)
	return c
}

func (w *world) look() (census, error) {
	var all []schema.Learning
	err := w.View(Env{Config: w.env.Config, Now: time.Now}, func(tx *Tx) error {
		all = nil
		for l := range tx.All() {
			all = append(all, l)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return count(all)
}

// seen is what a reading command sees.
func (w *world) seen() census {
	w.t.Helper()
	c, err := w.look()
	w.ok(err)
	return c
}

// expect checks that the two files hold exactly the patterns.
func (w *world) expect(patterns string) {
	w.t.Helper()
	if got, want := w.stored().patterns(), slices.Sorted(strings.FieldsSeq(patterns)); !slices.Equal(got, want) {
		w.t.Fatalf("the files hold %v, want %v", got, want)
	}
}

// holders lists the files under the state folder that hold any of the texts.
func (w *world) holders(texts ...string) (names []string) {
	for _, text := range texts {
		if strings.Trim(text, "0123456789abcdef") == "" {
			w.t.Fatalf("look for something other than %q: the digests in these files can spell it by chance", text)
		}
	}
	w.ok(fs.WalkDir(os.DirFS(w.Path()), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(w.text(name), text) }) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// before runs fn once, just before the next step of that name on a file of that name.
func (w *world) before(step, name string, fn func()) {
	w.Disk.Fault = func(s, path string) error {
		if do := fn; do != nil && s == step && filepath.Base(path) == name {
			fn = nil
			do()
		}
		return nil
	}
}
