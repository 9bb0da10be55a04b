package archiver

import (
	"github.com/memkeep/memkeep/schema"
)

// SetFields replaces everything in memory.json besides the learnings, and says why.
func (s *State) SetFields(fields schema.Value, reason string) {
	if !fields.Equal(s.memory.Fields) {
		s.memory.Fields = fields
		s.note(Change{Action: StateSet, Reason: reason})
	}
}

// MergeFields takes in what another copy of the workspace changed, since base, in the fields besides the learnings.
func MergeFields(base, ours, theirs schema.Value) schema.Value {
	return threeWay(base, ours, theirs, false)
}

// SetLock writes the infra lock into memory.json. With no reason, as for a renewal, it notes no change.
func (s *State) SetLock(lock schema.InfraLock, reason string) {
	if lock.Equal(s.memory.InfraLock()) {
		return
	}
	s.memory = s.memory.WithInfraLock(lock)
	s.records.LockSetBy = ""
	if reason != "" {
		s.note(Change{Action: LockSet, Reason: reason})
	}
}

// Touch sets last_updated and updated_by.
func (s *State) Touch(persona string) { s.memory = s.memory.Touched(persona, s.in.Now) }
