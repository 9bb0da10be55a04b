package indexing

import (
	"cmp"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// allScopes is the archive and, behind it, the learnings of the other scopes, as one [search.Source]. So one index ranks
// them all, and a search costs no more for having siblings.
//
// It also has the repository's copy of a learning that stands in L1, where the active one hides it. Git can take that
// away without a change to any version.
type allScopes struct {
	archiveSource
	tx *store.Tx
}

func sourceOf(tx *store.Tx) search.Source { return allScopes{archiveSource{tx.Archive}, tx} }

func (s allScopes) Version() string { return s.tx.Scopes.Version(s.archiveSource.Version()) }

func (s allScopes) Changed(since string) ([]string, bool) {
	elsewhere, since, ok := s.tx.Scopes.Changed(since)
	if !ok {
		return nil, false
	}
	archived, ok := s.archiveSource.Changed(since)
	return append(archived, elsewhere...), ok
}

func (s allScopes) Len() int { return s.archiveSource.Len() + s.tx.Scopes.Count() }

func (s allScopes) Err() error { return cmp.Or(s.archiveSource.Err(), s.tx.Scopes.Err()) }

func (s allScopes) Get(id string) (search.Document, bool) {
	if l, archived := s.ByID(id); archived {
		return Document(l, archiver.ArchivedTier(l)), !l.Hidden()
	}
	l, scope, ok := s.tx.Scopes.Listed(id)
	doc := Document(l, archiver.ArchivedTier(l))
	doc.Distance = scope.Distance()
	return doc, ok && !l.Hidden()
}

func (s allScopes) Walk(fn func(digest uint64, load func() search.Document) error) error {
	var others []schema.Learning // read first, since other worktrees rewrite the end of their file at any time
	for row := range s.tx.Scopes.Rows() {
		if l, ok := s.tx.Scopes.Read(row); ok && !row.Flags.Has(catalog.Hidden) {
			others = append(others, l)
		}
	}
	for _, id := range s.tx.Scopes.Covered() {
		_, archived := s.ByID(id)
		if l, _, ok := s.tx.Scopes.Listed(id); ok && !archived && !l.Hidden() {
			others = append(others, l)
		}
	}
	if err := s.archiveSource.Walk(fn); err != nil {
		return err
	}
	for _, l := range others {
		if err := fn(xxhash.Sum64String(string(l.Value())), func() search.Document { return Document(l, archiver.ArchivedTier(l)) }); err != nil {
			return err
		}
	}
	return s.Err()
}
