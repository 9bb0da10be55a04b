package access

import "github.com/memkeep/memkeep/workspace/internal/gitrepo"

// Worktree returns the git worktree that the persona works in. It looks anew each time, and starts no process.
func (h *Handle) Worktree() gitrepo.Worktree { return gitrepo.Locate(h.Root) }

// WritableDir returns a folder, ready for writing, for what belongs to the whole repository. That is the shared folder
// if it can be written. Otherwise it is this workspace's local folder, and fallback is true. Readers look in both.
func (h *Handle) WritableDir() (dir string, fallback bool, err error) {
	worktree := h.Worktree()
	if worktree.InGit() && worktree.PrepareShared() == nil {
		return worktree.SharedDir(), false, nil
	}
	return h.Store.Local(), worktree.InGit(), Explain(h.Store.EnsureLocal())
}
