package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// maxFormSize has room for the longest query with every byte escaped.
const maxFormSize = 4 * maxQuerySize

// act runs the action of a form. It redirects after a success, and shows the place with the reason after a failure.
func (s *server) act(w http.ResponseWriter, r *http.Request) {
	at, err := parsePlace(r.URL.Query())
	if err == nil {
		err = readForm(w, r)
	}
	var next string
	if err == nil && r.PostForm.Get("action") == "search" {
		next, err = s.search(r.Context(), r.PostForm.Get("q"))
	} else if err == nil {
		next, err = s.change(r.Context(), at, r.PostForm.Get("action"), r.PostForm.Get("seen"))
	}
	if err != nil {
		p, _ := s.page(r.Context(), at)
		p.Outcome = noticeOf(err)
		render(w, statusOf(err, http.StatusConflict), p)
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	err := r.ParseForm()
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return errLongQuery()
	} else if err != nil {
		return badRequest("reload the page and try again", "read the form: %v", err)
	}
	return nil
}

// search is the one moment at which the page records hits: a person has just asked. It returns the address of the results.
func (s *server) search(ctx context.Context, typed string) (string, error) {
	text, err := parseQuery(typed)
	if text != "" {
		// No more of them count than the same search on the command line would return.
		_, err = s.workspace.Search(ctx, workspace.Query{Text: text})
	}
	return place{Query: text}.URL(), err
}

// change applies an action to the open learning, provided that it is still the one that the person has seen.
func (s *server) change(ctx context.Context, at place, action, seen string) (next string, err error) {
	operation := s.operation(action)
	if operation == nil || at.ID == "" {
		return "", badRequest("open a learning and use one of its buttons", "%.40q is not an action on a learning", action)
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	shown, err := s.workspace.Show(ctx, at.ID)
	if err != nil && (action != "restore" || !errors.Is(err, workspace.ErrNotFound)) {
		return "", err
	}
	if seen != fingerprint(shown.Learning) {
		return "", &refusal{http.StatusConflict, at.ID + " has changed since the page showed it", "nothing was changed; read it as it is now, and try again"}
	}
	changes, err := operation(ctx, at.ID)
	if err != nil {
		return "", err
	}
	values := at.values()
	values.Set("done", s.notices.post(outcome(action, changes)))
	return "/?" + values.Encode() + "#open", nil
}

// fingerprint tells apart the forms of a learning on which one action would mean different things: restoring a hidden
// learning brings it back, but restoring it again would undo its last edit.
func fingerprint(l schema.Learning) string {
	if l.IsZero() {
		return "gone"
	}
	return fmt.Sprintf("%x-%t", l.Key(), l.Hidden())
}

type operation func(ctx context.Context, id string) ([]workspace.Change, error)

// operation returns what an action does, or nil. A move names its tier, so that sending it twice moves no further.
func (s *server) operation(action string) operation {
	w := s.workspace
	move := func(way func(context.Context, string, schema.Tier) ([]workspace.Change, error), to schema.Tier) operation {
		return func(ctx context.Context, id string) ([]workspace.Change, error) { return way(ctx, id, to) }
	}
	return map[string]operation{
		"pin": w.Pin, "unpin": w.Unpin, "forget": w.Forget, "restore": w.Restore, "undo": w.Restore, "redo": w.Restore,
		"promote-L1": move(w.Promote, schema.L1), "promote-L2": move(w.Promote, schema.L2),
		"demote-L2": move(w.Demote, schema.L2), "demote-L3": move(w.Demote, schema.L3),
	}[action]
}

// outcome says what an action did, and which other learnings it moved.
func outcome(action string, changes []workspace.Change) *notice {
	const most = 3
	if len(changes) == 0 {
		return &notice{Text: "There was nothing to change.", Tone: good}
	}
	first := changes[0]
	var others []string
	for _, c := range changes[1:min(len(changes), 1+most)] {
		others = append(others, fmt.Sprintf("%s: %s, since %s.", c.ID, describe(c), c.Reason))
	}
	if rest := len(changes) - 1 - most; rest > 0 {
		others = append(others, fmt.Sprintf("%s more moved.", text.Number(rest)))
	}
	what := cmp.Or(map[string]string{"undo": "the edit is undone", "redo": "the edit is back"}[action], describe(first))
	return &notice{line(first.ID+": "+what+".", longLine), line(strings.Join(others, " "), longLine), good}
}

// describe puts a change in a few words, such as "demoted from L1 to L2".
func describe(c workspace.Change) string {
	verb, known := map[string]string{
		"add": "added", "import": "imported", "edit": "edited", "merge": "merged", "demote": "demoted", "promote": "promoted",
		"pin": "pinned", "unpin": "unpinned", "mark": "marked", "flag": "flagged", "unflag": "unflagged", "discard": "discarded",
		"supersede": "superseded", "forget": "forgotten", "restore": "restored", "purge": "purged", "vanish": "vanished",
	}[string(c.Action)]
	switch {
	case !known:
		return string(c.Action)
	case c.To == "" || c.From == c.To || c.Learning.Hidden():
		return verb
	case c.From == "" || c.Action == "restore":
		return fmt.Sprintf("%s to %s", verb, c.To)
	case c.Action == "pin":
		return fmt.Sprintf("%s in %s", verb, c.To)
	}
	return fmt.Sprintf("%s from %s to %s", verb, c.From, c.To)
}
