package scopes

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
)

// A View is the other scopes at one moment, as one workspace sees them. It takes no lock, and is for one goroutine.
//
// Like those of [catalog.File], its methods return no errors: check [View.Err] before trusting a result.
type View struct {
	places *Places
	// unshared holds this workspace's changes that the repository could not take, and stands in front of it.
	unshared, repository, user *folder
	highestOfSiblings          func() int64

	own      *archiver.State
	standing standing
	aliases  map[string]string // from the id under which an entry is shown to its own, which this workspace has for another
	shadowed map[string]bool   // the ids of entries whose content a nearer scope has under another id

	newUserID string // the id that this pass has given to a new learning of the user's
}

// Open opens the scopes. With rebuild it does not trust their catalogs. The caller closes the View, also after an error.
func (p *Places) Open(rebuild bool) (*View, error) {
	v := &View{places: p, unshared: &folder{}, repository: &folder{}, user: &folder{}}
	v.highestOfSiblings = sync.OnceValue(p.highestOfSiblings)
	for _, scope := range []struct {
		into  *folder
		dir   string
		scope Scope
	}{{v.unshared, p.unsharedDir(), Repository}, {v.repository, p.sharedDir(), Repository}, {v.user, p.UserDir, User}} {
		opened, err := p.openFolder(scope.dir, scope.scope, rebuild)
		if err != nil {
			return v, err
		}
		*scope.into = *opened
	}
	return v, nil
}

func (v *View) folders() []*folder { return []*folder{v.unshared, v.repository, v.user} }

// ofRepository returns the two folders that make up the repository's scope.
func (v *View) ofRepository() []*folder { return v.folders()[:2] }

// Close releases the files.
func (v *View) Close() {
	for _, f := range v.folders() {
		f.close()
	}
}

// Err returns the failures of reads. [catalog.ErrStale] means that a writer was quicker, and the View must be opened again.
func (v *View) Err() error {
	return errors.Join(v.unshared.err(), v.repository.err(), v.user.err())
}

// stored returns the nearest entry that has the id, with its scope.
func (v *View) stored(id string) (entry, Scope) {
	for _, f := range v.folders() {
		if e := f.byID(id); !e.IsZero() {
			return e, f.scope
		}
	}
	return entry{}, Workspace
}

// sharedByKey returns the repository's entry with the content.
func (v *View) sharedByKey(key schema.Key) entry {
	if e := v.unshared.byKey(key); !e.IsZero() {
		return e
	}
	e := v.repository.byKey(key)
	if e.IsZero() || !v.unshared.byID(e.ID()).IsZero() {
		return entry{}
	}
	return e
}

// find returns the entry that is shown under an id, with that id.
func (v *View) find(id string) (entry, Scope) {
	e, scope := v.stored(cmp.Or(v.aliases[id], id))
	if e.IsZero() || scope == Repository && v.isPurged(e.Key()) {
		return entry{}, Workspace
	}
	if e.ID() != id {
		e.Learning = archiver.WithDerivedID(e.Learning)
	}
	return e, scope
}

func (v *View) isPurged(key schema.Key) bool {
	_, pending := v.unshared.records.Purged[key]
	return pending || v.own != nil && v.own.IsPurged(key)
}

// ByID returns a learning of another scope. The caller has looked in the workspace first.
func (v *View) ByID(id string) (schema.Learning, bool) {
	e, _ := v.find(id)
	return e.Learning, !e.IsZero()
}

// Listed is ByID, but leaves out a learning whose content a nearer scope has under another id.
func (v *View) Listed(id string) (schema.Learning, Scope, bool) {
	e, scope := v.find(id)
	return e.Learning, scope, !e.IsZero() && !v.shadowed[id]
}

// ByKey returns a learning of another scope that has the content.
func (v *View) ByKey(key schema.Key) (schema.Learning, bool) {
	for _, e := range []entry{v.sharedByKey(key), v.user.byKey(key)} {
		if e.IsZero() {
			continue
		}
		id := e.ID()
		if alias := archiver.WithDerivedID(e.Learning).ID(); v.aliases[alias] != "" {
			id = alias
		}
		if l, _, ok := v.Listed(id); ok {
			return l, true
		}
	}
	return schema.Learning{}, false
}

// Origin says where the learning that ByID returns comes from.
func (v *View) Origin(id string) Origin {
	e, scope := v.find(id)
	return Origin{scope, e.Branch}
}

// EarlierText returns a learning of another scope as it was before its text was last edited.
func (v *View) EarlierText(id string) (schema.Learning, bool) {
	e, _ := v.find(id)
	if len(e.Text) != 2 {
		return schema.Learning{}, false
	}
	return e.With(schema.FieldPattern, e.Text[0]).With(schema.FieldResolution, e.Text[1]), true
}

// A Row is what is known of a learning of another scope without reading it.
type Row struct {
	catalog.Row
	Scope Scope
	from  *folder
}

// Rows walks the learnings that the workspace lacks, hidden ones too: the repository's and then the user's, each
// newest first.
func (v *View) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		pending := make(map[uint64]bool, len(v.standing.Foreign))
		for _, id := range slices.AppendSeq(slices.Clone(v.standing.Foreign), maps.Values(v.aliases)) {
			pending[catalog.HashID(id)] = true
		}
		for _, f := range v.folders() {
			if f.file == nil {
				continue
			}
			for _, row := range f.file.RowsBackward() {
				if len(pending) == 0 {
					return
				}
				wanted := pending[row.ID] && !row.Flags.Has(catalog.Stray)
				if !wanted {
					continue
				}
				delete(pending, row.ID)
				purged := f.scope == Repository && v.isPurged(row.Key)
				if !purged && !yield(Row{row, f.scope, f}) {
					return
				}
			}
		}
	}
}

// Read returns the learning of a row, under the id that it is shown by.
func (v *View) Read(row Row) (schema.Learning, bool) {
	stored, ok := row.from.file.Read(row.Row)
	l := stored.With(fieldPast, "")
	if len(v.aliases) == 0 {
		return l, ok
	}
	if renamed := archiver.WithDerivedID(l); v.aliases[renamed.ID()] != "" {
		return renamed, ok
	}
	return l, ok
}

// Covered lists the ids that the workspace holds outside its archive, and that so hide an entry which Rows leaves out.
func (v *View) Covered() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(v.standing.Unsaved))), func(id string) bool {
		_, isForeign := slices.BinarySearch(v.standing.Foreign, id)
		return isForeign
	})
}

// Count is the number of learnings that Rows walks, or a little more.
func (v *View) Count() int { return len(v.standing.Foreign) + len(v.aliases) }

// Purges differs after a purge in any scope.
func (v *View) Purges() int {
	return v.unshared.records.Purges + v.repository.records.Purges + v.user.records.Purges
}

// ChangedAt returns the time of the last change to a learning of the repository.
func (v *View) ChangedAt() time.Time {
	return latest(v.unshared.records.ChangedAt, v.repository.records.ChangedAt)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
