package scopes

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
)

// A standing says how the entries of the other scopes compare with a workspace. Most are copies of learnings that it
// holds, and appear in neither list. It is cached, so that a pass compares only what has changed since the last.
type standing struct {
	Format int `json:"format"`
	// Versions are those of the workspace's archive and of each scope's folder.
	Versions []string `json:"versions"`
	// Unsaved lists the workspace's learnings that its archive does not hold as they are, and Digest hashes them.
	Unsaved []string `json:"unsaved"`
	Digest  uint64   `json:"digest"`
	// Foreign lists the entries that the workspace lacks.
	Foreign []string `json:"foreign"`
	// Unsettled lists the entries that each pass compares again: those that overrule a copy, and those that have the id
	// or the content of another learning.
	Unsettled []string `json:"unsettled"`
}

// A relation is what one entry is to the workspace.
type relation int

const (
	held relation = iota // or gone
	foreign
	unsettled
)

// Compare sets the View against a workspace, and returns that workspace's learnings that the repository overrules, as
// they should be. Seen is the time up to which the workspace has taken changes in.
func (v *View) Compare(own *archiver.State, archive *catalog.File, seen time.Time) []schema.Learning {
	v.own = own
	if !slices.ContainsFunc(v.folders(), func(f *folder) bool { return f.file != nil }) {
		return nil
	}
	v.aliases = map[string]string{}
	v.shadowed = map[string]bool{}
	c := comparison{View: v, since: latest(seen, v.places.Worktree.CreatedAt()), relations: map[string]relation{}}
	cached := v.readStanding()
	next := v.snapshot(archive)
	if ids, ok := v.changedSince(cached, next, archive); ok {
		for _, id := range ids {
			e, scope := v.stored(id)
			c.add(id, e, scope)
		}
	} else {
		cached = standing{}
		for _, f := range v.folders() {
			for e := range f.all {
				c.add(e.ID(), e, f.scope)
			}
		}
	}
	next.Foreign = c.updated(cached.Foreign, foreign)
	next.Unsettled = c.updated(cached.Unsettled, unsettled)
	v.standing = next
	isCurrent := next.describesSameAs(cached) && slices.Equal(next.Unsettled, cached.Unsettled)
	if !isCurrent && v.Err() == nil && archive.Err() == nil {
		v.writeStanding()
	}
	return c.overruled
}

// snapshot returns a standing with what it depends on, and no lists yet.
func (v *View) snapshot(archive *catalog.File) standing {
	s := standing{Format: format, Versions: []string{archive.Version()}}
	for _, f := range v.folders() {
		s.Versions = append(s.Versions, f.version())
	}
	unsaved := v.own.Memory().Learnings
	for _, edit := range v.own.Edits() {
		unsaved = append(unsaved, edit.Was, edit.Now)
	}
	digest := xxhash.New()
	for _, l := range unsaved {
		s.Unsaved = append(s.Unsaved, l.ID())
		_, _ = digest.WriteString(string(l.Value()))
	}
	s.Digest = digest.Sum64()
	return s
}

func (s standing) describesSameAs(other standing) bool {
	return s.Digest == other.Digest && slices.Equal(s.Versions, other.Versions)
}

// changedSince returns the ids of the entries whose relation may differ from the cached one.
func (v *View) changedSince(cached, next standing, archive *catalog.File) (ids []string, ok bool) {
	if cached.Format != format || len(cached.Versions) != len(next.Versions) {
		return nil, false
	}
	ids = slices.Clone(cached.Unsettled)
	if next.describesSameAs(cached) {
		return ids, true
	}
	for i, f := range v.folders() {
		changed, ok := f.changed(cached.Versions[1+i])
		if !ok {
			return nil, false
		}
		ids = append(ids, changed...)
	}
	archived, ok := archive.Changed(cached.Versions[0])
	ids = slices.Concat(ids, archived, cached.Unsaved, next.Unsaved)
	for _, id := range ids { // a learning that has changed may now have the content of an entry with another id
		l, _, found := v.own.FindOwn(id)
		if !found {
			e, _ := v.stored(id)
			l = e.Learning
		}
		ids = append(ids, v.sharedByKey(l.Key()).ID(), v.user.byKey(l.Key()).ID())
	}
	return ids, ok
}

// A comparison is one run of [View.Compare].
type comparison struct {
	*View
	since     time.Time
	relations map[string]relation
	overruled []schema.Learning
}

func (c *comparison) add(id string, e entry, scope Scope) {
	if _, done := c.relations[id]; !done {
		c.relations[id] = c.relate(e, scope)
	}
}

func (c *comparison) relate(e entry, scope Scope) relation {
	if e.IsZero() {
		return held
	}
	sameID, _, idTaken := c.own.FindOwn(e.ID())
	if scope == Repository && idTaken && e.isFormOf(sameID) {
		return c.overrule(e, sameID)
	}
	twin, hasTwin := c.own.FindContent(e.Key())
	hasTwin = hasTwin && twin.Key() == e.Key()
	if scope == Repository && hasTwin {
		c.overrule(e, twin)
		c.shadowed[e.ID()] = true
		return unsettled
	}
	if scope == User && !hasTwin {
		twin = c.sharedByKey(e.Key()).Learning
		hasTwin = !twin.IsZero() && !c.isPurged(e.Key())
	}
	switch {
	case hasTwin && !twin.Hidden():
		c.shadowed[e.ID()] = true
	case idTaken:
		c.aliases[archiver.WithDerivedID(e.Learning).ID()] = e.ID()
	default:
		return foreign
	}
	return unsettled
}

func (c *comparison) overrule(e entry, copied schema.Learning) relation {
	overruled := e.overruling(copied, c.since)
	if overruled.Value().Equal(copied.Value()) {
		return held
	}
	c.overruled = append(c.overruled, overruled)
	return unsettled
}

// updated returns a cached list with the ids that have the relation now.
func (c *comparison) updated(cached []string, wanted relation) []string {
	if len(c.relations) == 0 {
		return cached
	}
	ids := slices.DeleteFunc(slices.Clone(cached), func(id string) bool {
		_, compared := c.relations[id]
		return compared
	})
	for id, r := range c.relations {
		if r == wanted {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// readStanding gives the zero standing if the cache is missing or damaged.
func (v *View) readStanding() standing {
	var s standing
	text, err := disk.ReadFile(filepath.Join(v.places.LocalDir, cacheName))
	if err != nil || json.Unmarshal(text, &s) != nil {
		return standing{}
	}
	return s
}

// writeStanding needs no lock, since each standing says what it was made from. If it fails, the next pass compares more.
func (v *View) writeStanding() {
	text, _ := json.Marshal(v.standing) // its types always encode
	path := filepath.Join(v.places.LocalDir, cacheName)
	temp := path + "-" + rand.Text()[:12]
	d := disk.Disk{NoFlush: true}
	if _, err := d.Replace(path, temp, bytes.NewReader(text)); err != nil {
		_ = d.Remove(temp)
	}
}
