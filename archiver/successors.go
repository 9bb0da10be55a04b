package archiver

import "github.com/memkeep/memkeep/schema"

// Supersede retires an outdated learning in favour of a newer one. The old one goes to L3 and points to the new one.
func (s *State) Supersede(oldID, newID string) error {
	old, _, err := s.need(oldID)
	if err != nil {
		return err
	}
	successor, _, err := s.need(newID)
	if err != nil {
		return err
	}
	if oldID == newID {
		return &RuleError{oldID + " already says exactly this, and cannot supersede itself"}
	}
	s.edit(successor, successor.With(schema.FieldSupersedes, old.Get(schema.FieldID)).With(schema.FieldSupersededBy, ""), "it supersedes "+oldID)
	s.retire(old, successor)
	return nil
}

func (s *State) retire(old, successor schema.Learning) {
	old = unpinned(old).With(schema.FieldSupersededBy, successor.Get(schema.FieldID))
	s.sink(old, Superseded, "Superseded", "superseded by "+successor.ID())
}

// visibleAlong follows a link from a learning to the first one that is not hidden.
func (s *State) visibleAlong(link schema.Field, l schema.Learning) (schema.Learning, bool) {
	passed := map[string]bool{l.ID(): true}
	for {
		next, _, ok := s.Find(l.Get(link).Text())
		if !ok || passed[next.ID()] {
			return schema.Learning{}, false
		}
		if !next.Hidden() {
			return next, true
		}
		passed[next.ID()] = true
		l = next
	}
}

// leaveChain is called for a learning that has just been hidden or erased. What it superseded passes to its own
// successor or, if it has none, holds again.
func (s *State) leaveChain(gone schema.Learning) {
	old, ok := s.visibleAlong(schema.FieldSupersedes, gone)
	if !ok || !isSuperseded(old) || s.hasVisibleSuccessor(old) {
		return
	}
	if heir, ok := s.visibleAlong(schema.FieldSupersededBy, gone); ok {
		s.change(old.With(schema.FieldSupersededBy, heir.Get(schema.FieldID)), Superseded, "superseded by "+heir.ID())
		if s.purgedIDs[gone.ID()] {
			s.update(heir.With(schema.FieldSupersedes, old.Get(schema.FieldID)))
		}
		return
	}
	s.move(old.With(schema.FieldSupersededBy, ""), schema.L2, Restored, "it holds again, since "+gone.ID()+", which superseded it, is gone")
}

func (s *State) hasVisibleSuccessor(l schema.Learning) bool {
	successor, _, ok := s.Find(l.Get(schema.FieldSupersededBy).Text())
	return ok && !successor.Hidden()
}

// rejoinChain is called for a learning that has just come out of hiding. It supersedes again what it did before.
func (s *State) rejoinChain(back schema.Learning) {
	old, ok := s.visibleAlong(schema.FieldSupersedes, back)
	if ok && !isSuperseded(old) {
		s.retire(old, back)
	}
}
