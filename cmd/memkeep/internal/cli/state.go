package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

type stateResult struct {
	Path  string       `json:"path"`
	Value schema.Value `json:"value"`
}

func (a *app) stateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "state",
		Short:   "Read or set health and handoff",
		Example: "  memkeep state get health_status.overall\n  memkeep state set health_status.overall DEGRADED --as @Watchdog",
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "get PATH",
		Short:   "Print a value of memory.json",
		Long:    "Print the value at a gjson path: a string as it is, anything else as JSON. With no path, print the whole file.",
		Example: "  memkeep state get health_status.overall\n  memkeep state get 'recent_learnings.#.id'",
		Args:    takes("[PATH]"),
		RunE: a.inWorkspace(func(_ context.Context, w *workspace.Workspace, args []string) error {
			path := append(args, "")[0]
			value, err := w.State(path)
			if err != nil {
				return err
			}
			return a.print(stateResult{workspace.Printable(path), value}, func() { a.printValue(path, value) })
		}),
	}, &cobra.Command{
		Use:   "set PATH VALUE",
		Short: "Set a value of memory.json",
		Long: `Set the value at a path, and last_updated and updated_by with it. VALUE is read as JSON if it is that, and
otherwise as a string. health_status.overall is HEALTHY, DEGRADED or CRITICAL.`,
		Example: `  memkeep state set health_status.overall DEGRADED --as @Watchdog
  memkeep state set context_handoff.pending_deployments '["api", "worker"]'`,
		Args: takes("the PATH", "the VALUE"),
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			value, err := w.SetState(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return a.print(stateResult{workspace.Printable(args[0]), value}, func() { a.printf("%s is %s\n", args[0], string(value)) })
		}),
	})
	return cmd
}

func (a *app) printValue(path string, value schema.Value) {
	switch value {
	case "":
		a.notef("memory.json has nothing at %s\n", path)
	case schema.Null:
		a.printf("null\n")
	default:
		a.printf("%s\n", value.Text())
	}
}
