package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// addScopeFlag gives a command --scope, and completes the scopes that it takes.
func addScopeFlag(cmd *cobra.Command, value *workspace.Scope, usage string, choices ...string) {
	cmd.Flags().Var(&parsed[workspace.Scope]{value: value, name: "scope", parse: workspace.ParseScope}, "scope", usage)
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func addScopeFilter(cmd *cobra.Command, value *workspace.Scope) {
	addScopeFlag(cmd, value, "only from the workspace, the repository's other branches, or the user's own", "workspace", "repository", "user")
}

// describeOrigin says where a learning comes from, or "" for the workspace.
func describeOrigin(l schema.Learning) string {
	scope, branch := workspace.Scope(l.Get("scope").Text()), l.Get("branch").Text()
	switch {
	case scope == workspace.ScopeUser:
		return "user's scope"
	case scope != workspace.ScopeRepository:
		return ""
	case branch == "":
		return "from another worktree"
	}
	return "from branch " + oneLine(branch, 60)
}

func (a *app) promoteToUser(ctx context.Context, w *workspace.Workspace, id string) error {
	added, err := w.PromoteToUser(ctx, id)
	if err != nil {
		return err
	}
	return a.print(added, func() {
		if added.Duplicate {
			a.printf("the user's scope has it already, as %s\n", added.ID)
		} else {
			a.printf("copied %s to the user's scope as %s; all of your projects find it now\n", oneLine(id, 60), added.ID)
		}
	})
}
