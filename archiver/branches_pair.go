package archiver

import (
	"slices"

	"github.com/memkeep/memkeep/schema"
)

// The two sides of a merge of branches, by when their files were written.
const (
	olderSide = iota
	newerSide
)

// An entry is a learning with its id and key at hand. The zero entry stands for one that is absent.
type entry struct {
	schema.Learning
	id  string
	key schema.Key
}

func entryOf(l schema.Learning) entry { return entry{l, l.ID(), l.Key()} }

// A lineage is one learning in the base and on each side.
type lineage struct {
	base  entry
	sides [2]entry
}

// A pairing sorts the learnings of three lists into lineages.
type pairing struct {
	byKey  map[schema.Key][]*lineage
	byID   map[string][]*lineage
	passed [2]map[schema.Key]int // how many of byKey each side has filled
}

// traceLineages returns the lineages of the base in its order, and then those that the sides added, oldest first.
func traceLineages(base, older, newer []schema.Learning) []*lineage {
	p := pairing{
		byKey:  make(map[schema.Key][]*lineage, len(base)),
		byID:   make(map[string][]*lineage, len(base)),
		passed: [2]map[schema.Key]int{{}, {}},
	}
	lineages := make([]*lineage, len(base))
	for i, l := range base {
		lineages[i] = &lineage{base: entryOf(l)}
		p.index(lineages[i], lineages[i].base)
	}
	addedByOlder := p.place(olderSide, older)
	for _, added := range addedByOlder {
		p.index(added, added.sides[olderSide])
	}
	addedByNewer := p.place(newerSide, newer)
	return append(lineages, interleave(addedByOlder, addedByNewer)...)
}

func (p pairing) index(line *lineage, e entry) {
	p.byKey[e.key] = append(p.byKey[e.key], line)
	if e.id != "" {
		p.byID[e.id] = append(p.byID[e.id], line)
	}
}

// place puts each learning of one side in its lineage, and returns new lineages for the rest. Content counts before
// ids, since an earlier merge may have given an id to another learning.
func (p pairing) place(side int, learnings []schema.Learning) (added []*lineage) {
	unplaced := make([]entry, len(learnings))
	for i, l := range learnings {
		unplaced[i] = entryOf(l)
	}
	unplaced = slices.DeleteFunc(unplaced, func(e entry) bool { return p.placeByID(side, e, sameContent) })
	unplaced = slices.DeleteFunc(unplaced, func(e entry) bool { return p.placeByKey(side, e) })
	unplaced = slices.DeleteFunc(unplaced, func(e entry) bool { return p.placeByID(side, e, isEditOf) })
	for _, e := range unplaced {
		line := new(lineage)
		line.sides[side] = e
		added = append(added, line)
	}
	return added
}

func (p pairing) placeByID(side int, e entry, belongs func(entry, *lineage) bool) bool {
	const mostTried = 8 // keeps the time linear for a file that repeats one id throughout
	candidates := p.byID[e.id]
	for _, line := range candidates[:min(len(candidates), mostTried)] {
		if line.sides[side].IsZero() && belongs(e, line) {
			line.sides[side] = e
			return true
		}
	}
	return false
}

// placeByKey passes each lineage once, however many have the same content.
func (p pairing) placeByKey(side int, e entry) bool {
	for _, line := range p.byKey[e.key][p.passed[side][e.key]:] {
		p.passed[side][e.key]++
		if line.sides[side].IsZero() {
			line.sides[side] = e
			return true
		}
	}
	return false
}

func sameContent(e entry, line *lineage) bool {
	if line.base.IsZero() {
		return e.key == line.sides[olderSide].key
	}
	return e.key == line.base.key
}

// isEditOf reports whether an entry with the lineage's id is that learning in other words. With no base to go by, just
// one of the two must say that it was edited: else they may be two clones' fixes for one error.
func isEditOf(e entry, line *lineage) bool {
	if !line.base.IsZero() {
		return SameOrigin(e.Learning, line.base.Learning)
	}
	other := line.sides[olderSide]
	oneWasEdited := editedAt(e.Learning).IsZero() != editedAt(other.Learning).IsZero()
	return oneWasEdited && SameOrigin(e.Learning, other.Learning)
}

// interleave joins two lists by the learnings' dates, and keeps the order within each.
func interleave(older, newer []*lineage) []*lineage {
	joined := make([]*lineage, 0, len(older)+len(newer))
	for len(older) > 0 && len(newer) > 0 {
		written := writtenAt(newer[0].sides[newerSide].Learning)
		if !written.IsZero() && written.Before(writtenAt(older[0].sides[olderSide].Learning)) {
			joined = append(joined, newer[0])
			newer = newer[1:]
		} else {
			joined = append(joined, older[0])
			older = older[1:]
		}
	}
	return slices.Concat(joined, older, newer)
}
