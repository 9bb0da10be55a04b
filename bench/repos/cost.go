package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

// search compares a worktree whose siblings have each added some learnings with one that has added them all itself.
func (b bench) search() error {
	const learnings, addsEach, runs = 10_000, 5, 101
	var subjects []string
	for _, more := range []int{0, siblings} {
		dirs, err := b.repository(fmt.Sprint("search", more), learnings, more)
		if err != nil {
			return err
		}
		for n := range siblings * addsEach {
			dir := dirs[len(dirs)-1-n%max(more, 1)]
			if _, err := b.memkeep(dir, "add", "--pattern", fmt.Sprintf("queue%d is stuck", n), "--resolution", "drain it"); err != nil {
				return err
			}
		}
		subjects = append(subjects, dirs[0])
	}
	medians, err := measure.InTurns(subjects, runs, func(dir string) error {
		out, err := b.memkeep(dir, "search-memory", "queue7")
		if err == nil && !strings.Contains(out, "queue7 is stuck") {
			return errors.New("the search did not find the added learning")
		}
		return err
	})
	if err != nil {
		return err
	}
	alone, among := medians[0][0], medians[1][0]
	fmt.Printf("a search of %d: %.1f ms alone, %.1f ms with %d siblings, ratio %.2f\n", learnings, alone, among, siblings, among/alone)
	return nil
}

// merge times the driver on archives of two sizes. Each side has added a hundredth, under the same ids as the other.
func (b bench) merge() error {
	const small, large, runs = 10_000, 100_000, 5
	times := map[int][]time.Duration{}
	for range runs {
		for _, size := range []int{small, large} {
			took, err := b.mergeOnce(size, size/100)
			if err != nil {
				return err
			}
			times[size] = append(times[size], took)
		}
	}
	few, many := measure.Median(times[small]), measure.Median(times[large])
	fmt.Printf("the driver: %.0f ms for %d, %.0f ms for %d, ratio %.1f\n", few, small, many, large, many/few)
	return nil
}

func (b bench) mergeOnce(common, own int) (time.Duration, error) {
	for side, added := range map[string]int{"base": 0, "ours": own, "theirs": own} {
		if err := os.WriteFile(filepath.Join(b.scratch, side), archive(common, added, side), 0o666); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	if _, err := b.memkeep(b.scratch, "merge-driver", "base", "ours", "theirs", "archived_memory.json"); err != nil {
		return 0, err
	}
	took := time.Since(start)
	merged, err := os.ReadFile(filepath.Join(b.scratch, "ours"))
	if got := int(gjson.GetBytes(merged, "learnings.#").Int()); err == nil && got != common+2*own {
		return 0, fmt.Errorf("the merge has %d learnings, and should have %d", got, common+2*own)
	}
	return took, err
}
