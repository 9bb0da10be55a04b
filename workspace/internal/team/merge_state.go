package team

import (
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// takeState merges health, handoff and the other top-level fields.
func (in *remoteMerge) takeState() {
	h, notes, m := &in.next.Head, &in.tx.Notes.Team, in.tx.Memory()
	from, ours, theirs := h.State, sharedState(m.Fields), in.page.State
	found := ours
	if notes.Found != "" {
		found = sharedState(notes.Found)
	}
	var merged schema.Value
	switch wasTeams := func(v schema.Value) bool { return slices.Contains(in.page.StateForms, digest(v)) }; {
	case theirs == "", from != "" && h.StateEra != h.Era && !wasTeams(from):
		merged = ours
	case from == "" && wasTeams(found):
		merged = archiver.MergeFields(found, theirs, ours)
	case from == "": // on joining, what was found only fills gaps
		merged = archiver.MergeFields(found, archiver.MergeFields("", found, theirs), ours)
	case notes.Found != "": // what git put there is no change
		merged = in.mergeState(from, archiver.MergeFields(found, from, ours), theirs)
	default:
		merged = in.mergeState(from, ours, theirs)
	}
	h.State, h.StateEra, notes.Found = theirs, h.Era, ""
	if !merged.Equal(ours) {
		in.received++
		after := m
		after.Fields = archiver.MergeFields(ours, m.Fields, merged)
		in.tx.SetFields(after.WithInfraLock(m.InfraLock()).Fields, "the state changed on another machine")
	}
}

// mergeState lets the later change win where both sides set one field. Each age is taken on its own side's clock, so
// the two clocks need not agree.
func (in *remoteMerge) mergeState(from, ours, theirs schema.Value) schema.Value {
	if read := in.page.Lock; read.Seen.Sub(in.tx.StateChangedAt()) < read.ReadAt.Sub(in.page.StateAt) {
		return archiver.MergeFields(from, theirs, ours)
	}
	return archiver.MergeFields(from, ours, theirs)
}
