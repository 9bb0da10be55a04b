package archiver

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/memkeep/memkeep/schema"
)

// formerLife is how long replaced content is recognised. No base is kept longer.
const formerLife = 30 * day

// Add stores a new learning in a tier. If one with the same content is known, that one takes the new fields, comes out of
// hiding, and is returned as a duplicate.
func (s *State) Add(l schema.Learning, tier schema.Tier) (stored schema.Learning, duplicate bool) {
	delete(s.records.Purged, l.Key()) // written on purpose, so no stale copy
	known, ok := s.byKey(l.Key())
	if !ok {
		return s.admit(l, tier, Added, "added"), false
	}
	known = s.edit(known, absorb(known, l), "added again with other fields")
	if known.Hidden() {
		known = s.unhide(known, tier, "added again")
	}
	return known, true
}

// An Arrival is what became of a learning offered to [State.Import].
type Arrival string

// The arrivals.
const (
	ArrivedNew       Arrival = "new"
	ArrivedKnown     Arrival = "known"
	ArrivedForgotten Arrival = "forgotten"
	ArrivedPurged    Arrival = "purged"
)

// Import stores a learning from elsewhere in the tier that it names, or else in L3. It leaves a known learning as it is,
// and brings back nothing that was forgotten or purged.
func (s *State) Import(l schema.Learning) (schema.Learning, Arrival) {
	key := l.Key()
	if _, purged := s.records.Purged[key]; purged {
		return schema.Learning{}, ArrivedPurged
	}
	switch known, ok := s.FindContent(key); {
	case ok && known.Hidden():
		return known, ArrivedForgotten
	case ok:
		return known, ArrivedKnown
	}
	tier := cmp.Or(l.Tier(), schema.L3)
	if l.Hidden() {
		tier = schema.L3
	}
	return s.admit(l, tier, Imported, "imported"), ArrivedNew
}

// admit stores content that the state does not hold yet.
func (s *State) admit(l schema.Learning, tier schema.Tier, action Action, reason string) schema.Learning {
	named := s.withFreeID(l)
	if l.ID() != "" && named.ID() != l.ID() {
		reason += fmt.Sprintf("; its id %.40s was taken", l.ID())
	}
	if hasNewMarker(named) {
		named = named.With(schema.FieldActiveAt, s.now())
	}
	named = s.place(named, tier)
	s.note(Change{Action: action, To: tier, Reason: reason, Learning: named})
	return named
}

// Edit replaces the learning that has the same id, where it stands. The old text stays in the change.
func (s *State) Edit(edited schema.Learning, reason string) error {
	old, _, err := s.need(edited.ID())
	if err == nil {
		s.edit(old, edited, reason)
	}
	return err
}

func (s *State) edit(old, edited schema.Learning, reason string) schema.Learning {
	if edited.Value() == old.Value() {
		return old
	}
	if markersOf(edited).Active > markersOf(old).Active {
		edited = edited.With(schema.FieldActiveAt, s.now())
	}
	c := Change{Action: Edited, Reason: reason}
	if edited.Key() != old.Key() {
		c.Before = old
		s.records.Former[old.Key()] = Former{old.ID(), s.in.Now.Add(formerLife)}
		delete(s.records.Former, edited.Key())
	}
	_, c.From, _ = s.Find(old.ID())
	c.Learning, c.To = s.update(edited), c.From
	s.note(c)
	return c.Learning
}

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
	old = unpinned(old).With(schema.FieldSupersededBy, successor.Get(schema.FieldID))
	s.sink(old, Superseded, "Superseded", "superseded by "+newID)
	return nil
}

// Forget hides a learning in L3. It stays stored, so that a stale copy cannot bring it back and Restore can.
func (s *State) Forget(id string) error {
	l, _, err := s.need(id)
	if err == nil && !l.Hidden() {
		s.sink(unpinned(l).With(schema.FieldHidden, schema.True), Forgotten, "", "forgotten on request")
	}
	return err
}

