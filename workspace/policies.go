package workspace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/markdown"
	"github.com/memkeep/memkeep/workspace/internal/semantic"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const auditInterval = 7 * 24 * time.Hour

// PolicyOptions changes what [Workspace.ApplyPolicies] does.
type PolicyOptions struct {
	// DryRun lists the changes and makes none.
	DryRun bool
	// EndSession hides the P3 learnings of this session.
	EndSession string
}

// ApplyPolicies runs the tier policies and the decay audit, logs what they did in active-context.md and refreshes the
// Markdown view of L3. It deletes nothing.
func (w *Workspace) ApplyPolicies(ctx context.Context, opts PolicyOptions) ([]Change, error) {
	env, err := w.access.Env(schema.MayLearn)
	if err != nil {
		return nil, err
	}
	env.DryRun = opts.DryRun
	semantic.PrepareAudit(ctx, w.access)
	result, err := w.access.Commit(ctx, env, func(tx *store.Tx) error {
		tx.Expire(opts.EndSession)
		w.audit(ctx, tx)
		return nil
	})
	if err == nil && !opts.DryRun {
		err = w.afterPolicies(ctx, result.Own, true)
	}
	return result.Own, err
}

// EndSession hides the P3 learnings of a session. Unlike [Workspace.ApplyPolicies] it runs no audit, so it is quick.
func (w *Workspace) EndSession(ctx context.Context, session string) ([]Change, error) {
	changes, err := w.access.Update(ctx, access.Anyone, func(tx *store.Tx) error {
		tx.Expire(session)
		return nil
	})
	if err == nil && len(changes) > 0 {
		err = w.afterPolicies(ctx, changes, false)
	}
	return changes, err
}

func (w *Workspace) audit(ctx context.Context, tx *store.Tx) {
	around, done := w.surroundings(ctx, tx, 0) // under the lock, nothing waits for the model
	defer done()
	tx.Audit(around)
	tx.Notes.AuditedAt = tx.Now.UTC().Truncate(time.Second)
}

// auditOverdue reports whether a week has passed since the last audit, or since memkeep first wrote here. A checkout
// that has had none may not last a week, so there it is enough that a learning has outlived its priority or kind.
func auditOverdue(tx *store.Tx) bool {
	if last := cmp.Or(tx.Notes.AuditedAt, tx.Notes.Since); !last.IsZero() && tx.Now.Sub(last) >= auditInterval {
		return true
	}
	if !tx.Notes.AuditedAt.IsZero() {
		return false
	}
	retention := tx.Retention(archiver.Surroundings{})
	return slices.ContainsFunc(slices.Concat(tx.Memory().Learnings, tx.Working()), func(l schema.Learning) bool {
		if l.Priority() == "" && !slices.Contains(Kinds(), l.Kind()) {
			return false
		}
		r := retention(l)
		return r.Score != nil && *r.Score < 0 && !r.Protected
	})
}

// auditIfDue is the watch's audit. A run under a clock that was set ahead does not hold it off.
func (w *Workspace) auditIfDue(ctx context.Context, tx *store.Tx) (audited bool) {
	due := auditOverdue(tx) || tx.Notes.AuditedAt.Sub(tx.Now) > auditInterval
	if due {
		w.audit(ctx, tx)
	}
	return due
}

func (w *Workspace) afterPolicies(ctx context.Context, changes []Change, audited bool) error {
	return access.Explain(w.access.Store.Locked(ctx, func() error {
		if err := markdown.LogDecay(w.access, changes); err != nil || !audited {
			return err
		}
		return markdown.WriteView(w.access)
	}))
}

// surroundings returns what keeps learnings relevant, and a function that releases what that took.
// It spends up to patience on vectors that are not cached.
func (w *Workspace) surroundings(ctx context.Context, tx *store.Tx, patience time.Duration) (around archiver.Surroundings, done func()) {
	around.Evidence = w.recentEvidence
	around.Similarity, done = semantic.Similarity(ctx, w.access, tx, patience)
	return around, done
}

// Decaying returns the learnings of L1 and L2 that are flagged, or whose score runs out within so many days, the most
// urgent first.
func (w *Workspace) Decaying(ctx context.Context, days int) ([]Shown, error) {
	var due []Shown
	err := w.access.View(schema.MaySearch, func(tx *store.Tx) error {
		around, done := w.surroundings(ctx, tx, semantic.ReaderTimeout)
		defer done()
		due = []Shown{}
		retention := tx.Retention(around)
		for l, tier := range (ListOptions{Tier: schema.L2}).walk(tx) {
			if r := retention(l); r.Score != nil && *r.Score <= days && !r.Protected {
				due = append(due, Shown{access.Present(tx, l, tier), r})
			}
		}
		return nil
	})
	slices.SortStableFunc(due, func(a, b Shown) int { return *a.Retention.Score - *b.Retention.Score })
	return due, err
}
