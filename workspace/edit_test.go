package workspace_test

import (
	"errors"
	"testing"

	"github.com/memkeep/memkeep/workspace"
)

func TestAnEditOfAnOlderVersionIsRefused(t *testing.T) {
	ctx := t.Context()
	w, _, err := workspace.Init(ctx, t.TempDir(), workspace.Options{})
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	added, err := w.Add(ctx, workspace.Draft{Pattern: "disk full", Resolution: "prune"})
	check(err)
	shown, err := w.Show(ctx, added.ID)
	check(err)
	base := workspace.EditVersion(shown.Learning)

	_, err = w.Demote(ctx, added.ID, "") // which is no edit
	check(err)
	_, err = w.Edit(ctx, added.ID, workspace.Edit{Resolution: new("prune images"), Base: base})
	check(err)

	_, err = w.Edit(ctx, added.ID, workspace.Edit{Resolution: new("prune volumes"), Base: base})
	conflict, ok := errors.AsType[*workspace.EditConflictError](err)
	if !ok || conflict.Current.Resolution() != "prune images" {
		t.Fatalf("got %v", err)
	}
	_, err = w.Edit(ctx, added.ID, workspace.Edit{Resolution: new("prune both"), Base: workspace.EditVersion(conflict.Current)})
	check(err)
}
