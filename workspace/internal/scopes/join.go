package scopes

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/gitrepo"
)

// ToJoin returns the worktrees that this one has yet to be compared with, once, for learnings that never passed through
// the repository's scope. Since is when that scope began, or zero if it has not.
func (p *Places) ToJoin() (siblings []gitrepo.Worktree, since time.Time) {
	if !p.Worktree.InGit() {
		return nil, since
	}
	records, err := readRecords(p.sharedDir())
	if err != nil || slices.Contains(records.Joined, identityOf(p.Worktree)) {
		return nil, since
	}
	return p.Worktree.Siblings(), records.CreatedAt
}

// identityOf tells a worktree also from an earlier one of the same name.
func identityOf(w gitrepo.Worktree) string {
	return w.ID() + " " + w.CreatedAt().UTC().Format(time.RFC3339Nano)
}

// A Seed is a learning that another worktree has, and that the one that joins lacks.
type Seed struct {
	Learning schema.Learning
	Branch   string
}

// CanJoin reports whether the repository can be written, as Join needs.
func (w *Writer) CanJoin() bool { return !w.readOnly }

// Join notes that this worktree has been compared, and gives the repository the seeds that it does not know.
func (w *Writer) Join(seeds []Seed, now time.Time) error {
	repository, err := w.places.openFolder(w.places.sharedDir(), Repository, false)
	if err != nil {
		return err
	}
	defer repository.close()
	b := newBatch(now, repository)
	for _, seed := range seeds {
		_, purged := repository.records.Purged[seed.Learning.Key()]
		if !purged && b.entryFor(seed.Learning).IsZero() {
			b.apply(archiver.Edit{Now: seed.Learning}, seed.Branch)
		}
	}
	joined := []string{identityOf(w.places.Worktree)}
	for _, sibling := range w.places.Worktree.Siblings() {
		if identity := identityOf(sibling); slices.Contains(repository.records.Joined, identity) {
			joined = append(joined, identity)
		}
	}
	repository.records.Joined = joined
	if err := repository.err(); err != nil {
		return err
	}
	return b.write()
}
