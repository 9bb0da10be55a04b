// Package gittest runs real git in a test's temporary folders, with none of the user's settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// New returns a new repository with one empty commit on the branch main. Its parent is a temporary folder, which has
// room for worktrees and clones.
func New(t testing.TB) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("git is not installed")
		}
		t.Skip("install git to run this test")
	}
	parent, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(parent, "main")
	Run(t, parent, "init", "-q", "-b", "main", dir)
	Commit(t, dir)
	return dir
}

// AddWorktree adds a worktree beside dir, on a new branch, and returns its folder. Both get the name.
func AddWorktree(t testing.TB, dir, name string) string {
	t.Helper()
	worktree := filepath.Join(filepath.Dir(dir), name)
	Run(t, dir, "worktree", "add", "-q", "-b", name, worktree)
	return worktree
}

// Commit commits everything in dir.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Run(t, dir, "add", "-A")
	Run(t, dir, "commit", "-q", "--allow-empty", "-m", "change")
}

// Run runs git in dir and returns its output. The test fails if git does.
func Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := Command(dir, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Command returns a git command for dir. It drops git's variables, which name another repository when a git hook runs
// the tests.
func Command(dir string, args ...string) *exec.Cmd {
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"}
	git := exec.Command("git", append(settings, args...)...)
	git.Dir = dir
	git.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	git.Env = append(git.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true")
	return git
}
