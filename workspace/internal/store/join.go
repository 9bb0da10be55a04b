package store

import (
	"context"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/gitrepo"
	"github.com/memkeep/memkeep/workspace/internal/scopes"
)

// joinAsReader joins the repository if that is due and nobody is writing to it. Otherwise a later pass does.
func (s *Store) joinAsReader(env Env) {
	const patience = 50 * time.Millisecond
	if env.Scopes == nil {
		return
	}
	if siblings, _ := env.Scopes.ToJoin(); len(siblings) == 0 || env.Scopes.Worktree.PrepareShared() != nil {
		return
	}
	writer, err := env.Scopes.Lock(context.Background(), patience, time.Now())
	if err != nil {
		return
	}
	defer writer.Unlock()
	s.join(env, writer)
}

// join runs once for each worktree. It gives the repository's scope what this worktree lacks of the main one's
// learnings, and of those that another held before there was such a scope. After a failure, a later pass tries again.
func (s *Store) join(env Env, writer *scopes.Writer) {
	siblings, since := env.Scopes.ToJoin()
	if len(siblings) == 0 || !writer.CanJoin() {
		return
	}
	alone := Env{Config: env.Config, Now: env.Now}
	var known map[schema.Key]bool
	err := s.View(alone, func(tx *Tx) error {
		known = tx.knownContent()
		return nil
	})
	if err != nil {
		return
	}
	var seeds []scopes.Seed
	for _, sibling := range siblings {
		other := New(sibling.StateDir())
		if other.dir == s.dir || !other.mayHoldSeeds(sibling, since) {
			continue
		}
		var found []scopes.Seed
		_ = other.View(alone, func(tx *Tx) error { // a worktree that cannot be read gives none
			found = tx.seeds(known, sibling.Branch())
			return nil
		})
		seeds = append(seeds, found...)
	}
	_ = writer.Join(seeds, time.Now())
}

// mayHoldSeeds is false for a worktree that began after the repository's scope did. All that it has, it has shared or
// merely checked out.
func (s *Store) mayHoldSeeds(worktree gitrepo.Worktree, since time.Time) bool {
	if worktree.ID() == gitrepo.MainID {
		return disk.StampAt(s.Path(MemoryName)) != disk.Stamp{}
	}
	l, _ := s.loadLedger()
	return l.exists() && (since.IsZero() || worktree.CreatedAt().Before(since))
}

// knownContent returns what the workspace holds or has purged.
func (tx *Tx) knownContent() map[schema.Key]bool {
	known := map[schema.Key]bool{}
	for _, row := range tx.Archive.Rows() {
		known[row.Key] = true
	}
	for l := range tx.Unsaved() {
		known[l.Key()] = true
	}
	for key := range tx.Records().Purged {
		known[key] = true
	}
	return known
}

// seeds returns the visible learnings whose content is not known.
func (tx *Tx) seeds(known map[schema.Key]bool, branch string) (seeds []scopes.Seed) {
	unknown := func(yield func(int, catalog.Row) bool) {
		for n, row := range tx.Archive.Rows() {
			if !known[row.Key] && !yield(n, row) {
				return
			}
		}
	}
	for l := range tx.Stored(unknown, func(f catalog.Flags) bool { return !f.Has(catalog.Hidden) }) {
		seeds = append(seeds, scopes.Seed{Learning: l, Branch: branch})
	}
	for l, tier := range tx.Unsaved() {
		if !known[l.Key()] && !l.Hidden() {
			seeds = append(seeds, scopes.Seed{Learning: l.With(schema.FieldTier, schema.String(string(tier))), Branch: branch})
		}
	}
	return seeds
}
