package store

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
)

// recover finishes the commit that a crash or an error cut short.
func (s *Store) recover(env Env) error {
	if err := s.catalog().Recover(s.quarantinePath); err != nil {
		return err
	}
	var c commit
	var err error
	c.ledger, err = readLedger(s.Local(pendingName), &c.work)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errDamaged):
		return s.Disk.Rename(s.Local(pendingName), s.quarantinePath(pendingName))
	case err != nil:
		return err
	}
	archive, err := s.catalog().Open()
	if _, broken := errors.AsType[*schema.SyntaxError](err); broken {
		return s.leaveToRepair(c, env, err)
	}
	if err != nil {
		return err
	}
	defer archive.Close()
	c.edits = stillToDo(c.work.Edits, archive)
	if archive.Err() != nil {
		return archive.Err()
	}
	s.resumePublishing(&c)
	staged, err := s.stage(c)
	if err == nil {
		_, err = s.carryOut(&c, archive, false, staged, time.Now())
	}
	return err
}

// resumePublishing publishes only over the file that the commit found. Any other is its own, or a writer's version that
// the next pass merges. What was on its way up into memory.json and is not in that version stays in the archive.
func (s *Store) resumePublishing(c *commit) {
	live, err := s.Capture()
	if c.work.Publish && (errors.Is(err, fs.ErrNotExist) || digestOf(live.Text) == c.work.Replaces) {
		c.publish = c.ledger.Memory
		return
	}
	holds := func(text string) map[schema.Key]bool {
		m, _ := schema.ParseMemory(text) // a broken version holds nothing
		keys := map[schema.Key]bool{}
		for _, l := range m.Learnings {
			keys[l.Key()] = true
		}
		return keys
	}
	meant, arrived := holds(c.ledger.Memory), holds(live.Text)
	c.edits = slices.DeleteFunc(c.edits, func(e archiver.Edit) bool {
		return e.Now.IsZero() && meant[e.Was.Key()] && !arrived[e.Was.Key()]
	})
}

// leaveToRepair deals with a commit whose archive is broken. The record stays, unless a repair is under way: that one
// finds in the ledger what was on its way into the archive.
func (s *Store) leaveToRepair(c commit, env Env, problem error) error {
	_, invalid, err := s.brokenArchive(problem)
	if err != nil {
		return err
	}
	if !env.mends(invalid) {
		return invalid
	}
	_, err = s.carryOut(&c, nil, false, "", time.Now())
	return err
}

// stillToDo compares recorded edits with the archive, which may have none, some or all of them.
func stillToDo(replays []replay, archive *catalog.File) []archiver.Edit {
	var edits []archiver.Edit
	for _, r := range replays {
		was, found := archive.ByID(r.ID)
		switch {
		case found && was.Value() == r.Now.Value() && !r.Now.IsZero():
		case found && (was.Key() == r.Was || was.Key() == r.Now.Key()):
			edits = append(edits, archiver.Edit{Was: was, Now: r.Now})
		case !r.Now.IsZero(): // if another learning has taken the id, this one is given a new id by the next pass
			edits = append(edits, archiver.Edit{Now: r.Now})
		}
	}
	return edits
}
