package gitrepo

import (
	"os"
	"path/filepath"
)

// Main returns this project in the main worktree, which may be w. A bare repository has none.
func (w Worktree) Main() (main Worktree, ok bool) {
	if w.ID() == MainID {
		return w, true
	}
	core := readCore(w.CommonDir)
	if core.bare {
		return Worktree{}, false
	}
	top := filepath.Dir(w.CommonDir)
	if core.worktree != "" { // a submodule's folder lies in its parent's .git
		top = absolute(w.CommonDir, core.worktree)
	}
	return w.at(top)
}

// Siblings returns this project in each of the other worktrees, the main one first. A worktree that is gone, or was
// moved without git, is left out. The project's folder need not exist in a sibling.
func (w Worktree) Siblings() []Worktree {
	if !w.InGit() {
		return nil
	}
	var siblings []Worktree
	if main, ok := w.Main(); ok && w.ID() != MainID {
		siblings = append(siblings, main)
	}
	folder := filepath.Join(w.CommonDir, "worktrees")
	entries, _ := os.ReadDir(folder) // missing until a worktree is added
	for _, entry := range entries {
		gitDir := filepath.Join(folder, entry.Name())
		dotGit := readLine(filepath.Join(gitDir, "gitdir"))
		if dotGit == "" || entry.Name() == w.ID() {
			continue
		}
		sibling, ok := w.at(filepath.Dir(absolute(gitDir, dotGit)))
		if ok && sibling.ID() == entry.Name() {
			siblings = append(siblings, sibling)
		}
	}
	return siblings
}

// at returns this project in the working tree at top, if that belongs to the same repository.
func (w Worktree) at(top string) (Worktree, bool) {
	gitDir, commonDir, found := readDotGit(top)
	if !found || commonDir != w.CommonDir {
		return Worktree{}, false
	}
	root := filepath.Join(top, filepath.FromSlash(w.Prefix))
	return Worktree{Root: root, Top: top, Prefix: w.Prefix, GitDir: gitDir, CommonDir: commonDir}, true
}
