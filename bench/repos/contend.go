package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const turns = 10

// contend has all worktrees add and lock at once. A command under the lock notes its fence when it starts and when it
// ends, so two that overlap leave lines that do not pair up.
func (b bench) contend() error {
	dirs, err := b.repository("contend", 1, siblings-1)
	if err != nil {
		return err
	}
	fences := filepath.Join(b.scratch, "fences")
	added := make([]map[string]string, len(dirs))
	errs := make([]error, len(dirs))
	var all sync.WaitGroup
	for i, dir := range dirs {
		all.Go(func() { added[i], errs[i] = b.takeTurns(dir, fences) })
	}
	all.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	patterns := map[string]string{}
	for _, own := range added {
		maps.Copy(patterns, own)
	}
	givenTwice := len(dirs)*turns - len(patterns)
	unseen, err := b.unseen(dirs, patterns)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(fences)
	if err != nil {
		return err
	}
	lines := strings.Fields(string(text))
	overlaps := 0
	for i := 1; i < len(lines); i += 2 {
		if lines[i] != lines[i-1] {
			overlaps++
		}
	}
	fmt.Printf("%d worktrees: %d adds, %d missing in some worktree, %d ids given twice; %d grants, %d overlapping\n",
		len(dirs), len(dirs)*turns, unseen, givenTwice, len(lines)/2, overlaps)
	if unseen+givenTwice+overlaps > 0 {
		return errors.New("the worktrees did not act as one")
	}
	return nil
}

// takeTurns returns the patterns that it added, by id.
func (b bench) takeTurns(dir, fences string) (map[string]string, error) {
	const script = `echo $MEMKEEP_LOCK_FENCE >> "$0"; sleep 0.01; echo $MEMKEEP_LOCK_FENCE >> "$0"`
	added := map[string]string{}
	for n := range turns {
		pattern := fmt.Sprintf("fault %d in %s", n, filepath.Base(dir))
		out, err := b.memkeep(dir, "add", "--json", "--pattern", pattern, "--resolution", "restart it")
		if err != nil {
			return nil, err
		}
		added[gjson.Get(out, "id").Str] = pattern
		if _, err := b.memkeep(dir, "lock", "run", "--wait", "10m", "--", "sh", "-c", script, fences); err != nil {
			return nil, err
		}
	}
	return added, nil
}

// unseen counts, over all worktrees, the learnings that are not listed under the id that add printed.
func (b bench) unseen(dirs []string, patterns map[string]string) (int, error) {
	missing := len(dirs) * len(patterns)
	for _, dir := range dirs {
		out, err := b.memkeep(dir, "list", "--json", "--limit", "0")
		if err != nil {
			return 0, err
		}
		for _, l := range gjson.Get(out, "learnings").Array() {
			if patterns[l.Get("id").Str] == l.Get("pattern").Str {
				missing--
			}
		}
	}
	return missing, nil
}