// Restore brings back a learning as it once was: out of hiding, from before an edit, or after it vanished. It reports
// whether anything had to change.
func (s *State) Restore(was schema.Learning) (restored schema.Learning, changed bool) {
	if _, purged := s.records.Purged[was.Key()]; purged {
		return schema.Learning{}, false
	}
	before := len(s.changes)
	l, ok := s.FindContent(was.Key())
	switch {
	case !ok:
		was = was.With(schema.FieldHidden, "").With(schema.FieldTier, "")
		l = s.admit(was, schema.L1, Restored, "restored from history")
	case l.Key() != was.Key():
		l = s.Revert(l.ID(), was)
	}
	if l.Hidden() {
		l = s.unhide(l, schema.L2, "restored on request")
	}
	return l, len(s.changes) > before
}

// Revert gives the learning with the id the pattern and resolution of an earlier form of it.
func (s *State) Revert(id string, was schema.Learning) schema.Learning {
	l, _, ok := s.Find(id)
	if _, taken := s.byKey(was.Key()); !ok || taken {
		return l
	}
	return s.edit(l, withTextOf(l, was), "its earlier text was restored")
}

// Reinstate puts back into the archive a learning that a damaged file lost. It reports whether it was missing.
func (s *State) Reinstate(l schema.Learning) bool {
	if _, known := s.FindContent(l.Key()); known || s.isPurged(l.Key()) {
		return false
	}
	s.admit(l, ArchivedTier(l), Restored, "put back after the archive broke")
	return true
}

func (s *State) unhide(l schema.Learning, to schema.Tier, reason string) schema.Learning {
	return s.move(l.With(schema.FieldHidden, "").With(schema.FieldActiveAt, s.now()), to, Restored, reason)
}

// Purge erases a learning and remembers only the hashes of its content, and of the earlier content given, so that
// stale copies are erased as they arrive. The id need not be in the state any more.
func (s *State) Purge(id string, earlier ...schema.Key) {
	l, tier, found := s.Find(id)
	if found {
		s.records.Purged[l.Key()] = id // a twin in an archive from elsewhere goes with the next state
	}
	maps.DeleteFunc(s.records.Former, func(key schema.Key, f Former) bool {
		if f.ID == id {
			earlier = append(earlier, key)
		}
		return f.ID == id
	})
	s.active.remove(id)
	s.archive.remove(id)
	for _, key := range earlier {
		if _, elsewhere := s.byKey(key); !elsewhere { // another learning may say the same
			s.records.Purged[key] = id
		}
	}
	s.purgedIDs[id], s.sawPurged = true, true
	for i, c := range s.changes {
		if c.ID == id {
			s.changes[i].Learning, s.changes[i].Before = schema.Learning{}, schema.Learning{}
		}
	}
	s.note(Change{ID: id, Action: Purged, From: tier, Reason: "erased on request"})
}

// IsPurged reports whether the content was purged.
func (s *State) IsPurged(key schema.Key) bool {
	_, purged := s.records.Purged[key]
	return purged
}

// WasPurged reports whether the id belonged to a learning that was purged.
func (s *State) WasPurged(id string) bool { return s.purgedIDs[id] }

// An UnknownIDError names an id that no learning has.
type UnknownIDError struct{ ID string }

func (e *UnknownIDError) Error() string { return fmt.Sprintf("no learning has the id %.60q", e.ID) }

func (s *State) need(id string) (schema.Learning, schema.Tier, error) {
	l, tier, ok := s.Find(id)
	if !ok {
		return l, tier, &UnknownIDError{id}
	}
	return l, tier, nil
}

// needVisible is need for operations that make no sense on a forgotten learning.
func (s *State) needVisible(id string) (schema.Learning, schema.Tier, error) {
	l, tier, err := s.need(id)
	if err == nil && l.Hidden() {
		err = &RuleError{id + " is forgotten: restore it first"}
	}
	return l, tier, err
}
