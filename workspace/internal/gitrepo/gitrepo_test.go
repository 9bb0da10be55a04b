package gitrepo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/internal/gittest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantSiblings(t *testing.T, w Worktree, want ...string) {
	t.Helper()
	var got []string
	for _, sibling := range w.Siblings() {
		got = append(got, sibling.Root)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the siblings of %s are %q, want %q", w.Root, got, want)
	}
}

func TestOutsideGit(t *testing.T) {
	root := t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, ".git"), 0o777)) // empty, so no repository
	w := Locate(root)
	if w.InGit() || w.SharedDir() != w.LocalDir() {
		t.Errorf("got %+v, which shares %s", w, w.SharedDir())
	}
	wantSiblings(t, w)
}

func TestWorktreesShareOneFolder(t *testing.T) {
	main := gittest.New(t)
	a, b := gittest.AddWorktree(t, main, "a"), gittest.AddWorktree(t, main, "b")
	gittest.Run(t, b, "checkout", "-q", "--detach")
	for _, c := range []struct{ root, id, branch string }{{main, MainID, "main"}, {a, "a", "a"}, {b, "b", ""}} {
		w := Locate(c.root)
		if w.ID() != c.id || w.Branch() != c.branch {
			t.Errorf("%s has the id %q and the branch %q", c.root, w.ID(), w.Branch())
		}
		if want := filepath.Join(main, ".git", "memkeep", "top"); w.SharedDir() != want {
			t.Errorf("%s shares %s, want %s", c.root, w.SharedDir(), want)
		}
		must(t, w.PrepareShared())
	}
	wantSiblings(t, Locate(main), a, b)
	wantSiblings(t, Locate(a), main, b)
}

func TestProjectsInSubfoldersAreKeptApart(t *testing.T) {
	main := gittest.New(t)
	a := gittest.AddWorktree(t, main, "a")
	seen := map[string]bool{Locate(main).SharedDir(): true}
	for _, path := range []string{"top", "x/y", "x%2Fy", strings.Repeat("long/", 60)} {
		must(t, os.MkdirAll(filepath.Join(main, path), 0o777))
		w := Locate(filepath.Join(main, path))
		must(t, w.PrepareShared())
		if seen[w.SharedDir()] {
			t.Errorf("%s shares %s with another project", path, w.SharedDir())
		}
		seen[w.SharedDir()] = true
		wantSiblings(t, w, filepath.Join(a, path))
	}
}

func TestBareRepositoryHasNoMainWorktree(t *testing.T) {
	origin := gittest.New(t)
	bare := filepath.Join(filepath.Dir(origin), "project", ".git")
	gittest.Run(t, origin, "clone", "-q", "--bare", ".", bare)
	a, b := gittest.AddWorktree(t, bare, "a"), gittest.AddWorktree(t, bare, "b")
	if main, ok := Locate(a).Main(); ok {
		t.Errorf("found the main worktree %s", main.Root)
	}
	wantSiblings(t, Locate(a), b)
}

func TestSubmoduleIsItsOwnRepository(t *testing.T) {
	parent := gittest.New(t)
	gittest.Run(t, parent, "submodule", "add", "-q", gittest.New(t), "sub")
	sub := filepath.Join(parent, "sub")
	linked := Locate(gittest.AddWorktree(t, sub, "linked"))
	if want := filepath.Join(parent, ".git", "modules", "sub"); linked.CommonDir != want {
		t.Errorf("the common folder is %s, want %s", linked.CommonDir, want)
	}
	wantSiblings(t, linked, sub)
}

func TestMovedAndPrunedWorktreeStaysInItsRepository(t *testing.T) {
	main := gittest.New(t)
	moved := filepath.Join(filepath.Dir(main), "moved")
	must(t, os.Rename(gittest.AddWorktree(t, main, "a"), moved))
	wantSiblings(t, Locate(main))
	wantSiblings(t, Locate(moved), main)
	gittest.Run(t, main, "worktree", "prune")
	if w := Locate(moved); w.ID() != "a" || w.SharedDir() != Locate(main).SharedDir() {
		t.Errorf("the pruned worktree has the id %q and shares %s", w.ID(), w.SharedDir())
	}
}

func TestPrepareSharedReportsAFolderThatCannotBeWritten(t *testing.T) {
	main := gittest.New(t)
	must(t, os.WriteFile(filepath.Join(main, ".git", "memkeep"), nil, 0o666))
	if err := Locate(main).PrepareShared(); err == nil {
		t.Error("no error")
	}
}
