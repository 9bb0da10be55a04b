package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

// The exit codes. An empty result is done, too.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitLocked
	exitDenied
	exitInvalidFile
)

// A usageError is a mistake in the command line.
type usageError struct{ message, hint string }

func (e *usageError) Error() string { return e.message }

func usagef(format string, args ...any) error {
	return &usageError{message: fmt.Sprintf(format, args...)}
}

// An exitCode ends the program with no message, for a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// exit prints an error with its hint on a line of its own, and returns its code.
func (a *app) exit(cmd *cobra.Command, err error) int {
	if err == nil {
		return exitDone
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	a.notef("memkeep: %s\n", err.Error())
	a.notef("hint: %s\n", hintFor(cmd, err))
	return codeFor(err)
}

// hintFor names the next step after an error.
func hintFor(cmd *cobra.Command, err error) string {
	hint := workspace.Hint(err)
	if usage, ok := errors.AsType[*usageError](err); ok {
		hint = usage.hint
	}
	switch {
	case hint != "":
		return hint
	case codeFor(err) == exitUsage:
		return fmt.Sprintf("`%s --help` has the flags and an example", cmd.CommandPath())
	case errors.Is(err, fs.ErrNotExist):
		return "check the path; a relative one starts from the current folder"
	case errors.Is(err, context.Canceled), cmd.Name() == "doctor":
		return "run the command again"
	}
	return "`memkeep doctor` checks the workspace, and says how to mend what is wrong"
}

func codeFor(err error) int {
	_, isUsage := errors.AsType[*usageError](err)
	switch {
	case isUsage, errors.Is(err, workspace.ErrBadRequest):
		return exitUsage
	case errors.Is(err, workspace.ErrLocked):
		return exitLocked
	case errors.Is(err, workspace.ErrDenied):
		return exitDenied
	case errors.Is(err, workspace.ErrInvalidFile):
		return exitInvalidFile
	}
	return exitFailed
}
