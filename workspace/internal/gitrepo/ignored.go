package gitrepo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/internal/disk"
)

// IgnoresState reports whether git ignores this worktree's memory.json, and does not track it. Only git can tell, so
// the answer is cached until one of the files that it depends on changes. Without git, the answer is no.
func (w Worktree) IgnoresState() bool {
	const (
		yes, no  = " ignored", " not ignored"
		patience = 5 * time.Second
	)
	basis := w.ignoreBasis()
	cache := filepath.Join(w.LocalDir(), "ignored")
	switch readLine(cache) {
	case basis + yes:
		return true
	case basis + no:
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := Run(ctx, w.StateDir(), "", "check-ignore", "--quiet", "memory.json")
	answer := yes
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		answer = no
	} else if err != nil {
		return false
	}
	_, _ = disk.Disk{NoFlush: true}.Replace(cache, cache+"-"+rand.Text(), strings.NewReader(basis+answer+"\n")) // or git is asked again
	return answer == yes
}

// ignoreBasis hashes the stamps of the index and of the ignore files that bear on the state folder.
func (w Worktree) ignoreBasis() string {
	paths := []string{filepath.Join(w.GitDir, "index"), filepath.Join(w.CommonDir, "info", "exclude")}
	for dir := w.StateDir(); len(dir) >= len(w.Top) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		paths = append(paths, filepath.Join(dir, ".gitignore"))
	}
	digest := xxhash.New()
	for _, path := range paths {
		fmt.Fprint(digest, disk.StampAt(path))
	}
	return fmt.Sprintf("%x", digest.Sum64())
}
