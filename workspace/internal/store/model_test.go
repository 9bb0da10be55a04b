package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// A model is agents, commands and the watch acting on one world in a random order, and what must come of it.
// Every version is captured, so nothing may be lost.
type model struct {
	*world
	dice     *rand.Rand
	serial   int
	views    [3]schema.Memory     // what each agent last read or saved
	archives [3][]schema.Learning // the archive as each agent last read it
	held     [3]*os.File          // the file that it read, if it still has that open

	resolutions map[string][]string // by pattern: the forms that it was given
	ids         map[string]string   // by pattern, once published
	forgotten   map[string]bool
	purged      []string
	health      string // as last set by a command
	steps       []string
}

// seeds returns how many seeds to try: all, or three with -short.
func seeds(all uint64) uint64 {
	if testing.Short() {
		return 3
	}
	return all
}

func TestRandomWriters(t *testing.T) {
	for seed := range seeds(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &model{
				world: newWorld(t, 0, 0), dice: rand.New(rand.NewPCG(seed, 0)),
				resolutions: map[string][]string{}, ids: map[string]string{}, forgotten: map[string]bool{},
			}
			m.InPlaceAbove, m.views = int64(seed%2), [3]schema.Memory{m.read(), m.read(), m.read()}
			if _, known := disk.HasWriter(m.Path(MemoryName)); !known {
				m.SpoolLife = New("").SpoolLife
			}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(m.steps, "\n"))
				}
			}()
			for range 80 {
				m.step()
			}
			for agent := range m.held {
				m.release(agent)
			}
			m.pass()
			m.verify()
		})
	}
}

func (m *model) note(what ...any) {
	m.steps = append(m.steps, strings.TrimSpace(fmt.Sprintln(what...)))
}

func (m *model) fresh() schema.Learning {
	m.serial++
	l := learning(fmt.Sprintf("p%03d", m.serial))
	m.resolutions[l.Pattern()] = []string{l.Resolution()}
	return l
}

func (m *model) step() {
	switch agent, roll := m.dice.IntN(len(m.views)), m.dice.IntN(20); {
	case roll < 4:
		m.note("agent", agent, "reads")
		m.archives[agent] = m.archived()
		m.release(agent)
		m.views[agent] = m.read()
		noneHeld := m.held == [3]*os.File{} // two saves into one displaced file, with no pass between, lose the first
		if roll == 0 && noneHeld && runtime.GOOS != "windows" {
			m.held[agent] = must(os.OpenFile(m.Path(MemoryName), os.O_RDWR, 0))
		}
	case roll < 9:
		m.change(agent)
		m.store(agent)
	case roll < 11:
		m.saveField(agent)
	case roll < 12:
		m.editArchive(agent)
	case roll < 14:
		m.note("the watch makes a pass")
		m.watch()
		m.verify()
	case roll < 15:
		n, captured := m.dice.IntN(40), m.captured
		m.ok(m.Stash(captured))
		hit, _ := m.failing(n, crash, nil)
		m.note("a pass crashes at", hit)
	default:
		m.command(roll - 15)
		m.verify()
	}
}

func (m *model) release(agent int) {
	if m.held[agent] != nil {
		m.ok(m.held[agent].Close())
		m.held[agent] = nil
	}
}

// change has an agent add a learning under the next id that it can see, and perhaps do more.
func (m *model) change(agent int) {
	view, top := &m.views[agent], int64(0)
	view.Learnings = slices.Clone(view.Learnings)
	for _, l := range view.Learnings {
		top = max(top, l.Number())
	}
	switch roll := m.dice.IntN(10); {
	case roll == 0:
		view.Learnings = nil
	case roll == 1:
		view.Revision = ""
	case roll == 2 && len(view.Learnings) > 0:
		view.Learnings = view.Learnings[1:]
	case roll == 3 && len(view.Learnings) > 0:
		view.Learnings[0] = view.Learnings[0].With("note", schema.String(fmt.Sprint(m.serial)))
	}
	l := m.fresh()
	if m.dice.IntN(4) > 0 {
		l = l.With(schema.FieldID, schema.String(fmt.Sprint("LRN-", top+1)))
	}
	if view.Learnings = append(view.Learnings, l); view.Revision == "" {
		m.health = "" // with no base, a stale field counts as a change
	}
}

