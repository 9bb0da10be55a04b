package search

import (
	"maps"
	"slices"

	"github.com/memkeep/memkeep/search/internal/segments"
)

// A comparison tells, during a walk of the archive, which entries of a set are still right.
type comparison struct {
	set *segments.Set

	wasEmpty bool
	unmet    map[uint64]string // ids by digest, of the entries that the walk has not come to. nil before start
	stale    []string          // ids of entries whose digest another has too, as those without one do
	replaced map[string]bool
}

// start reads the set, the first time that it is called.
func (c *comparison) start() error {
	if c.unmet != nil {
		return nil
	}
	entries, _ := c.set.Totals()
	c.wasEmpty = entries == 0
	c.unmet = make(map[uint64]string, entries)
	c.replaced = make(map[string]bool)
	return c.set.Records(func(r segments.Record) {
		if twin, ok := c.unmet[r.Digest]; ok {
			c.stale = append(c.stale, twin)
		}
		c.unmet[r.Digest] = r.ID
	})
}

// keep reports whether the set has the learning with this digest.
func (c *comparison) keep(digest uint64) bool {
	_, indexed := c.unmet[digest]
	delete(c.unmet, digest)
	return indexed
}

// replace notes that a learning is indexed anew, and reports whether the set may have an older entry for it.
func (c *comparison) replace(id string) bool {
	if c.wasEmpty {
		return false
	}
	c.replaced[id] = true
	return true
}

// vanished returns, after the walk, the ids of the entries that were neither kept nor replaced.
func (c *comparison) vanished() []string {
	ids := slices.AppendSeq(c.stale, maps.Values(c.unmet))
	return slices.DeleteFunc(ids, func(id string) bool { return c.replaced[id] })
}
