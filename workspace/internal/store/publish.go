package store

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// Publishing hides a save that arrives meanwhile, until the next pass has merged it. A writer that reads in that
// instant builds on an older state than its own. Nobody waits for the sidecar's commits, so they give way to writers:
// the merge is committed, and memory.json is published by a later pass.

const (
	// StampWait is how long memory.json must be quiet before the sidecar publishes only to give it a new revision.
	StampWait = 250 * time.Millisecond
	// openWait is how long after a save the sidecar holds back any other change while a writer has the file open.
	openWait = 2 * time.Second
	// mostUntrimmed is the length of the list from which the sidecar no longer gives way.
	mostUntrimmed = 512
)

// timePublishing decides whether a commit publishes now, only if no writer is in the way, or not yet.
func (tx *Tx) timePublishing(c *commit) {
	if c.publish == "" || !tx.mayGiveWay(*c) {
		return
	}
	stampOnly := tx.onlyStamps(c.publish)
	if tx.env.Sidecar == nil { // a background job, which leaves stamps to the sidecar
		if stampOnly {
			c.postpone()
		}
		return
	}
	quiet := tx.env.Sidecar.Quiet()
	mindsOpenFile := stampOnly || quiet < openWait
	path := tx.store.Path(MemoryName)
	if stampOnly && quiet < StampWait || mindsOpenFile && hasWriter(path) {
		c.postpone()
		return
	}
	c.mayDisplace = func(path string) bool {
		found, err := capture(path, schema.MaxMemorySize)
		// A trim need not wait for appends, which no later save depends on.
		harmless := found.Text == tx.live.Text || !stampOnly && found.Extends(tx.live.Capture)
		if err != nil || !harmless {
			return false
		}
		return !mindsOpenFile || !hasWriter(path)
	}
}

// mayGiveWay reports whether it is safe to leave memory.json as it is for now.
func (tx *Tx) mayGiveWay(c commit) bool {
	if !tx.env.Passive || !tx.ledger.exists() || len(tx.live.memory.Learnings) > mostUntrimmed {
		return false
	}
	leavesArchive := slices.ContainsFunc(c.edits, func(e archiver.Edit) bool { return e.Now.IsZero() && e.Stray == 0 })
	return !leavesArchive && len(tx.repairs) == 0 && !tx.SawPurged()
}

// onlyStamps reports whether a text says the same as the live version, but for its revision.
func (tx *Tx) onlyStamps(text string) bool {
	m, err := schema.ParseMemory(text)
	m.Revision = tx.live.memory.Revision
	return err == nil && m.Value().Equal(tx.live.memory.Value())
}

func (c *commit) postpone() {
	c.publish = ""
	c.work.Publish = false
	c.postponed = true
}

func hasWriter(path string) bool {
	has, _ := disk.HasWriter(path)
	return has
}
