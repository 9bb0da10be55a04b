package cli

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/workspace"
)

// folders are the places of one project: its root, and the same folder in each worktree of its repository.
type folders []string

func projectFolders(ctx context.Context, root string) folders {
	git := func(args ...string) string {
		out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...).Output() // outside git there is only the root
		return strings.TrimSpace(string(out))
	}
	all := folders{realPath(root)}
	inRepository := git("rev-parse", "--show-prefix")
	for line := range strings.Lines(git("worktree", "list", "--porcelain")) {
		if top, found := strings.CutPrefix(strings.TrimSpace(line), "worktree "); found {
			all = append(all, realPath(filepath.Join(top, inRepository)))
		}
	}
	return all
}

// holds reports whether a path is in the project, and not in another that lies inside it.
func (f folders) holds(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	path = realPath(path)
	nearest, _ := workspace.Find(path)
	return slices.ContainsFunc(f, func(root string) bool {
		inOther := nearest != "" && isWithin(root, nearest) && !slices.Contains(f, nearest)
		return isWithin(root, path) && !inOther
	})
}

func isWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// realPath resolves the symlinks in a path that still exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
