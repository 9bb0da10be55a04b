// Package lineage decides which version a save of memory.json was made from.
//
// A save names its base by the revision that it carries. Two saves from one base may come from two writers, or from
// one writer that kept its buffer or read its own save back. In the second case the later save continues the earlier,
// and must be merged against that one, or its reverts and corrections would be missed. The package does no I/O.
package lineage

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/schema"
)

// A Save is one version that a writer saved.
type Save struct {
	schema.Memory
	// Time is the file's modification time.
	Time time.Time
	// Number counts the saves of one base from 1. Parent is the number of the save that this one continues, or 0.
	Number, Parent int
}

// Saves is the saves that were made from one base, in the order in which they were merged.
type Saves struct {
	Base schema.Memory
	List []Save
	// Unstamped is true while the last save is what memory.json holds, so that a writer who reads gets that one.
	Unstamped bool
}

// MostSaves bounds the list. A writer whose last save has left it counts as stale.
const MostSaves = 16

// An Origin is what a save is to be merged against.
type Origin struct {
	Base schema.Memory
	// Earlier is set if Base is a save that the writer may not have seen. It is what that save was made from.
	Earlier *schema.Memory
}

// Add records a save and returns its origin. late says that it was saved before some that are recorded already.
func (s *Saves) Add(m schema.Memory, at time.Time, late bool) Origin {
	if last, ok := s.last(); ok && last.Value().Equal(m.Value()) {
		s.Unstamped = !late
		return Origin{Base: last.Memory}
	}
	candidates := s.List
	if late {
		s.Unstamped = false
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(other Save) bool { return !other.Time.Before(at) })
	}
	parent, certain := s.continued(candidates, m)
	origin := Origin{Base: s.Base}
	if parent.Number > 0 {
		origin.Base = parent.Memory
	}
	if !certain {
		origin.Earlier = new(s.parentOf(parent))
	}
	last, _ := s.last()
	s.List = append(s.List, Save{Memory: m, Time: at, Number: last.Number + 1, Parent: parent.Number})
	s.List = s.List[max(0, len(s.List)-MostSaves):]
	s.Unstamped = !late
	return origin
}

func (s *Saves) last() (Save, bool) {
	if len(s.List) == 0 {
		return Save{}, false
	}
	return s.List[len(s.List)-1], true
}

// parentOf returns what a save was made from. The base stands in for a save that has left the list.
func (s *Saves) parentOf(save Save) schema.Memory {
	if i := slices.IndexFunc(s.List, func(other Save) bool { return other.Number == save.Parent }); i >= 0 {
		return s.List[i].Memory
	}
	return s.Base
}

// continued returns the newest of the candidates that m continues, or the zero Save if m was made from the base.
// certain is false if another writer, who never saw that save, would explain m as well.
func (s *Saves) continued(candidates []Save, m schema.Memory) (save Save, certain bool) {
	for i, earlier := range slices.Backward(candidates) {
		parent := s.parentOf(earlier)
		found := compare(parent, earlier.Memory, m)
		sameWriter := samePersona(earlier.Memory, m)
		replacedIt := s.Unstamped && i == len(candidates)-1
		switch {
		case sameWriter && (sameButForTime(m, parent) || sameButForTime(m, s.Base)):
			return earlier, true
		case found.carries && sameWriter:
			return latestOfWriter(earlier, candidates[i+1:], m)
		case found.carries:
			return earlier, false
		case replacedIt && sameWriter && !found.competes():
			return earlier, false
		}
	}
	return Save{}, true
}

// latestOfWriter follows a save to the last one that its writer made from it. m may have undone all that those brought,
// and so carry nothing of them.
func latestOfWriter(save Save, later []Save, m schema.Memory) (latest Save, certain bool) {
	latest = save
	for _, next := range later {
		continues := next.Parent == latest.Number && samePersona(next.Memory, m)
		if continues && !compare(latest.Memory, next.Memory, m).competes() {
			latest = next
		}
	}
	return latest, latest.Number == save.Number
}

func samePersona(a, b schema.Memory) bool { return schema.SamePersona(a.UpdatedBy(), b.UpdatedBy()) }
