package team

import (
	"cmp"
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// takeEdit merges a row into the local learning with its id.
func (in *remoteMerge) takeEdit(row db.Row, local, theirs schema.Learning) {
	ours := shared(local)
	from := in.ancestor(row, ours, theirs)
	merged := merge(from, ours, theirs)
	if twin, ok := in.holder(merged.Key()); ok && twin.ID() != row.ID {
		if in.isShared(twin) {
			in.foldRow(row, theirs, merged, twin)
			return
		}
		merged = in.absorb(merged, twin)
		in.tx.Fold(twin.ID(), row.ID)
		local, _, _ = in.tx.Find(row.ID)
	}
	for _, key := range row.Keys[1:] { // git may have put an old copy beside it, which then got an id of its own
		if old, ok := in.holder(key); ok && old.Get(schema.FieldFormerID).Text() == row.ID && !in.isShared(old) {
			in.tx.Fold(old.ID(), row.ID)
		}
	}
	for _, field := range []schema.Field{schema.FieldPattern, schema.FieldResolution} {
		if was := from.Get(string(field)); was != "" && !ours.Get(field).Equal(was) && !ours.Get(field).Equal(merged.Get(field)) {
			in.warnings = append(in.warnings, "another machine was first to edit the "+string(field)+" of "+row.ID+"; `memkeep restore "+row.ID+"` brings back yours")
		}
	}
	in.setBase(row, theirs)
	in.store(local, merged)
}

// store gives a local learning another shared form. What is not shared stays, and so does a secret that was not edited.
func (in *remoteMerge) store(local, merged schema.Learning) {
	if ours := shared(local); !merged.Value().Equal(ours.Value()) {
		in.received++
		_ = in.tx.Follow(schema.LearningOf(archiver.MergeFields(ours.Value(), local.Value(), merged.Value()))) // its id was just found
	}
}

// ancestor returns the form that both sides started from.
func (in *remoteMerge) ancestor(row db.Row, ours, theirs schema.Learning) schema.Value {
	b, known := in.base(row.ID)
	known = known && b.live()
	switch form := formOf(ours); {
	case known && b.Era != in.next.Head.Era && !slices.Contains(row.Forms, b.Form):
		return theirs.Value() // the database has lost what it once had
	case (!known || form != b.Form) && slices.Contains(row.Forms, form) && !in.journal.made(in.tx, row.ID, form):
		return ours.Value() // git or a backup brought back an earlier form, which is no edit
	case known:
		return fill(b.Outline, ours.Value(), theirs.Value())
	case !slices.Contains(row.Keys, ours.Key()):
		return schema.NewLearning(theirs.Pattern(), theirs.Resolution()).Value() // its text was edited here
	}
	return "{}"
}

// merge is the archiver's three-way merge, in which the team wins where both changed one field.
func merge(from schema.Value, ours, theirs schema.Learning) schema.Learning {
	merged := schema.LearningOf(archiver.MergeFields(from, ours.Value(), theirs.Value()))
	for _, field := range clockFields() {
		latest := cmp.Or(theirs.Get(field), ours.Get(field))
		if ours.Get(field).Time().After(latest.Time()) {
			latest = ours.Get(field)
		}
		merged = merged.With(field, latest)
	}
	for _, field := range lastingFields() {
		kept := cmp.Or(theirs.Get(field), ours.Get(field))
		if kept.IsArray() && ours.Get(field).IsArray() {
			kept = archiver.MergeFields("", kept, ours.Get(field)) // in the team's order, or each side would send its own
		}
		merged = merged.With(field, kept)
	}
	return merged
}

// absorb takes in the fields of a second copy that is about to go. An id of it that add printed will still find it.
func (in *remoteMerge) absorb(kept, second schema.Learning) schema.Learning {
	other := shared(second).With(schema.FieldHidden, "")
	other = other.With(schema.FieldFormerID, cmp.Or(other.Get(schema.FieldFormerID), redact.Value(second.Get(schema.FieldID))))
	if isOfflineID(second.ID()) || in.isClaimed(second) {
		other = withOtherID(other, second.ID())
	}
	return merge("{}", other, kept)
}

func withOtherID(l schema.Learning, id string) schema.Learning {
	return l.With(FieldOtherIDs, archiver.MergeFields("", l.Get(FieldOtherIDs), schema.Strings([]string{id})))
}

// takeNew stores a row whose id is free here. If its content is here under another id, the two become one.
func (in *remoteMerge) takeNew(row db.Row) {
	theirs, _ := in.bodyOf(row)
	twin, found := in.twinOf(row)
	switch {
	case in.arriving[theirs.Key()]:
		in.next.Head.Retry = append(in.next.Head.Retry, row.ID)
		return
	case found && in.isShared(twin):
		in.foldRow(row, theirs, theirs, twin)
		return
	case found:
		second := twin
		if form := formOf(shared(twin)); slices.Contains(row.Forms, form) { // an earlier form has nothing to add
			second = theirs.With(schema.FieldID, twin.Get(schema.FieldID))
			for _, field := range slices.Concat(clockFields(), lastingFields()) {
				second = second.With(field, twin.Get(field))
			}
		}
		merged := in.absorb(theirs, second)
		in.tx.Vacate(twin.ID(), func() string { return row.ID })
		local, _, _ := in.tx.Find(row.ID)
		in.store(local, merged)
	default:
		tier := row.Tier
		// One that had vanished is no news, and a few huge ones from several machines could burst memory.json.
		if b, ok := in.base(row.ID); ok && b.live() || len(row.Body) > schema.MaxLearningSize {
			tier = max(tier, schema.L2)
		}
		in.received++
		in.arriving[theirs.Key()] = true
		in.arrivals = append(in.arrivals, theirs.With(schema.FieldID, schema.String(row.ID)).With(schema.FieldTier, schema.String(string(tier))))
	}
	in.setBase(row, theirs)
}

// twinOf finds the local learning that has a row's content, or a stale copy of its earlier content. What add
// has stored is no stale copy.
func (in *remoteMerge) twinOf(row db.Row) (schema.Learning, bool) {
	for i, key := range row.Keys {
		if l, ok := in.holder(key); ok && (i == 0 || !in.isShared(l) && !isOfflineID(l.ID()) && !in.isClaimed(l)) {
			return l, true
		}
	}
	return schema.Learning{}, false
}

// foldRow deals with two learnings of the team that edits have made say the same. The one that is here stays, and the
// row is to end. While rows are still being pulled, a later one may yet tell them apart.
func (in *remoteMerge) foldRow(row db.Row, theirs, merged, twin schema.Learning) {
	if in.page != nil {
		in.next.Head.Retry = append(in.next.Head.Retry, row.ID)
		return
	}
	in.tx.Fold(row.ID, twin.ID())
	twin, _, _ = in.tx.Find(twin.ID())
	in.store(twin, merge("{}", withOtherID(merged.With(schema.FieldHidden, ""), row.ID), shared(twin)))
	in.setBase(row, theirs)
	in.twins = append(in.twins, db.End{ID: row.ID, Twin: twin.ID()})
}
