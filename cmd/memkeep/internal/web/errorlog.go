package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// An errorList is one page of the error log.
type errorList struct {
	Rows []errorRow
	// Views lead to all errors, and to those with no fix.
	Views    []tab
	Unsolved bool
	pager
}

// An errorRow is an error that sessions have met.
type errorRow struct {
	ID, Message string
	Met         string // "9 times in 3 sessions"
	LastSeen    moment
	Trend       *chart
	Fix         *link
	Draft       []span
	Destructive bool
	// Seen is the [digest] of the draft, and AnswerURL leads to the form for its fix.
	Seen, AnswerURL string
}

func (r *pageBuilder) errorRow(e workspace.LoggedError) errorRow {
	row := errorRow{
		ID: e.ID, Message: whole(e.Pattern), Met: text.Plural(e.Count, "time") + " in " + text.Plural(e.Sessions, "session"),
		LastSeen: momentOf(e.LastSeen, r.now), Trend: errorChart(e.Days, r.now),
		Draft: codeSpans(whole(valueOf(e.Draft))), Destructive: e.Destructive, Seen: digest(valueOf(e.Draft)), AnswerURL: r.at.Add(e.ID),
	}
	if e.Fix != nil {
		row.Fix = &link{line(*e.Fix, shortLine), r.at.Open(*e.Fix)}
	}
	return row
}

func (r *pageBuilder) errorList(ctx context.Context) (*errorList, error) {
	all, err := r.Errors(ctx, workspace.ErrorQuery{})
	if err != nil {
		return nil, err
	}
	withoutFix := slices.DeleteFunc(slices.Clone(all), func(e workspace.LoggedError) bool { return e.Fix != nil })
	list := &errorList{Unsolved: r.at.List == unsolved}
	list.Views = []tab{
		{Title: "All", Count: text.Number(len(all)), URL: place{List: allErrors}.URL(), Current: !list.Unsolved},
		{Title: "With no fix", Count: text.Number(len(withoutFix)), URL: place{List: unsolved}.URL(), Current: list.Unsolved},
	}
	if list.Unsolved {
		all = withoutFix
	}
	list.pager = r.at.pager(resultsPerPage, len(all))
	for _, e := range window(all, r.at.offset(resultsPerPage), resultsPerPage) {
		list.Rows = append(list.Rows, r.errorRow(e))
	}
	return list, nil
}

// outcomes lists the fixes that have worked most often, and those that have failed most often.
func (r *pageBuilder) outcomes() ([]section, error) {
	worked, err := r.fixesBy(workspace.OrderHelped, func(record schema.Record) int { return record.Worked })
	if err != nil {
		return nil, err
	}
	worked.Title, worked.IfEmpty = "Fixes that worked", "None has been seen to work yet."
	failed, err := r.fixesBy(workspace.OrderFailed, func(record schema.Record) int { return record.Failed })
	failed.Title, failed.IfEmpty = "Fixes that failed", "None has been seen to fail."
	return []section{worked, failed}, err
}

// fixesBy returns the first learnings of an order whose count is above zero.
func (r *pageBuilder) fixesBy(order workspace.ListOrder, count func(schema.Record) int) (section, error) {
	listing, err := r.List(workspace.ListOptions{Order: order, Limit: previewSize + 1})
	s := section{Key: string(order)}
	for _, l := range listing.Learnings {
		if count(l.Record()) > 0 {
			s.Rows = append(s.Rows, r.row(l).withRecord(l.Record()))
		}
	}
	if len(s.Rows) > previewSize {
		s.Rows = s.Rows[:previewSize]
		s.Links = []link{{"More", place{List: learnings, filter: filter{Order: order}}.URL()}}
	}
	return s, err
}

func findError(ctx context.Context, w *workspace.Workspace, id string) (workspace.LoggedError, error) {
	all, err := w.Errors(ctx, workspace.ErrorQuery{})
	if err != nil {
		return workspace.LoggedError{}, err
	}
	i := slices.IndexFunc(all, func(e workspace.LoggedError) bool { return e.ID == id })
	if i < 0 {
		return workspace.LoggedError{}, &refusal{http.StatusNotFound, "the error log has no " + line(id, shortLine), "it may have been dismissed; Errors lists the rest"}
	}
	return all[i], nil
}

// accept makes a learning of a draft, provided that it is still the one that the person has seen.
func (s *server) accept(ctx context.Context, at place, form url.Values) (string, error) {
	e, err := findError(ctx, s.workspace, form.Get("target"))
	if err != nil {
		return "", err
	}
	if form.Get("seen") != digest(valueOf(e.Draft)) {
		return "", errChanged("the draft of " + e.ID)
	}
	added, err := s.workspace.Accept(ctx, e.ID, "")
	if err != nil {
		return "", err
	}
	return s.announce(at, addedNotice(added)), nil
}

func (s *server) dismiss(ctx context.Context, at place, form url.Values) (string, error) {
	id, err := s.workspace.Dismiss(ctx, form.Get("target"))
	if err != nil {
		return "", err
	}
	return s.announce(at, &notice{Text: id + ": dismissed.", Hint: "memkeep records nothing more about it.", Tone: good}), nil
}
