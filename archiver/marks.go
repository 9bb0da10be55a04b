package archiver

import (
	"fmt"
	"strings"

	"github.com/memkeep/memkeep/internal/marker"
	"github.com/memkeep/memkeep/schema"
)

// A Mark is something said about a learning that changes how it decays.
type Mark string

// The marks.
const (
	MarkUsed    Mark = "used"    // a reference: restarts the clock, adds 60 days, and lifts L3 to L2
	MarkDone    Mark = "done"    // ends a commitment, action, deadline, project or runbook
	MarkRetain  Mark = "retain"  // never decays
	MarkActive  Mark = "active"  // restarts the clock
	MarkPromote Mark = "promote" // a candidate for MEMORY.md
)

// Mark applies a mark to a learning.
func (s *State) Mark(id string, mark Mark) error {
	l, tier, err := s.needVisible(id)
	if err != nil {
		return err
	}
	marked := l
	switch mark {
	case MarkUsed:
		marked = l.With(schema.FieldReferencedAt, schema.Time(latest(s.in.Now, l.Get(schema.FieldReferencedAt).Time())))
		if tier == schema.L3 && !isSuperseded(l) {
			s.move(marked, schema.L2, Promoted, "it was used")
			return nil
		}
	case MarkDone:
		if l.Get(schema.FieldDoneAt) == "" {
			marked = l.With(schema.FieldDoneAt, s.now())
		}
	case MarkRetain:
		marked = l.With(schema.FieldRetain, schema.True)
	case MarkActive:
		marked = l.With(schema.FieldActiveAt, s.now()).With(schema.FieldDoneAt, "")
	case MarkPromote:
		marked = l.With(schema.FieldPromote, schema.True)
	default:
		return &RuleError{fmt.Sprintf("%.40q is not a mark: use used, done, retain, active or promote", mark)}
	}
	if marked.Value() != l.Value() {
		s.change(marked, Marked, "marked "+string(mark))
	}
	return nil
}

// Unmark takes back [MarkRetain] or [MarkPromote]. It sets the field to false, which overrules a marker in the text,
// and which a repeated import leaves alone.
func (s *State) Unmark(id string, mark Mark) error {
	l, _, err := s.needVisible(id)
	if err != nil {
		return err
	}
	switch {
	case mark != MarkRetain && mark != MarkPromote:
		return &RuleError{fmt.Sprintf("%.40q cannot be taken back: use retain or promote", mark)}
	case mark == MarkRetain && isRetained(l):
		s.change(l.With(schema.FieldRetain, schema.False), Marked, "no longer marked retain")
	case mark == MarkPromote && WantsPromotion(l):
		s.change(l.With(schema.FieldPromote, schema.False), Marked, "no longer marked promote")
	}
	return nil
}

// WantsPromotion reports whether a learning is marked for MEMORY.md and is not there yet.
func WantsPromotion(l schema.Learning) bool {
	if said := l.Get(schema.FieldPromote); said != "" {
		return said.Bool()
	}
	return markersOf(l).Promote
}

func isRetained(l schema.Learning) bool {
	if said := l.Get(schema.FieldRetain); said != "" {
		return said.Bool()
	}
	return markersOf(l).Retain
}

// hasNewMarker reports whether a learning has an ACTIVE marker whose time is not written to it yet.
func hasNewMarker(l schema.Learning) bool {
	return l.Get(schema.FieldActiveAt) == "" && markersOf(l).Active > 0
}

// markersOf returns the markers in all of a learning's texts.
func markersOf(l schema.Learning) marker.Set {
	var found marker.Set
	if !strings.Contains(string(l.Value()), "!--") { // JSON may spell the bracket before it with an escape
		return found
	}
	for _, m := range l.Value().Members() {
		found.Add(marker.Find(m.Value.Text()))
	}
	return found
}
