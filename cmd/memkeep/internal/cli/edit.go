package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

func (a *app) editCommand() *cobra.Command {
	var draft workspace.Draft
	var edit workspace.Edit
	cmd := &cobra.Command{
		Use:   "edit ID",
		Short: "Change a learning, under its id",
		Long: `Change a learning's texts, tags or errors. With no flag, it opens in $VISUAL or $EDITOR. One of the texts may
be "-", for stdin. The history keeps the earlier text, and "memkeep restore ID" brings it back.`,
		Example: `  memkeep edit LRN-12
  memkeep edit LRN-12 --resolution "npm config set fetch-retries 5"
  make test 2>&1 | memkeep edit LRN-12 --error -
  memkeep edit LRN-12 --clear-tags --tag npm,ci`,
		Args:              takes("the ID"),
		ValidArgsFunction: a.completeIDs,
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.Pattern, "pattern", "", "the new pattern, best in the error's own `words`")
	flags.StringVar(&draft.Resolution, "resolution", "", "the new resolution, in a few `words`")
	flags.StringArrayVar(&draft.Tags, "tag", nil, "a `tag` to add; repeat it, or use commas, for more")
	flags.StringArrayVar(&draft.Errors, "error", nil, "an `error` to attach: a message, a whole log, or an id from \"memkeep errors\"")
	flags.BoolVar(&edit.ReplaceTags, "clear-tags", false, "remove the tags that it has")
	flags.BoolVar(&edit.ReplaceErrors, "clear-errors", false, "remove the errors that it has")
	cmd.RunE = a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
		if !slices.ContainsFunc(strings.Fields("pattern resolution tag error clear-tags clear-errors"), flags.Changed) {
			return a.printChanges(a.editInEditor(ctx, w, args[0]))
		}
		if err := a.readDraft(ctx, &draft); err != nil {
			return err
		}
		if flags.Changed("pattern") {
			edit.Pattern = &draft.Pattern
		}
		if flags.Changed("resolution") {
			edit.Resolution = &draft.Resolution
		}
		edit.Tags, edit.Errors = draft.Tags, draft.Errors
		return a.printChanges(w.Edit(ctx, args[0], edit))
	})
	return cmd
}
