package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

// pastTense words each action as something that has happened. An action that is not listed is named as it is stored.
var pastTense = map[string]string{
	"add": "added", "import": "imported", "edit": "edited", "merge": "merged", "demote": "demoted", "promote": "promoted",
	"pin": "pinned", "unpin": "unpinned", "mark": "marked", "flag": "flagged", "unflag": "unflagged", "discard": "discarded",
	"supersede": "superseded", "forget": "forgot", "restore": "restored", "purge": "purged", "vanish": "lost",
}

// describeChange says what happened to a learning and why: "demoted LRN-6 from L1 to L2: L1 holds the newest 10".
func describeChange(c workspace.Change) string {
	verb := cmp.Or(pastTense[string(c.Action)], string(c.Action))
	line := verb
	if c.ID != "" {
		line += " " + oneLine(c.ID, 60)
	}
	switch {
	case c.Action == "forget": // the tier of a hidden learning does not matter
	case c.To == "" || c.From == c.To:
	case c.From == "":
		line += fmt.Sprintf(" in %s", c.To)
	default:
		line += fmt.Sprintf(" from %s to %s", c.From, c.To)
	}
	repeatsVerb := c.Reason == verb || strings.HasSuffix(c.Reason, " on request")
	if repeatsVerb {
		return line
	}
	return line + ": " + oneLine(c.Reason, 200)
}

// printChanges prints what an operation returned, or that it had nothing to do.
func (a *app) printChanges(changes []workspace.Change, err error) error {
	if err != nil {
		return err
	}
	result := struct {
		Changes []workspace.Change `json:"changes"`
	}{changes}
	return a.print(result, func() {
		for _, c := range changes {
			line := describeChange(c)
			if c.Action == "forget" {
				line += "; `memkeep restore " + oneLine(c.ID, 60) + "` brings it back"
			}
			a.printf("%s\n", line)
		}
		if len(changes) == 0 {
			a.printf("nothing to change\n")
		}
	})
}

// changeCommand completes a command that applies one operation to the learning that its argument names.
func (a *app) changeCommand(cmd *cobra.Command, operation func(*workspace.Workspace, context.Context, string) ([]workspace.Change, error)) *cobra.Command {
	cmd.Args = takes("the ID")
	cmd.ValidArgsFunction = a.completeIDs
	cmd.RunE = a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
		return a.printChanges(operation(w, ctx, args[0]))
	})
	return cmd
}
