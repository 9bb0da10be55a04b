package archiver

import (
	"maps"

	"github.com/memkeep/memkeep/schema"
)

// Forget hides a learning in L3. It stays stored, so that a stale copy of it is recognised. Restore brings it back,
// with its pin. A learning that it superseded holds again.
func (s *State) Forget(id string) error {
	l, tier, err := s.need(id)
	if err != nil || l.Hidden() {
		return err
	}
	if tier == schema.L3 && l.Get(schema.FieldPreviousTier).Text() == string(schema.L1) {
		l = l.With(schema.FieldPreviousTier, "") // or Restore would take it for forgotten from there
	}
	s.sink(l.With(schema.FieldHidden, schema.True), Forgotten, "", "forgotten on request")
	return nil
}

// Restore brings back a learning as it once was: out of hiding, from before an edit, or after it vanished. It reports
// whether anything had to change.
func (s *State) Restore(was schema.Learning) (restored schema.Learning, changed bool) {
	if _, purged := s.records.Purged[was.Key()]; purged {
		return schema.Learning{}, false
	}
	before := len(s.changes)
	l, ok := s.FindContent(was.Key())
	if !ok && was.Hidden() && s.isBorrowed(was.ID()) {
		l, ok = s.findElsewhere(was.ID())
	}
	switch {
	case !ok:
		was = was.With(schema.FieldHidden, "").With(schema.FieldTier, "")
		l = s.admit(was, schema.L1, Restored, "restored from history")
	case l.Key() != was.Key():
		l = s.Revert(l.ID(), was)
	}
	if l.Hidden() {
		l = s.unhide(l, s.tierBeforeHiding(l), "restored on request")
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

// tierBeforeHiding returns L1 for a learning that was hidden from there, if it fits, and otherwise L2.
func (s *State) tierBeforeHiding(l schema.Learning) schema.Tier {
	wasActive := l.Get(schema.FieldPreviousTier).Text() == string(schema.L1) && !isSuperseded(l)
	if !wasActive || l.Pinned() && s.roomForPin() != nil {
		return schema.L2
	}
	return schema.L1
}

func (s *State) unhide(l schema.Learning, to schema.Tier, reason string) schema.Learning {
	if _, hasSuccessor := s.visibleAlong(schema.FieldSupersededBy, l); !hasSuccessor {
		l = l.With(schema.FieldSupersededBy, "")
	}
	l = s.move(l.With(schema.FieldHidden, "").With(schema.FieldActiveAt, s.now()), to, Restored, reason)
	s.rejoinChain(l)
	return l
}

// Purge erases a learning and remembers only the hashes of its content, and of the earlier content given, so that
// stale copies are erased as they arrive. The id need not be in the state any more.
func (s *State) Purge(id string, earlier ...schema.Key) {
	l, tier, found := s.Find(id)
	private := s.isPrivate(id)
	if s.isBorrowed(id) {
		s.beyond.borrowed[id] = schema.Learning{}
	}
	if private { // a project that has the same text keeps it
		s.note(Change{ID: id, Action: Purged, From: tier, Reason: "erased on request"})
		return
	}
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
	s.purgedIDs[id] = true
	s.sawPurged = true
	for i, c := range s.changes {
		if c.ID == id {
			s.changes[i].Learning = schema.Learning{}
			s.changes[i].Before = schema.Learning{}
		}
	}
	s.note(Change{ID: id, Action: Purged, From: tier, Reason: "erased on request"})
	if found {
		s.leaveChain(l)
	}
}

// IsPurged reports whether the content was purged.
func (s *State) IsPurged(key schema.Key) bool {
	_, purged := s.records.Purged[key]
	return purged
}

// WasPurged reports whether the id belonged to a learning that was purged.
func (s *State) WasPurged(id string) bool { return s.purgedIDs[id] }
