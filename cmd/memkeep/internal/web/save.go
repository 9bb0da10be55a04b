package web

import (
	"context"
	"strings"

	"github.com/memkeep/memkeep/workspace"
)

// add stores the form as a new learning.
func (s *server) add(ctx context.Context, at place, e *editor) (string, error) {
	draft := e.draft()
	if at.Error != "" {
		draft.Errors = append([]string{at.Error}, draft.Errors...)
	}
	added, err := s.workspace.Add(ctx, draft)
	if err != nil {
		return "", err
	}
	if at.Error != "" { // the person goes on with the next error
		return s.announce(at.opening(""), addedNotice(added)), nil
	}
	return s.announce(at.opening(added.ID), addedNotice(added)), nil
}

func (e editor) draft() workspace.Draft {
	return workspace.Draft{Pattern: e.Pattern.Value, Resolution: e.Resolution.Value, Tags: e.Tags.items(","), Errors: e.Errors.items("\n"), Scope: e.Scope}
}

func addedNotice(added workspace.Added) *notice {
	id := line(added.ID, shortLine)
	if added.Duplicate {
		return &notice{Text: id + " says the same already.", Tone: good}
	}
	n := &notice{Text: id + ": added.", Tone: good}
	switch {
	case added.Unmatchable:
		n.Hint, n.Tone = "No log can match it yet: edit it, and paste the error under Errors.", warning
	case len(added.Similar) > 0:
		n.Hint = line(added.Similar[0].Learning.ID(), shortLine) + " says nearly the same."
	case len(added.Errors) > 0:
		n.Hint = "It answers: " + line(strings.Join(added.Errors, "; "), rowLine)
	}
	return n
}

// edit saves the fields that the person changed, unless somebody else has changed the learning since the form opened.
func (s *server) edit(ctx context.Context, at place, e *editor) (string, error) {
	if e.Base == "" {
		return "", badRequest("open the learning, and choose Edit", "the form does not say what it was editing")
	}
	changes, err := s.workspace.Edit(ctx, at.ID, e.changes())
	if err != nil {
		return "", err
	}
	n := outcome("edit", changes)
	copied, err := s.copyToScope(ctx, at.ID, e.Scope)
	switch {
	case err != nil: // the edit is saved, so the form must not come back
		n = &notice{Text: n.Text + " It was not copied to the other scope: " + line(err.Error(), longLine), Hint: noticeOf(err).Hint, Tone: warning}
	case copied != nil && len(changes) == 0:
		n = copied
	case copied != nil:
		n.Hint = copied.Text
	}
	return s.announce(at.opening(at.ID), n), nil
}

func (e editor) changes() workspace.Edit {
	edit := workspace.Edit{Base: e.Base}
	if e.Pattern.changed() {
		edit.Pattern = &e.Pattern.Value
	}
	if e.Resolution.changed() {
		edit.Resolution = &e.Resolution.Value
	}
	if e.Tags.changed() {
		edit.Tags, edit.ReplaceTags = e.Tags.items(","), true
	}
	if e.Errors.changed() {
		edit.Errors, edit.ReplaceErrors = e.Errors.items("\n"), true
	}
	return edit
}

// copyToScope copies a learning that is not in a scope yet, and otherwise returns nil. The original stays, since other
// people or other projects may rely on it.
func (s *server) copyToScope(ctx context.Context, id string, scope workspace.Scope) (*notice, error) {
	shown, err := s.workspace.Show(ctx, id)
	l := shown.Learning
	if err != nil || scope == "" || scope == homeOf(l) {
		return nil, err
	}
	var added workspace.Added
	where := "this project"
	if scope == workspace.ScopeUser {
		where = "all your projects"
		added, err = s.workspace.PromoteToUser(ctx, id)
	} else {
		draft := workspace.Draft{Pattern: l.Pattern(), Resolution: l.Resolution(), Tags: l.Tags(), Errors: l.Errors(), NoError: len(l.Errors()) == 0, Scope: scope}
		added, err = s.workspace.Add(ctx, draft)
	}
	return &notice{Text: line(added.ID+" is the copy of "+id+" for "+where+".", longLine), Tone: good}, err
}
