// Package fieldtime records when each field of a JSON object last changed, so that of two changes to one field the
// later can win. It does no I/O, and its records hold no text of the object.
package fieldtime

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/schema"
)

// A Path stands for a field at any depth. It is a hash of the names that lead to the field.
type Path string

// Root is the path of the whole object.
const Root Path = ""

// Child returns the path of a member.
func (p Path) Child(name string) Path {
	return Path(strconv.FormatUint(xxhash.Sum64String(string(p)+"."+name), 36))
}

// Times holds the time of each field's last change, in Unix microseconds. A removal is a change, and a change to a
// member is one to the objects around it. A list is one field.
type Times map[Path]int64

// removalsKept bounds how many fields that no longer exist keep their time.
const removalsKept = 1024

// At returns the time of a field's last change, or the start of Unix time if none is known.
func (t Times) At(p Path) time.Time { return time.UnixMicro(t[p]) }

// Stamped returns a copy in which every field that differs between two values changed at one time.
func (t Times) Stamped(before, after schema.Value, at time.Time) Times {
	return t.StampedBy(before, after, func(Path) time.Time { return at })
}

// StampedBy is Stamped with a time for each field. A field's time always moves forward.
func (t Times) StampedBy(before, after schema.Value, at func(Path) time.Time) Times {
	stamped := Times{}
	maps.Copy(stamped, t)
	eachChange(Root, before, after, func(p Path) { stamped[p] = max(at(p).UnixMicro(), t[p]+1) })
	stamped.dropOldRemovals(after)
	return stamped
}

func (t Times) dropOldRemovals(now schema.Value) {
	removed := maps.Clone(t)
	eachChange(Root, "", now, func(p Path) { delete(removed, p) })
	newestFirst := slices.SortedFunc(maps.Keys(removed), func(a, b Path) int { return cmp.Compare(t[b], t[a]) })
	for _, p := range newestFirst[min(len(newestFirst), removalsKept):] {
		delete(t, p)
	}
}

// eachChange visits the fields that differ, and reports whether any does.
func eachChange(p Path, before, after schema.Value, visit func(Path)) (changed bool) {
	if before == after {
		return false
	}
	if !before.IsObject() || !after.IsObject() { // for two objects, Equal would walk the whole depth at each level
		changed = !before.Equal(after)
	}
	for _, pair := range Pairs(before, after) {
		if eachChange(p.Child(pair.Name), pair.First, pair.Second, visit) {
			changed = true
		}
	}
	if changed {
		visit(p)
	}
	return changed
}

// A Pair is the values that two objects have under one name. One of them may be empty.
type Pair struct {
	Name          string
	First, Second schema.Value
}

// Pairs lists the members of two objects, in the order of the first and then of the second.
func Pairs(first, second schema.Value) []Pair {
	var pairs []Pair
	place := map[string]int{}
	for _, m := range first.Members() {
		place[m.Name] = len(pairs)
		pairs = append(pairs, Pair{Name: m.Name, First: m.Value})
	}
	for _, m := range second.Members() {
		if i, inFirst := place[m.Name]; inFirst {
			pairs[i].Second = m.Value
		} else {
			pairs = append(pairs, Pair{Name: m.Name, Second: m.Value})
		}
	}
	return pairs
}
