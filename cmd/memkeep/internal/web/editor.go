package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// An editor is the form that adds or edits a learning.
type editor struct {
	// Key tells the forms apart, so that the script can keep what was typed in each.
	Key, Title string
	// Base is the [workspace.EditVersion] that an edit starts from, and "" in a new learning.
	Base string

	Pattern, Resolution, Tags, Errors field
	Scope                             workspace.Scope

	// Answers is the logged error that the new learning is for.
	Answers *errorRow
	// Theirs is the learning as somebody else has saved it since the edit began.
	Theirs *card
	// Failure says why the form was not saved.
	Failure *notice
	// Orphaned is true if the learning is gone or forgotten, so that the text can only be saved as a new one.
	Orphaned bool
}

// A field is a text of the form. The form shows stored text redacted and printable, so only what the person changes is saved.
type field struct {
	Value string
	// Was is the [digest] of the value that the form started with.
	Was string
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func fieldOf(value string) field { return field{value, digest(value)} }

func (f field) changed() bool { return digest(f.Value) != f.Was }

// onto returns what the person typed, or else the field as it is stored now.
func (f field) onto(current field) field {
	if f.changed() {
		current.Value = f.Value
	}
	return current
}

// items splits a field that holds a list.
func (f field) items(separator string) []string {
	items := strings.Split(f.Value, separator)
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// Scopes returns the choices of where the learning is kept.
func (e editor) Scopes() []option {
	options := []option{{Value: string(workspace.ScopeWorkspace), Label: "This project"}, {Value: string(workspace.ScopeUser), Label: "All my projects"}}
	return choose(options, string(cmp.Or(e.Scope, workspace.ScopeWorkspace)))
}

// emptyEditor returns the form of a place, with nothing in it.
func emptyEditor(at place) *editor {
	e := &editor{Key: digest(string(at.Form) + " " + at.ID + " " + at.Error + " " + at.Log), Title: "Add a learning"}
	switch {
	case at.Form == editForm:
		e.Title = "Edit " + line(at.ID, shortLine)
	case at.Error != "":
		e.Title = "Record the fix"
	}
	return e
}

func editorOf(at place, l schema.Learning) *editor {
	var errors []string
	for _, message := range l.Errors() {
		errors = append(errors, strings.ReplaceAll(whole(message), "\n", " "))
	}
	e := emptyEditor(at)
	e.Base = workspace.EditVersion(l)
	e.Pattern = fieldOf(whole(l.Pattern()))
	e.Resolution = fieldOf(whole(l.Resolution()))
	e.Tags = fieldOf(strings.ReplaceAll(whole(strings.Join(l.Tags(), ", ")), "\n", " "))
	e.Errors = fieldOf(strings.Join(errors, "\n"))
	e.Scope = homeOf(l)
	return e
}

// homeOf returns which of the form's two scopes has a learning.
func homeOf(l schema.Learning) workspace.Scope {
	if scopeOf(l) == workspace.ScopeUser {
		return workspace.ScopeUser
	}
	return workspace.ScopeWorkspace
}

// postedEditor returns the form as the person sent it.
func postedEditor(at place, form url.Values) *editor {
	posted := func(name string) field {
		// A browser sends each line break as CRLF.
		return field{strings.TrimSpace(strings.ReplaceAll(form.Get(name), "\r\n", "\n")), form.Get("was-" + name)}
	}
	e := emptyEditor(at)
	e.Base = form.Get("base")
	e.Pattern = posted("pattern")
	e.Resolution = posted("resolution")
	e.Tags = posted("tags")
	e.Errors = posted("errors")
	e.Scope = workspace.Scope(form.Get("scope"))
	return e
}

// editor returns the form of the place as it opens.
func (r *pageBuilder) editor(ctx context.Context) (*editor, error) {
	if r.at.Form == editForm {
		shown, err := r.Show(ctx, r.at.ID)
		if err != nil {
			return nil, err
		}
		return editorOf(r.at, shown.Learning), nil
	}
	e := emptyEditor(r.at)
	switch {
	case r.at.Error != "":
		logged, err := findError(ctx, r.Workspace, r.at.Error)
		if err != nil {
			return nil, err
		}
		e.Answers = new(r.errorRow(logged))
		e.Pattern.Value = whole(logged.Pattern)
		e.Resolution.Value = whole(valueOf(logged.Draft))
	case r.log != nil && r.log.cause != nil:
		e.Pattern.Value = whole(r.log.cause.SuggestedPattern)
		e.Errors.Value = line(r.log.cause.Message, longLine)
	}
	return e, nil
}

// reopened returns a form that could not be saved, with all that was typed. If the learning has changed meanwhile, it
// stands beside the form, and the fields that the person left alone take its values.
func (r *pageBuilder) reopened(ctx context.Context, typed *editor) *editor {
	if r.at.Form != editForm {
		if opened, err := r.editor(ctx); err == nil {
			typed.Answers = opened.Answers
		}
		return typed
	}
	shown, err := r.Show(ctx, r.at.ID)
	if err != nil || shown.Learning.Hidden() {
		typed.Orphaned = true
		return typed
	}
	e := editorOf(r.at, shown.Learning)
	if e.Base == typed.Base {
		return typed
	}
	e.Theirs = new(r.cardOf(shown))
	e.Pattern = typed.Pattern.onto(e.Pattern)
	e.Resolution = typed.Resolution.onto(e.Resolution)
	e.Tags = typed.Tags.onto(e.Tags)
	e.Errors = typed.Errors.onto(e.Errors)
	e.Scope = typed.Scope
	return e
}
