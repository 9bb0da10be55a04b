package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// errorWidth is the most characters of an error's message or draft that a line shows.
const errorWidth = 200

func (a *app) errorsCommand() *cobra.Command {
	var query workspace.ErrorQuery
	var since time.Duration
	cmd := &cobra.Command{
		Use:   "errors",
		Short: "List the errors that sessions here have met",
		Long: `List the error log, the error of most sessions first, each with its known fix or with a draft of what cleared it.
Hooks, run, learn and analyze-logs feed the log. It is local, and "learn": false in the config turns it off.`,
		Example: "  memkeep errors\n  memkeep errors --unsolved --since 7d",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			if since > 0 {
				query.Since = a.now().Add(-since)
			}
			logged, err := w.Errors(ctx, query)
			if err != nil {
				return err
			}
			result := struct {
				Errors []workspace.LoggedError `json:"errors"`
			}{logged}
			return a.print(result, func() { a.printErrors(logged) })
		}),
	}
	cmd.Flags().BoolVar(&query.Unsolved, "unsolved", false, "only those with no known fix")
	cmd.Flags().Var(durationFlag(&since), "since", "only those met within this time, such as 7d")
	return cmd
}

func (a *app) printErrors(logged []workspace.LoggedError) {
	if len(logged) == 0 {
		a.notef("no errors to list; hooks, `memkeep run` and `memkeep learn` record them\n")
	}
	drafts := false
	for _, e := range logged {
		a.printf("%s  %-4s %s in %s\n", a.paint(bold, e.ID), a.age(e.LastSeen), text.Plural(e.Count, "time"), text.Plural(e.Sessions, "session"))
		a.printf("  %s\n", oneLine(e.Pattern, errorWidth))
		if e.Fix != nil {
			a.printf("  fix: %s\n", oneLine(*e.Fix, errorWidth))
			continue
		}
		if e.Draft == nil {
			continue
		}
		drafts = true
		label := "draft"
		if e.Destructive {
			label = "draft (destructive)"
		}
		a.printf("  %s: %s\n", label, indented(*e.Draft, "    "))
	}
	if drafts {
		a.notef("`memkeep accept ID` makes a learning of a draft, and `memkeep dismiss ID` forgets an error\n")
	}
}

func (a *app) acceptCommand() *cobra.Command {
	var resolution string
	cmd := &cobra.Command{
		Use:     "accept ERROR_ID",
		Short:   "Make a learning of an error's draft",
		Long:    "Record a learning with the error as its pattern, and its draft or --resolution as what solves it. Print the learning's id.",
		Example: "  memkeep accept ERR-3f9a1c07be\n  memkeep accept ERR-3f9a1c07be --resolution 'Start Redis: `docker compose up -d redis`'",
		Args:    takes("the ERROR_ID"),
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			added, err := w.Accept(ctx, args[0], resolution)
			if err != nil {
				return err
			}
			return a.print(added, func() { a.printAdded(added) })
		}),
	}
	cmd.Flags().StringVar(&resolution, "resolution", "", "what solves it, in a few `words` (default: the draft)")
	return cmd
}

func (a *app) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "dismiss ERROR_ID",
		Short:   "Forget an error, and keep quiet about it",
		Long:    "Erase an error and its drafts from the error log, and record nothing more about it. A known fix is still offered.",
		Example: "  memkeep dismiss ERR-3f9a1c07be",
		Args:    takes("the ERROR_ID"),
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			id, err := w.Dismiss(ctx, args[0])
			if err != nil {
				return err
			}
			result := struct {
				ID string `json:"id"`
			}{id}
			return a.print(result, func() { a.printf("dismissed %s\n", id) })
		}),
	}
}

// printRecord is the line of `show` that says how a learning's fix has fared.
func (a *app) printRecord(record schema.Record) {
	tries := record.Worked + record.Failed
	if tries == 0 {
		return
	}
	a.printf("  %-17s %s\n", "outcomes", text.TrackRecord(record.Worked, record.Failed))
	if record.Failing {
		a.printf("  %-17s it failed three times running, and is not offered until it is edited or marked used\n", "")
	}
}
