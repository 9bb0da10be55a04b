package store

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

// lastFromGit returns the index of the last text that git's object store holds, or -1. Only git can have put such
// content in memory.json: by checkout, reset, stash or pull.
func (s *Store) lastFromGit(texts []string) int {
	dir := filepath.Dir(disk.Resolve(s.Path(MemoryName)))
	if len(texts) == 0 || !inRepository(dir) {
		return -1
	}
	const namesEach = 4
	var names strings.Builder
	for _, text := range texts {
		for _, stored := range []string{text, strings.ReplaceAll(text, "\r\n", "\n")} { // core.autocrlf stores it with LF
			blob := fmt.Appendf(nil, "blob %d\x00%s", len(stored), stored)
			fmt.Fprintf(&names, "%x\n%x\n", sha1.Sum(blob), sha256.Sum256(blob))
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", "-C", dir, "cat-file", "--batch-check=%(objecttype)")
	git.Stdin = strings.NewReader(names.String())
	// A partial clone would ask its remote for each name that it lacks. A git hook's GIT_DIR is relative to another folder.
	git.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_DIR=") }),
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	out, _ := git.Output() // without git, every version is a writer's, which loses nothing
	for i, kind := range slices.Backward(strings.Split(string(out), "\n")) {
		if strings.TrimSpace(kind) == "blob" && i/namesEach < len(texts) {
			return i / namesEach
		}
	}
	return -1
}

func inRepository(dir string) bool {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return false
		}
		dir = parent
	}
}
