package cli

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

func (a *app) watchCommand() *cobra.Command {
	var opts workspace.WatchOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Run the sidecar: keep memory.json valid and trimmed",
		Long: `Merge each version of memory.json that agents save, move what overflows to the archive, repair the file if it
stays broken, and run the policies when they are due. One runs per workspace, until it is interrupted.
It logs to stderr: readably on a terminal, and as JSON lines elsewhere.`,
		Example: "  memkeep watch\n  memkeep watch --poll   # on a network drive or in a container's mount",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			ctx, stop := untilSignal(ctx)
			defer stop()
			go shrinkWhenIdle(ctx)
			opts.Log = a.logger()
			return w.Watch(ctx, opts)
		}),
	}
	cmd.Flags().BoolVar(&opts.Poll, "poll", false, "look twenty times a second instead of waiting for file events")
	return cmd
}

// logger writes to stderr: readably on a terminal, and as JSON lines elsewhere.
func (a *app) logger() zerolog.Logger {
	out := a.stderr
	if isTerminal(out) && !a.json {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly, NoColor: !usesColour(out)}
	}
	return zerolog.New(zerolog.SyncWriter(out)).Level(zerolog.InfoLevel).With().Timestamp().Logger()
}

func (a *app) archiveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "archive",
		Short:   "Make one pass of the sidecar, for cron and hooks",
		Long:    "Merge what agents have saved, and move what overflows memory.json to the archive. With nothing to do it writes nothing.",
		Example: "  memkeep archive",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			trimmed, err := w.Archive(ctx)
			if err != nil {
				return err
			}
			return a.print(trimmed, func() { a.printf("archived %s\n", plural(trimmed.Archived, "learning")) })
		}),
	}
}
