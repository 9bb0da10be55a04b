package mcp

import (
	"errors"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/workspace"
)

// A toolError is a tool's failure as the model reads it: what happened, and what to do next.
type toolError struct{ message, next string }

func (e toolError) Error() string { return e.message + "\nNext: " + e.next }

// An advised error says what the model should do next.
type advised struct {
	error
	next string
}

// advise gives an error its next step. The workspace's own hints are for a person at a shell, and some would have a
// model force its way.
func advise(err error) error {
	next := workspace.Hint(err)
	switch own, ok := errors.AsType[advised](err); {
	case ok:
		next = own.next
	case errors.Is(err, workspace.ErrNotFound):
		next = "search_memory gives the ids that exist"
	case errors.Is(err, workspace.ErrDenied):
		next = "tell the user, who grants permissions; do not edit the files instead"
	case errors.Is(err, workspace.ErrLocked):
		next = "try again shortly, and tell the user if it lasts"
	case next == "" && errors.Is(err, workspace.ErrBadRequest):
		next = "correct the arguments and call again"
	case next == "":
		next = "tell the user; `memkeep doctor` looks for the cause"
	}
	const longest = 1000
	return toolError{text.ClipBytes(workspace.Printable(err.Error()), longest), workspace.Printable(next)}
}
