// Command repos measures a repository with many worktrees: whether they lose a learning, share an id or hold one lock
// together, what siblings add to a search, and how the merge driver's time grows. It needs git and a POSIX shell.
//
//	go run ./bench/repos [-memkeep PROGRAM]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/bench/internal/measure"
	"github.com/memkeep/memkeep/internal/gittest"
)

const siblings = 16

type bench struct{ program, scratch string }

func main() {
	program := flag.String("memkeep", "", "the program to measure (default: build ./cmd/memkeep)")
	flag.Parse()
	if err := run(*program); err != nil {
		log.Fatal(err)
	}
}

func run(program string) error {
	scratch, err := os.MkdirTemp("", "bench-repos-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program, err = measure.Program(program, scratch)
	if err != nil {
		return err
	}
	b := bench{program, scratch}
	for _, part := range []func() error{b.contend, b.search, b.merge} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func output(cmd *exec.Cmd) (string, error) {
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w: %s", cmd, err, &messages)
	}
	return string(out), nil
}

func (b bench) memkeep(dir string, args ...string) (string, error) {
	cmd := exec.Command(b.program, args...)
	cmd.Dir = dir
	return output(cmd)
}

// archive returns the text of an archive with a number of common learnings, and then some of one side's own.
func archive(common, own int, side string) []byte {
	entries := make([]string, common+own)
	for i := range entries {
		subject := fmt.Sprint("service", i)
		if i >= common {
			subject += side
		}
		entries[i] = fmt.Sprintf(`{"id":"LRN-%d","pattern":"%s fails its readiness probe","resolution":"raise the delay of %[2]s"}`, i+1, subject)
	}
	return []byte(`{"version":"1.0","learnings":[` + "\n" + strings.Join(entries, ",\n") + "\n]}\n")
}

// repository commits a workspace with some learnings, and returns its folder and then those of more worktrees.
func (b bench) repository(name string, learnings, more int) ([]string, error) {
	root := filepath.Join(b.scratch, name)
	state := filepath.Join(root, ".antigravity", "state")
	if err := os.MkdirAll(state, 0o777); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(state, "archived_memory.json"), archive(learnings, 0, ""), 0o666); err != nil {
		return nil, err
	}
	if _, err := b.memkeep(root, "init"); err != nil {
		return nil, err
	}
	dirs := []string{root}
	commands := [][]string{{"init"}, {"add", "."}, {"commit", "-m", "start"}}
	for n := range more {
		dir := fmt.Sprint(root, "-", n)
		dirs = append(dirs, dir)
		commands = append(commands, []string{"worktree", "add", dir})
	}
	for _, args := range commands {
		if _, err := output(gittest.Command(root, args...)); err != nil {
			return nil, err
		}
	}
	return dirs, nil
}
