package lineage

import (
	"slices"

	"github.com/memkeep/memkeep/schema"
)

// A comparison says how a later save relates to the changes that an earlier one made to their common parent.
type comparison struct {
	carries    bool // the later has one of those changes
	lacksAdded bool // the later lacks a learning that the earlier added
	addsOwn    bool // the later has a learning that neither the earlier nor the parent has
}

// competes reports whether each save added a learning that the other lacks. Two writers do that all the time, and one
// writer hardly ever.
func (c comparison) competes() bool { return c.lacksAdded && c.addsOwn }

// compare does not count a dropped learning as a change that can be carried: all writers who trim drop the same one.
func compare(parent, earlier, later schema.Memory) comparison {
	c := comparison{carries: carries(state(parent), state(earlier), state(later))}
	inParent := indexOf(parent)
	inEarlier := indexOf(earlier)
	inLater := indexOf(later)
	for _, l := range earlier.Learnings {
		if was, known := inParent.formOf(l); known {
			now, kept := inLater.formOf(l)
			c.carries = c.carries || kept && carries(was.Value(), l.Value(), now.Value())
			continue
		}
		_, kept := inLater.byKey[l.Key()]
		corrected := inLater.labels[label{l.ID(), l.Pattern()}] && samePersona(earlier, later)
		if kept || corrected {
			c.carries = true
		} else {
			c.lacksAdded = true
		}
	}
	c.addsOwn = slices.ContainsFunc(later.Learnings, func(l schema.Learning) bool {
		_, fromParent := inParent.formOf(l)
		_, fromEarlier := inEarlier.byKey[l.Key()]
		return !fromParent && !fromEarlier
	})
	return c
}

// carries reports whether later has any of the changes that lead from parent to earlier.
func carries(parent, earlier, later schema.Value) bool {
	switch {
	case earlier == parent:
		return false
	case earlier.IsObject() && later.IsObject():
		return carriesMember(membersOf(parent), membersOf(earlier), membersOf(later))
	case earlier.Equal(parent):
		return false
	case earlier.IsArray() && later.IsArray() && carriesElement(parent, earlier, later):
		return true
	}
	return later.Equal(earlier)
}

func carriesMember(parent, earlier, later map[string]schema.Value) bool {
	for name, value := range earlier {
		if carries(parent[name], value, later[name]) {
			return true
		}
	}
	for name := range parent {
		if earlier[name] == "" && later[name] == "" {
			return true
		}
	}
	return false
}

func carriesElement(parent, earlier, later schema.Value) bool {
	added := map[string]bool{}
	for element := range earlier.Elements() {
		added[element.Text()] = true
	}
	for element := range parent.Elements() {
		delete(added, element.Text())
	}
	for element := range later.Elements() {
		if added[element.Text()] {
			return true
		}
	}
	return false
}

func membersOf(object schema.Value) map[string]schema.Value {
	values := map[string]schema.Value{}
	for _, m := range object.Members() {
		values[m.Name] = m.Value
	}
	return values
}

// state returns the fields of a version, without the two that every writer touches.
func state(m schema.Memory) schema.Value {
	return m.Fields.With("last_updated", "").With("updated_by", "")
}

// sameButForTime reports whether two versions differ at most in who saved them and when.
func sameButForTime(a, b schema.Memory) bool {
	sameLearning := func(x, y schema.Learning) bool { return x.Value().Equal(y.Value()) }
	return slices.EqualFunc(a.Learnings, b.Learnings, sameLearning) && state(a).Equal(state(b))
}

// An index finds the learnings of one version.
type index struct {
	byKey  map[schema.Key]schema.Learning
	byID   map[string]schema.Learning
	labels map[label]bool
}

// A label is what a learning keeps when its resolution is corrected. The id may be empty.
type label struct{ id, pattern string }

func indexOf(m schema.Memory) index {
	ix := index{map[schema.Key]schema.Learning{}, map[string]schema.Learning{}, map[label]bool{}}
	for _, l := range m.Learnings {
		ix.byKey[l.Key()] = l
		ix.labels[label{l.ID(), l.Pattern()}] = true
		if id := l.ID(); id != "" {
			ix.byID[id] = l
		}
	}
	return ix
}

// formOf returns the learning with the same content, or else with the same id and the same pattern or resolution.
func (ix index) formOf(l schema.Learning) (schema.Learning, bool) {
	if same, ok := ix.byKey[l.Key()]; ok {
		return same, true
	}
	other, ok := ix.byID[l.ID()]
	return other, ok && (other.Pattern() == l.Pattern() || other.Resolution() == l.Resolution())
}
