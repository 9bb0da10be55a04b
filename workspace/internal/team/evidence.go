package team

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// shareEvidence needs no staging: an entry never changes, and both sides store each id once.
func (x *exchange) shareEvidence(ctx context.Context) error {
	for {
		entries, next, err := x.conn.PullEvidence(ctx, x.checkpoint.EvidenceReceived)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return x.sendEvidence(ctx)
		}
		added, err := x.Evidence.Merge(ctx, slices.DeleteFunc(entries, isUnfit), x.Env.Now())
		if err != nil {
			return err
		}
		x.EvidenceReceived += len(added)
		u := newUpdate(x.checkpoint)
		u.Head.EvidenceReceived = next
		if err := x.apply(u); err != nil {
			return err
		}
	}
}

func (x *exchange) sendEvidence(ctx context.Context) error {
	for {
		entries, next, err := x.Evidence.After(x.checkpoint.EvidenceSent, db.MaxEntries)
		if err != nil || next == x.checkpoint.EvidenceSent {
			return err
		}
		if entries, err = x.unsentEvidence(ctx, entries); err == nil && len(entries) > 0 {
			err = x.conn.PushEvidence(ctx, entries, x.TTL)
		}
		if err != nil {
			return err
		}
		x.EvidenceSent += len(entries)
		u := newUpdate(x.checkpoint)
		u.Head.EvidenceSent = next
		if err := x.apply(u); err != nil {
			return err
		}
	}
}

// unsentEvidence leaves out what came from the team, and redacts the rest.
func (x *exchange) unsentEvidence(ctx context.Context, entries []evidence.Entry) ([]evidence.Entry, error) {
	entries = slices.DeleteFunc(entries, isUnfit)
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	held, err := x.conn.HasEvidence(ctx, ids)
	entries = slices.DeleteFunc(entries, func(e evidence.Entry) bool { return slices.Contains(held, strings.ToLower(e.ID)) })
	for i := range entries {
		e := &entries[i]
		e.Text, e.User, e.Mood = redact.Secrets(e.Text), redact.Secrets(e.User), redact.Secrets(e.Mood)
		for j, tag := range e.Tags {
			e.Tags[j] = redact.Secrets(tag)
		}
	}
	return entries, err
}

// isUnfit is true of an entry that was written by hand, and that the other side would refuse.
func isUnfit(e evidence.Entry) bool {
	const canonical = 36
	return len(e.ID) != canonical || uuid.Validate(e.ID) != nil || e.Validate() != nil
}
