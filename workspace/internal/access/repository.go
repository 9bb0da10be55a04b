package access

import (
	"sync"

	"github.com/memkeep/memkeep/workspace/internal/gitrepo"
	"github.com/memkeep/memkeep/workspace/internal/scopes"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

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

// Places says where the other scopes are. Each of its warnings is given once.
func (h *Handle) Places() *scopes.Places {
	var warned sync.Map
	return &scopes.Places{
		Worktree: h.Worktree(), LocalDir: h.Store.Local(), MemoryPath: h.Store.Path(store.MemoryName), UserDir: scopes.UserDir(h.Getenv),
		Warn: func(message string) {
			if _, done := warned.LoadOrStore(message, true); !done {
				h.Warnf("%s", message)
			}
		},
	}
}
