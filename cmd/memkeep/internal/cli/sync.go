package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

func (a *app) syncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Make one exchange with the team's database",
		Long: `Take in what other machines have changed, and send what changed here: learnings, pins, marks, hits, health and
handoff, and evidence if the config has "shareEvidence": true. ` + "`memkeep watch`" + ` does this continuously.

MEMKEEP_DATABASE_URL names a PostgreSQL database, and MEMKEEP_WORKSPACE the team's workspace in it. With both set,
locks are the team's too. The tables are created on first use.`,
		Example: `  export MEMKEEP_DATABASE_URL=postgres://memkeep@db.example.com/memkeep MEMKEEP_WORKSPACE=platform
  memkeep sync`,
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			bar := a.progress("syncing")
			synced, err := w.Sync(ctx, workspace.SyncOptions{Progress: bar.update})
			bar.clear()
			if err != nil {
				return err
			}
			return a.print(synced, func() { a.printSynced(synced) })
		}),
	}
}

func (a *app) teamCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "team",
		Short: "Save the connection to a team, or leave the team",
		Long: `Once a repository has joined a team, its locks are the team's, and a process with no way to the database is refused
them. Some agent hosts do not pass MEMKEEP_DATABASE_URL on, so join saves the connection where every process finds it.`,
		Example: "  memkeep team join\n  memkeep team leave",
	}
	cmd.AddCommand(a.teamJoinCommand(), a.teamLeaveCommand())
	return cmd
}

func (a *app) teamJoinCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "join",
		Short: "Sync, and save the connection for processes that lack the variables",
		Long: `Make one exchange with the team that MEMKEEP_DATABASE_URL and MEMKEEP_WORKSPACE name, and save the connection in
PostgreSQL's own files: the settings in ~/.pg_service.conf, and the password in ~/.pgpass. Nothing goes into git.
Run it again when the address or the password changes.`,
		Example: "  MEMKEEP_DATABASE_URL=postgres://memkeep@db.example.com/memkeep MEMKEEP_WORKSPACE=platform memkeep team join",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			bar := a.progress("syncing")
			joined, err := w.JoinTeam(ctx, workspace.SyncOptions{Progress: bar.update})
			bar.clear()
			if err != nil {
				return err
			}
			return a.print(joined, func() {
				a.printSynced(joined.Synced)
				a.printf("joined %s at %s; the connection is saved in %s, so the variables are no longer needed\n",
					joined.Workspace, joined.Database, joined.ServiceFile)
			})
		}),
	}
}

func (a *app) teamLeaveCommand() *cobra.Command {
	type result struct {
		Left bool `json:"left"`
	}
	return &cobra.Command{
		Use:   "leave",
		Short: "Make this repository work alone",
		Long: `Stop exchanging with the team, and grant locks locally again, in all worktrees of this repository. The learnings
stay, here and in the team's database. It needs no connection.`,
		Example: "  unset MEMKEEP_DATABASE_URL\n  memkeep team leave",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			left, err := w.LeaveTeam(ctx)
			if err != nil {
				return err
			}
			return a.print(result{left}, func() {
				if left {
					a.printf("left the team; this repository keeps its learnings, and its locks no longer keep teammates out\n")
				} else {
					a.printf("this repository is in no team\n")
				}
			})
		}),
	}
}

func (a *app) printSynced(s workspace.Synced) {
	a.printf("sent %s, received %d\n", plural(s.Sent, "change"), s.Received)
	if s.EvidenceSent+s.EvidenceReceived > 0 {
		a.printf("sent %s of evidence, received %d\n", plural(s.EvidenceSent, "piece"), s.EvidenceReceived)
	}
	if s.Renamed > 0 {
		a.printf("gave %s a new id, since the team uses the old one; former_id keeps it\n", plural(s.Renamed, "learning"))
	}
}

// printTeam adds the team's rows to the status.
func (a *app) printTeam(t *workspace.TeamStatus, row func(name string, value any)) {
	if t == nil {
		return
	}
	if t.Database != "" {
		synced := "never synced (`memkeep sync` does it)"
		if !t.SyncedAt.IsZero() {
			synced = "last synced " + t.SyncedAt.Local().Format(time.DateTime)
		}
		row("team", fmt.Sprintf("%s at %s, %s", t.Workspace, t.Database, synced))
		row("to send", t.Waiting.String())
	}
	if t.Problem != "" {
		row("sync", a.paint(yellow, oneLine(t.Problem, 300)))
	}
}
