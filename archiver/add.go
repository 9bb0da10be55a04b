package archiver

import (
	"cmp"
	"fmt"

	"github.com/memkeep/memkeep/schema"
)

// formerLife is how long replaced content is recognised. No base is kept longer.
const formerLife = 30 * day

// Add stores a new learning in a tier. If one with the same content is known, white space aside, that one takes the new
// fields, comes out of hiding, and is returned as a duplicate.
func (s *State) Add(l schema.Learning, tier schema.Tier) (stored schema.Learning, duplicate bool) {
	delete(s.records.Purged, l.Key()) // written on purpose, so no stale copy
	known, ok := s.byKey(l.Key())
	if !ok {
		known, ok = s.findRespaced(l)
	}
	if !ok {
		return s.admit(l, tier, Added, "added"), false
	}
	return s.addAgain(known, l, tier), true
}

func (s *State) addAgain(known, l schema.Learning, tier schema.Tier) schema.Learning {
	known = s.edit(known, absorb(known, l), "added again with other fields")
	if known.Hidden() {
		known = s.unhide(known, tier, "added again")
	}
	return known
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
	known, ok := s.FindContent(key)
	if !ok {
		known, ok = s.findRespaced(l)
	}
	switch {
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
	named := s.withFreeID(s.withSharedID(l))
	if l.ID() != "" && named.ID() != l.ID() {
		reason += fmt.Sprintf("; its id %.40s was taken", l.ID())
	}
	if hasNewMarker(named) {
		named = named.With(schema.FieldActiveAt, s.now())
	}
	s.rememberAsNew(named.ID())
	named = s.placeOwn(named, tier)
	s.note(Change{Action: action, To: tier, Reason: reason, Learning: named})
	return named
}

// Edit replaces the learning that has the same id, where it stands. The old text stays in the change.
func (s *State) Edit(edited schema.Learning, reason string) error {
	old, _, err := s.need(edited.ID())
	if err == nil {
		s.edit(old, s.withEditTimeNow(withOriginOf(edited, old), old), reason)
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
		s.editTimes[old.ID()] = s.in.Now
		s.records.Former[old.Key()] = Former{old.ID(), s.in.Now.Add(formerLife)}
		delete(s.records.Former, edited.Key())
	}
	_, c.From, _ = s.Find(old.ID())
	c.To = c.From
	c.Learning = s.update(edited)
	s.note(c)
	return c.Learning
}
