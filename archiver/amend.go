package archiver

import (
	"slices"

	"github.com/memkeep/memkeep/schema"
)

// Amend stores a learning's errors, outcomes or other fields that leave its text and its place as they are. If the
// learning has changed in this state already, the amendment becomes part of that change. Otherwise it is noted with the
// action and the reason.
func (s *State) Amend(amended schema.Learning, action Action, reason string) error {
	old, _, err := s.needVisible(amended.ID())
	if err != nil || amended.Value() == old.Value() {
		return err
	}
	for i, c := range slices.Backward(s.changes) {
		if c.ID == old.ID() && !c.Learning.IsZero() {
			s.changes[i].Learning = s.update(amended)
			return nil
		}
	}
	s.change(amended, action, reason)
	return nil
}
