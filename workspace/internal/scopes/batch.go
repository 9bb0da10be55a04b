package scopes

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
)

// A batch collects changes to one folder, and writes them at once.
type batch struct {
	into    *folder
	layers  []*folder // into, and any folder that it stands in front of
	now, at time.Time // at dates the replacements, and is later than any before
	ids     []string  // of the entries, in order
	entries map[string]entry
	keys    map[schema.Key]string
	purges  bool
}

func newBatch(now time.Time, layers ...*folder) *batch {
	b := &batch{into: layers[0], layers: layers, now: now, at: now.UTC(), entries: map[string]entry{}, keys: map[schema.Key]string{}}
	for _, f := range layers {
		b.at = latest(b.at, f.records.ChangedAt.Add(time.Nanosecond))
	}
	if b.into.records.Purged == nil {
		b.into.records.Purged = map[schema.Key]string{}
	}
	return b
}

func (b *batch) byID(id string) entry {
	if e, changed := b.entries[id]; changed {
		return e
	}
	for _, f := range b.layers {
		if e := f.byID(id); !e.IsZero() {
			return e
		}
	}
	return entry{}
}

func (b *batch) byKey(key schema.Key) entry {
	ids := []string{b.keys[key]}
	for _, f := range b.layers {
		ids = append(ids, f.byKey(key).ID())
	}
	for _, id := range ids {
		if id == "" {
			continue
		}
		if e := b.byID(id); !e.IsZero() && e.Key() == key {
			return e
		}
	}
	return entry{}
}

// entryFor finds the entry of a learning, which has another id if two clones gave out one.
func (b *batch) entryFor(l schema.Learning) entry {
	if e := b.byID(l.ID()); !e.IsZero() && e.isFormOf(l) {
		return e
	}
	return b.byKey(l.Key())
}

func (b *batch) set(id string, e entry) {
	if _, changed := b.entries[id]; !changed {
		b.ids = append(b.ids, id)
	}
	b.entries[id] = e
	if !e.IsZero() {
		b.keys[e.Key()] = id
	}
}

// insert stores an entry that is new to the scope.
func (b *batch) insert(e entry) {
	if !b.byID(e.ID()).IsZero() {
		e.Learning = archiver.WithDerivedID(e.Learning)
	}
	b.set(e.ID(), e)
}

// apply takes in one learning's change, which was made on the branch.
func (b *batch) apply(edit archiver.Edit, branch string) {
	was, now := edit.Was, edit.Now
	if !canStore(now) {
		return // the workspace refuses it too
	}
	b.readd(now.Key())
	e := b.entryFor(firstNonZero(was, now))
	isNew := e.IsZero()
	if isNew {
		e = entry{firstNonZero(was, now), past{Branch: branch}}
	}
	if was.IsZero() { // a second copy adds fields, and takes none away but for hidden
		was = e.Learning
		now = schema.LearningOf(archiver.MergeFields("", now.Value(), was.Value())).
			With(schema.FieldHidden, now.Get(schema.FieldHidden)).With(schema.FieldTier, now.Get(schema.FieldTier))
	}
	if len(changedFields(was, now)) > 0 {
		e = e.revised(was, now, b.at)
		b.into.records.ChangedAt = b.at
	}
	e.Learning = e.With(schema.FieldTier, schema.String(string(archiver.ArchivedTier(now))))
	if isNew {
		b.insert(e)
	} else {
		b.set(e.ID(), e)
	}
}

func firstNonZero(first, second schema.Learning) schema.Learning {
	if first.IsZero() {
		return second
	}
	return first
}

// canStore reports whether a file that holds the learning could be read again.
func canStore(l schema.Learning) bool {
	text := "[[" + string(l.Value()) + "]]"
	if strings.Count(text, "[")+strings.Count(text, "{") <= schema.MaxDepth {
		return true
	}
	_, err := schema.Decode(text)
	return err == nil
}

// readd notes that a purged text was added again on purpose.
func (b *batch) readd(key schema.Key) {
	for _, f := range b.layers {
		if _, purged := f.records.Purged[key]; purged {
			b.markReadded(key)
		}
	}
}

func (b *batch) markReadded(key schema.Key) {
	records := &b.into.records
	delete(records.Purged, key)
	if records.Readded == nil {
		records.Readded = map[schema.Key]bool{}
	}
	records.Readded[key] = true
}

// purge erases the entries that have the texts, and remembers those and their earlier texts. An earlier text that
// another learning has now is spared, in the scope or in the workspace, which may be nil.
func (b *batch) purge(texts map[schema.Key]string, own *archiver.State) {
	records := &b.into.records
	for key, id := range texts {
		b.purges = true
		records.Purged[key] = id
		delete(records.Readded, key)
		e := b.byKey(key)
		if named := b.byID(id); e.IsZero() && slices.Contains(named.Keys, key) {
			e = named
		}
		if e.IsZero() {
			continue
		}
		b.set(e.ID(), entry{})
		records.Highest = max(records.Highest, e.Number())
		for _, earlier := range append(e.Keys, e.Key()) {
			if b.byKey(earlier).IsZero() && !holdsContent(own, earlier) {
				records.Purged[earlier] = id
			}
		}
	}
}

func holdsContent(own *archiver.State, key schema.Key) bool {
	if own == nil {
		return false
	}
	l, found := own.FindContent(key)
	return found && l.Key() == key
}

// takeFrom takes in all that a worktree changed while it could not write here.
func (b *batch) takeFrom(unshared *folder) {
	b.purge(unshared.records.Purged, nil)
	for key := range unshared.records.Readded {
		b.markReadded(key)
	}
	records := &b.into.records
	records.Highest = max(records.Highest, unshared.highest())
	b.at = latest(b.at, unshared.records.ChangedAt)
	for later := range unshared.all {
		if _, purged := records.Purged[later.Key()]; purged {
			continue
		}
		if len(later.Replaced) > 0 {
			records.ChangedAt = b.at
		}
		e := b.entryFor(later.Learning)
		if named := b.byID(later.ID()); !named.IsZero() && later.isFormOf(named.Learning) {
			e = named
		}
		if e.IsZero() {
			b.insert(later.followedBy(later, b.at))
			continue
		}
		e = e.followedBy(later, b.at)
		e.Learning = e.With(schema.FieldTier, later.Get(schema.FieldTier))
		b.set(e.ID(), e)
	}
}

func (b *batch) write() error {
	if b.purges {
		b.into.records.Purges++
		b.into.damaged = "" // it may hold the text
		if err := (disk.Disk{}).Remove(filepath.Join(b.into.dir, damagedName)); err != nil {
			return err
		}
	}
	return b.into.write(b.ids, b.entries, b.now)
}