// saveField has an agent save a shared field from whatever it last read, and checks that the pass after it keeps each
// saved field or names it.
func (m *model) saveField(agent int) {
	m.watch()
	m.release(agent)
	view := &m.views[agent]
	view.Fields = view.Fields.With(fmt.Sprint("field", m.dice.IntN(3)), schema.String(fmt.Sprint(m.dice.IntN(3))))
	if m.dice.IntN(2) == 0 {
		view.Fields = view.Fields.With("updated_by", schema.String(fmt.Sprint("@Agent", agent)))
	}
	if view.Revision == "" {
		m.health = ""
	}
	m.store(agent)
	reported := overruled(m.watch())
	now := m.read().Fields
	for _, saved := range view.Fields.Members() {
		if saved.Name != "updated_by" && now.Get(saved.Name) != saved.Value && !strings.Contains(reported, saved.Name) {
			m.t.Fatalf("%s was saved as %s and is %s, but the pass reported only %q", saved.Name, saved.Value, now.Get(saved.Name), reported)
		}
	}
}

// editArchive has an agent delete the archive, or save it from its last read with an entry under any id.
func (m *model) editArchive(agent int) {
	m.pass()
	if m.dice.IntN(4) == 0 && len(m.archived()) > 0 {
		m.note("agent", agent, "deletes the archive")
		m.ok(os.Remove(m.Path(ArchiveName)))
	} else {
		l := m.fresh().With(schema.FieldID, schema.String(fmt.Sprint("LRN-", 1+m.dice.IntN(m.serial+1))))
		saved := slices.Insert(slices.Clone(m.archives[agent]), m.dice.IntN(len(m.archives[agent])+1), l)
		m.saveArchive(saved...)
		m.note("agent", agent, "saves the archive", m.text(ArchiveName))
	}
	m.pass()
	m.verify()
}

func (m *model) store(agent int) {
	text := m.views[agent].String()
	m.note("agent", agent, "saves", m.views[agent].Value())
	switch held := m.held[agent]; {
	case held != nil:
		_, err := held.WriteAt([]byte(text), 0)
		m.ok(errors.Join(err, held.Truncate(int64(len(text)))))
		m.release(agent)
	case m.dice.IntN(2) == 0 || m.held != [3]*os.File{}: // a rename would leave another agent writing to a file with no name
		m.write(MemoryName, text)
	default:
		m.write("saved", text)
		m.ok(os.Rename(m.Path("saved"), m.Path(MemoryName)))
	}
	m.capture()
}

func (m *model) command(roll int) {
	patterns := slices.Sorted(maps.Keys(m.ids))
	if roll < 2 || len(patterns) == 0 {
		l := m.fresh()
		m.ids[l.Pattern()] = m.add(l.Pattern())
		m.note("add", l.Pattern())
		return
	}
	pattern := patterns[m.dice.IntN(len(patterns))]
	id := m.ids[pattern]
	switch roll = m.dice.IntN(5); {
	case roll == 0:
		m.note("forget", pattern)
		m.do(func(tx *Tx) error { return tx.Forget(id) })
		m.forgotten[pattern] = true
	case roll == 1:
		m.note("purge", pattern)
		m.do(purging(id))
		m.purged = append(m.purged, pattern)
		delete(m.ids, pattern)
		delete(m.resolutions, pattern)
	case roll == 2 && !m.forgotten[pattern]:
		m.note("promote", pattern)
		m.do(func(tx *Tx) error { return tx.Promote(id, schema.L1) })
	case roll == 3:
		m.note("edit", pattern)
		text := fmt.Sprint("better ", len(m.steps))
		m.do(func(tx *Tx) error {
			l, _, _ := tx.Find(id)
			return tx.Edit(l.With(schema.FieldResolution, schema.String(text)), "edited")
		})
		m.resolutions[pattern] = append(m.resolutions[pattern], text)
	default:
		m.health = fmt.Sprint("set at ", len(m.steps))
		m.note(m.health)
		m.do(func(tx *Tx) error {
			tx.SetFields(tx.Memory().Fields.With("health", schema.String(m.health)), "set")
			return nil
		})
	}
}

func (m *model) verify() {
	m.t.Helper()
	m.expect(strings.Join(slices.Collect(maps.Keys(m.resolutions)), " "))
	for pattern, l := range m.stored() {
		if id, published := m.ids[pattern]; published && id != l.ID() {
			m.t.Fatalf("%s went from %s to %s", pattern, id, l.ID())
		}
		m.ids[pattern] = l.ID()
		if forms := m.resolutions[pattern]; l.Resolution() != forms[len(forms)-1] || l.Hidden() != m.forgotten[pattern] {
			m.t.Fatalf("a stale write changed %s", l.Value())
		}
	}
	if now := m.read(); len(now.Learnings) > 3 || m.health != "" && now.Fields.Get("health").Text() != m.health {
		m.t.Fatalf("want three learnings at most and the health %q:\n%s", m.health, now)
	}
	if m.purged != nil {
		m.expectErased(m.purged...)
	}
}
