// Package audit runs the weekly decay audit: it says when one is due, gathers what keeps learnings relevant, and logs
// the outcome. The rules themselves are archiver's. It reads the evidence and the vectors, and writes the Markdown files.
package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/markdown"
	"github.com/memkeep/memkeep/workspace/internal/recall"
	"github.com/memkeep/memkeep/workspace/internal/semantic"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Interval is the time between two audits.
const Interval = 7 * 24 * time.Hour

// Run audits the learnings of a transaction.
func Run(ctx context.Context, h *access.Handle, tx *store.Tx) {
	around, done := Surroundings(ctx, h, tx, 0) // under the lock, nothing waits for the model
	defer done()
	recall.StoreOutcomes(h, tx) // a fix that has worked was used
	tx.Audit(around)
	tx.Notes.AuditedAt = tx.Now.UTC().Truncate(time.Second)
}

// RunIfDue is the watch's audit. A run under a clock that was set ahead does not hold it off.
func RunIfDue(ctx context.Context, h *access.Handle, tx *store.Tx) (audited bool) {
	due := Overdue(tx) || tx.Notes.AuditedAt.Sub(tx.Now) > Interval
	if due {
		Run(ctx, h, tx)
	}
	return due
}

// Overdue reports whether a week has passed since the last audit, or since memkeep first wrote here. A checkout that
// has had none may not last a week, so there it is enough that a learning has outlived its priority or kind.
func Overdue(tx *store.Tx) bool {
	if last := cmp.Or(tx.Notes.AuditedAt, tx.Notes.Since); !last.IsZero() && tx.Now.Sub(last) >= Interval {
		return true
	}
	if !tx.Notes.AuditedAt.IsZero() {
		return false
	}
	retention := tx.Retention(archiver.Surroundings{})
	return slices.ContainsFunc(slices.Concat(tx.Memory().Learnings, tx.Working()), func(l schema.Learning) bool {
		if l.Priority() == "" && !slices.Contains(archiver.Kinds(), l.Kind()) {
			return false
		}
		r := retention(l)
		return r.Score != nil && *r.Score < 0 && !r.Protected
	})
}

// Log records what the policies did in active-context.md. After an audit it also writes the Markdown view of L3.
func Log(ctx context.Context, h *access.Handle, changes []archiver.Change, audited bool) error {
	return access.Explain(h.Store.Locked(ctx, func() error {
		if err := markdown.LogDecay(h, changes); err != nil || !audited {
			return err
		}
		return markdown.WriteView(h)
	}))
}

// Surroundings returns what keeps learnings relevant, and a function that releases what that took.
// It spends up to timeout on vectors that are not cached.
func Surroundings(ctx context.Context, h *access.Handle, tx *store.Tx, timeout time.Duration) (around archiver.Surroundings, done func()) {
	around.Evidence = func() []string { return recentEvidence(h) }
	around.Similarity, done = semantic.Similarity(ctx, h, tx, timeout)
	return around, done
}

// recentEvidence returns the texts that protect learnings from decay. They do not depend on the window or its TTL.
func recentEvidence(h *access.Handle) []string {
	entries, err := evidence.New(h.Store.Path(), evidence.DefaultTTL).Recent(h.Now(), archiver.EvidenceWindow)
	if err != nil {
		h.Warnf("%v; recent evidence protects no learning this time", err)
	}
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.Text
	}
	return texts
}
