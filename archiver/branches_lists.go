package archiver

import (
	"fmt"
	"slices"

	"github.com/memkeep/memkeep/schema"
)

// fieldMergeChanged marks a learning that a merge of branches left for the next [State] to settle. It lists the fields
// that one side changed in this file, while the other side moved the learning to the other file. If the text is among
// them, it also lists the [textMark] of the text before.
const fieldMergeChanged schema.Field = "merge_changed"

func textMark(key schema.Key) string { return fmt.Sprintf("text:%x", key[:4]) }

// A survivor is a learning in the result of a merge of branches, with where it came from.
type survivor struct {
	schema.Learning
	from *lineage
}

// mergeLists merges two branches' lists of learnings.
func mergeLists(base, older, newer []schema.Learning) []schema.Learning {
	lineages := traceLineages(base, older, newer)
	survivors := make([]survivor, 0, len(lineages))
	for _, line := range lineages {
		survivors = append(survivors, line.merge()...)
	}
	separateIDs(survivors)
	followRenames(survivors)
	learnings := make([]schema.Learning, len(survivors))
	for i, s := range survivors {
		learnings[i] = s.Learning
	}
	return learnings
}

// merge returns nothing for a learning that one side removed, and two for one that each side reworded in its own way.
func (line *lineage) merge() []survivor {
	base := line.base.Learning
	older, newer := line.sides[olderSide].Learning, line.sides[newerSide].Learning
	switch {
	case older.IsZero():
		return line.onOneSide(newer)
	case newer.IsZero():
		return line.onOneSide(older)
	case older.Value() == newer.Value():
		return []survivor{{newer, line}}
	case !base.IsZero() && rewordedApart(base, older, newer):
		return []survivor{
			{older, &lineage{sides: [2]entry{olderSide: line.sides[olderSide]}}},
			{newer, &lineage{sides: [2]entry{newerSide: line.sides[newerSide]}}},
		}
	}
	return []survivor{{mergeCopies(base, older, newer), line}}
}

// onOneSide keeps a learning that one side added, or changed while the other took it out of this file.
func (line *lineage) onOneSide(l schema.Learning) []survivor {
	if l.IsZero() {
		return nil
	}
	if line.base.IsZero() {
		return []survivor{{l, line}}
	}
	changed := changedMembers(line.base.Learning, l)
	if len(changed) == 0 {
		return nil
	}
	if l.Key() != line.base.key {
		changed = append(changed, textMark(line.base.key))
	}
	return []survivor{{markChanged(l, changed...), line}}
}

func rewordedApart(base, older, newer schema.Learning) bool {
	return slices.ContainsFunc([]schema.Field{schema.FieldPattern, schema.FieldResolution}, func(field schema.Field) bool {
		was := base.Get(field).Text()
		a, b := older.Get(field).Text(), newer.Get(field).Text()
		return a != was && b != was && a != b
	})
}

// mergeCopies merges two copies of one learning. Base is zero if each side brought its copy into the file.
func mergeCopies(base, older, newer schema.Learning) schema.Learning {
	if base.IsZero() && older.ID() != newer.ID() {
		older, newer = withOneID(older, newer)
	}
	merged := schema.LearningOf(MergeFields(base.Value(), older.Value(), newer.Value()))
	if base.IsZero() && editedAt(older).After(editedAt(newer)) {
		merged = withTextOf(merged, older)
	}
	if base.IsZero() && writtenAt(older).Before(writtenAt(newer)) && !writtenAt(older).IsZero() {
		merged = merged.With(schema.FieldTimestamp, older.Get(schema.FieldTimestamp))
	}
	for _, field := range []schema.Field{schema.FieldLastAccessedAt, schema.FieldReferencedAt, schema.FieldActiveAt, schema.FieldEditedAt} {
		if older.Get(field).Time().After(merged.Get(field).Time()) {
			merged = merged.With(field, older.Get(field))
		}
	}
	for _, side := range []schema.Learning{older, newer} {
		retiredHere := isRetired(side) && !isRetired(base)
		if retiredHere && isRetired(merged) {
			merged = unpinned(merged).With(schema.FieldTier, side.Get(schema.FieldTier))
		}
	}
	return merged
}

