package web

import (
	"context"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/workspace"
)

// countedUpTo is the most learnings with which every page counts what needs review, since that reads them all.
const countedUpTo = 2000

// An inbox is one page of what needs a person.
type inbox struct {
	Items []inboxItem
	pager
}

// An inboxItem has an error, one learning, or twins.
type inboxItem struct {
	Key   string
	Kind  workspace.ReviewKind
	Title string
	Tone  tone
	Why   string
	Error *errorRow
	Card  *card
	Twins []twin
}

// A twin is a learning that can be kept in place of another.
type twin struct {
	card
	Other     card
	Suggested bool
}

// countToReview reads what needs a person, where that is asked for or quick.
func (r *pageBuilder) countToReview(ctx context.Context) (err error) {
	n := r.status.Learnings
	if r.at.List == toReview {
		r.toReview, err = r.Review(ctx)
	} else if n.L1+n.L2+n.L3 <= countedUpTo {
		r.toReview, _ = r.Review(ctx) // the tab then has no count, and its own page says why
	}
	return err
}

func (r *pageBuilder) inbox(ctx context.Context) (*inbox, error) {
	logged, err := r.Errors(ctx, workspace.ErrorQuery{Unsolved: true})
	if err != nil {
		return nil, err
	}
	box := &inbox{pager: r.at.pager(resultsPerPage, len(r.toReview))}
	for _, item := range window(r.toReview, r.at.offset(resultsPerPage), resultsPerPage) {
		// An item that was settled since it was listed is left out.
		if shown, ok := r.inboxItem(ctx, item, logged); ok {
			box.Items = append(box.Items, shown)
		}
	}
	return box, nil
}

func (r *pageBuilder) inboxItem(ctx context.Context, item workspace.ReviewItem, logged []workspace.LoggedError) (inboxItem, bool) {
	shown := inboxItem{Key: line(strings.Join(item.IDs, " "), rowLine), Kind: item.Kind}
	shown.Title, shown.Tone = titleOf(item.Kind)
	switch item.Kind {
	case workspace.ReviewDraft, workspace.ReviewUnsolved:
		i := slices.IndexFunc(logged, func(e workspace.LoggedError) bool { return e.ID == item.IDs[0] })
		if i < 0 {
			return shown, false
		}
		shown.Error = new(r.errorRow(logged[i]))
		return shown, true
	case workspace.ReviewDuplicate:
		drop, hasDrop := r.card(ctx, item.IDs[0])
		keep, hasKeep := r.card(ctx, item.IDs[1])
		shown.Twins = []twin{{keep, drop, true}, {drop, keep, false}}
		return shown, hasDrop && hasKeep
	default:
		reason, _, _ := strings.Cut(item.Why, `: "`) // what follows quotes the texts that the card shows
		shown.Why = line(reason, rowLine)
		c, ok := r.card(ctx, item.IDs[0])
		shown.Card = &c
		return shown, ok
	}
}

func titleOf(kind workspace.ReviewKind) (string, tone) {
	switch kind {
	case workspace.ReviewSuspicious:
		return "Tries to instruct an agent", bad
	case workspace.ReviewFailing:
		return "Keeps failing", bad
	case workspace.ReviewDraft:
		return "Draft", good
	case workspace.ReviewUnsolved:
		return "Keeps returning", warning
	case workspace.ReviewDuplicate:
		return "Twins", ""
	}
	return string(kind), ""
}
