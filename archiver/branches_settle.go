package archiver

import (
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
)

const afterMerge = "git merged two branches"

// isMerged reports whether memory.json is as [MergeMemory] left it.
func (s *State) isMerged() bool { return strings.HasPrefix(s.in.Memory.Revision, mergedPrefix) }

// settleAfterMerge deals with a learning of memory.json whose id the archive has too, if a merge of branches is the
// cause. It reports whether the learning is settled.
func (s *State) settleAfterMerge(l schema.Learning) bool {
	archived, clash := s.archive.byID(l.ID())
	if !clash {
		return false
	}
	switch {
	case canJoin(archived, l):
		s.joinCopies(archived, l, ArchivedTier(archived))
	case canJoin(l, archived):
		s.joinCopies(l, archived, schema.L1)
	case !s.isMerged() || s.holds(l.Key()):
		return false
	case keepsID(l, archived):
		s.archive.remove(archived.ID())
		s.rename(archived, ArchivedTier(archived))
		s.active.put(l)
		s.see(l)
	default:
		s.rename(l, schema.L1)
	}
	return true
}

func (s *State) holds(key schema.Key) bool {
	_, held := s.byKey(key)
	return held
}

func isMarked(l schema.Learning) bool { return l.Get(fieldMergeChanged) != "" }

// canJoin reports whether changed is a marked copy of moved. If both sides reworded it, it stays two learnings.
func canJoin(moved, changed schema.Learning) bool {
	if !isMarked(changed) || !SameOrigin(moved, changed) {
		return false
	}
	marks := setOf(changed.Get(fieldMergeChanged))
	reworded := marks[string(schema.FieldPattern)] || marks[string(schema.FieldResolution)]
	return !reworded || moved.Key() == changed.Key() || marks[textMark(moved.Key())]
}

// joinCopies gives the copy that one branch moved to a tier the changes that the other made where it was.
func (s *State) joinCopies(moved, changed schema.Learning, tier schema.Tier) {
	joined := moved
	for name := range changed.Get(fieldMergeChanged).Elements() {
		field := schema.Field(name.Text())
		value := changed.Get(field)
		if value.IsArray() && moved.Get(field).IsArray() {
			value = threeWayList("", moved.Get(field), value)
		}
		if !slices.Contains(placement(), field) {
			joined = joined.With(field, value)
		}
	}
	joined = joined.With(fieldMergeChanged, "")
	if isRetired(joined) {
		joined = unpinned(joined)
		tier = schema.L3
	}
	c := Change{Action: Edited, From: tier, To: tier, Reason: afterMerge + ", of which one moved it and one changed it"}
	if joined.Key() != moved.Key() {
		c.Before = moved
		s.editTimes[moved.ID()] = s.in.Now
		s.records.Former[moved.Key()] = Former{moved.ID(), s.in.Now.Add(formerLife)}
	}
	c.Learning = s.place(joined, tier)
	s.note(c)
}

func (s *State) rename(l schema.Learning, tier schema.Tier) {
	renamed := s.place(s.withFreeID(renamedInMerge(l)), tier)
	s.note(Change{Action: Edited, From: tier, To: tier, Reason: afterMerge + " that both gave out " + l.ID(), Learning: renamed})
}

// finishMerge makes links follow the learnings that a merge renamed, and takes the merge's marks away.
func (s *State) finishMerge() {
	candidates := s.active.all()
	if s.isMerged() {
		candidates = append(candidates, s.archive.tracked()...)
	}
	marked := slices.DeleteFunc(candidates, func(l schema.Learning) bool { return !isMarked(l) })
	renamed := map[string]string{}
	for _, l := range marked {
		renamed[l.Get(schema.FieldFormerID).Text()] = l.ID()
	}
	for _, l := range marked {
		s.relink(l.ID(), schema.FieldSupersedes, schema.FieldSupersededBy, renamed)
		s.relink(l.ID(), schema.FieldSupersededBy, schema.FieldSupersedes, renamed)
		l, _, _ = s.Find(l.ID())
		s.update(l.With(fieldMergeChanged, ""))
	}
}

// relink finds the learning that a renamed one links to, which links back to the former id, and mends both links.
func (s *State) relink(id string, link, back schema.Field, renamed map[string]string) {
	l, _, _ := s.Find(id)
	target, former := l.Get(link).Text(), l.Get(schema.FieldFormerID).Text()
	if target == "" || former == "" {
		return
	}
	for _, candidate := range []string{renamed[target], target} {
		other, _, found := s.Find(candidate)
		if linksBack := other.Get(back).Text(); found && (linksBack == former || linksBack == id) {
			s.update(other.With(back, schema.String(id)))
			s.update(l.With(link, schema.String(candidate)))
			return
		}
	}
}