func isRetired(l schema.Learning) bool { return l.Hidden() || l.Get(schema.FieldSupersededBy) != "" }

// withOneID gives two copies of one content the same id: the one that a merge gave it, or else that of the older.
func withOneID(a, b schema.Learning) (schema.Learning, schema.Learning) {
	takesID := func(l, from schema.Learning) schema.Learning {
		if l.ID() != "" {
			l = l.With(schema.FieldFormerID, l.Get(schema.FieldID))
		}
		return l.With(schema.FieldID, from.Get(schema.FieldID))
	}
	switch {
	case a.ID() == "", b.Get(schema.FieldFormerID).Text() == a.ID():
		return takesID(a, b), b
	case b.ID() == "", a.Get(schema.FieldFormerID).Text() == b.ID(), keepsID(a, b):
		return a, takesID(b, a)
	}
	return takesID(a, b), b
}

// separateIDs leaves an id that several learnings have to one of them. One that the base had keeps it.
func separateIDs(survivors []survivor) {
	holders := make(map[string]*survivor, len(survivors))
	for i := range survivors {
		s := &survivors[i]
		id := s.ID()
		holder, taken := holders[id]
		switch {
		case id == "":
		case !taken:
			holders[id] = s
		case holder.from.base.id != id && keepsID(s.Learning, holder.Learning):
			holders[id] = s
			holder.Learning = renamedInMerge(holder.Learning)
		default:
			s.Learning = renamedInMerge(s.Learning)
		}
	}
}

// renamedInMerge marks a learning that has links, since what links back to it may stand in the other file.
func renamedInMerge(l schema.Learning) schema.Learning {
	l = WithDerivedID(l)
	if l.Get(schema.FieldSupersedes) != "" || l.Get(schema.FieldSupersededBy) != "" {
		return markChanged(l, string(schema.FieldID))
	}
	return l
}

// followRenames makes each link name the learning that it named on the side that it came from.
func followRenames(survivors []survivor) {
	renamed := [2]map[string]string{{}, {}}
	for _, s := range survivors {
		for side, was := range s.from.sides {
			if was.id != "" && was.id != s.ID() {
				renamed[side][was.id] = s.ID()
			}
		}
	}
	for i, s := range survivors {
		for _, link := range []schema.Field{schema.FieldSupersedes, schema.FieldSupersededBy} {
			if id := s.from.renamedLink(link, s.Get(link), renamed); id != "" {
				survivors[i].Learning = survivors[i].With(link, schema.String(id))
			}
		}
	}
}

// renamedLink returns the new id of a link's target, or "" if that has kept its id on a side that has the link.
func (line *lineage) renamedLink(link schema.Field, target schema.Value, renamed [2]map[string]string) (id string) {
	if target == "" {
		return ""
	}
	for side, e := range line.sides {
		if e.Get(link) != target {
			continue
		}
		id = renamed[side][target.Text()]
		if id == "" {
			return ""
		}
	}
	return id
}

// changedMembers names the members in which two forms of a learning differ.
func changedMembers(was, now schema.Learning) (names []string) {
	if was.Value() == now.Value() {
		return nil
	}
	zipMembers(now.Value(), was.Value(), func(name string, a, b schema.Value) schema.Value {
		if !a.Equal(b) {
			names = append(names, name)
		}
		return ""
	})
	return names
}

func markChanged(l schema.Learning, names ...string) schema.Learning {
	if !hasText(l) {
		return l
	}
	for name := range l.Get(fieldMergeChanged).Elements() {
		names = append(names, name.Text())
	}
	slices.Sort(names)
	return l.With(fieldMergeChanged, schema.Strings(slices.Compact(names)))
}
