package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// A loneWriter is the only one to save memory.json, beside a watch that makes its passes at any moment.
type loneWriter struct {
	*world
	dice                       *rand.Rand
	keepsBuffer, dropsRevision bool
	buffer                     schema.Memory
	saves                      int

	// What it would end with if there were no watch.
	handoff     schema.Value
	resolutions map[string]string // by pattern
}

func TestLoneWriterEndsAsItWouldWithoutTheWatch(t *testing.T) {
	for seed := range seeds(18) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := &loneWriter{
				world: newWorld(t, 0, 0), dice: rand.New(rand.NewPCG(seed, 1)), resolutions: map[string]string{},
				keepsBuffer: seed%3 == 1, dropsRevision: seed%3 == 2,
			}
			w.buffer = w.read()
			w.handoff = w.buffer.Fields.Get("context_handoff")
			for range 60 {
				w.step()
			}
			w.quiet = time.Hour
			w.watch()
			if got := w.read().Fields.Get("context_handoff"); !got.Equal(w.handoff) {
				t.Errorf("the handoff is %s, want %s", got, w.handoff)
			}
			stored := w.stored()
			for pattern, resolution := range w.resolutions {
				if got := stored[pattern].Resolution(); got != resolution {
					t.Errorf("%s has the resolution %q, want %q", pattern, got, resolution)
				}
			}
		})
	}
}

func (w *loneWriter) step() {
	w.quiet = []time.Duration{0, time.Hour}[w.dice.IntN(2)]
	switch w.dice.IntN(8) {
	case 0:
		w.before("rename", pendingName, w.edit) // after the pass has read the file
	case 1:
		w.before("exchange", MemoryName, w.edit) // after it has looked for the last time
	case 2, 3:
	default:
		w.edit()
		return
	}
	w.watch()
	w.Disk.Fault = nil
}

// edit reads, makes one or two changes, and saves.
func (w *loneWriter) edit() {
	w.saves++
	if !w.keepsBuffer {
		w.buffer = w.read()
	}
	if w.dropsRevision {
		w.buffer.Revision = ""
	}
	w.buffer.Learnings = slices.Clone(w.buffer.Learnings)
	if w.keepsBuffer && w.saves == 1 { // each later save carries this
		w.setField("task", `"deploy"`)
	}
	for n := range 1 + w.dice.IntN(2) {
		w.change(fmt.Sprint(w.saves, "-", n))
	}
	w.buffer.Fields = w.buffer.Fields.With("last_updated", schema.String(fmt.Sprint(w.saves)))
	if w.dice.IntN(2) == 0 {
		w.save(w.buffer)
	} else {
		w.write("saved", w.buffer.String())
		w.ok(os.Rename(w.Path("saved"), w.Path(MemoryName)))
	}
	w.capture()
}

func (w *loneWriter) change(name string) {
	learnings := w.buffer.Learnings
	switch roll := w.dice.IntN(6); {
	case roll == 0:
		l := numbered(100*w.saves+len(learnings), "p"+name)
		w.buffer.Learnings = append(w.buffer.Learnings, l)
		w.resolutions[l.Pattern()] = l.Resolution()
	case roll == 1 && len(learnings) > 0:
		last := &learnings[len(learnings)-1]
		*last = last.With(schema.FieldResolution, schema.String("corrected in "+name))
		w.resolutions[last.Pattern()] = last.Resolution()
	case roll == 2 && !w.dropsRevision: // with no base, a gap is no removal
		w.setField("step", "")
	case roll == 3:
		w.setField("step", schema.String(fmt.Sprint(w.dice.IntN(2))))
	default:
		w.changeField("count", func(n schema.Value) schema.Value { return n + "1" }) // one digit for each increment
	}
}

func (w *loneWriter) setField(name string, value schema.Value) {
	w.changeField(name, func(schema.Value) schema.Value { return value })
}

// changeField changes a member of the handoff, both in what the writer has read and in what it must end with.
func (w *loneWriter) changeField(name string, change func(schema.Value) schema.Value) {
	handoff := w.buffer.Fields.Get("context_handoff")
	w.buffer.Fields = w.buffer.Fields.With("context_handoff", handoff.With(name, change(handoff.Get(name))))
	w.handoff = w.handoff.With(name, change(w.handoff.Get(name)))
}

// overruled returns what a pass has reported of values that it did not keep.
func overruled(result Result) (reasons string) {
	for _, c := range result.Changes {
		if c.Action == archiver.Overruled {
			reasons += c.Reason + "\n"
		}
	}
	return reasons
}

func TestSecondSaveFromOneReadCounts(t *testing.T) {
	w := newWorld(t, 0, 1)
	first := w.text(MemoryName)
	for _, text := range []string{strings.NewReplacer("HEALTHY", "DEGRADED", `"locked": false`, `"locked": true`).Replace(first), first} {
		w.write(MemoryName, text)
		want := w.read()
		reported := overruled(w.pass())
		if got := w.read(); !got.Fields.Equal(want.Fields) || reported != "" {
			t.Fatalf("saved %s, and got %s with the report %q", want.Fields, got.Fields, reported)
		}
	}
}

func TestStampWaitsForQuietAndATrimDoesNot(t *testing.T) {
	w := newWorld(t, 0, 2)
	w.quiet = 0
	w.save(w.read(), numbered(3, "third"))
	saved := w.text(MemoryName)
	if !w.watch().Postponed || w.text(MemoryName) != saved {
		t.Error("a stamp did not wait")
	}
	w.save(w.read(), numbered(4, "fourth"))
	if w.watch().Postponed || len(w.read().Learnings) != 3 {
		t.Error("a trim waited")
	}
}
