package main

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/search/logs"
)

//go:embed drain.py
var drainScript string

// grouping prints grouping accuracy (GA) and F1 over templates (FGA), as Loghub-2.0 defines them.
func grouping(samples []sample, verbose bool) error {
	withDrain := exec.Command("python3", "-c", "import drain3").Run() == nil
	comparison := "(pip install drain3 to compare)"
	if withDrain {
		comparison = "Drain3 GA, FGA"
	}
	fmt.Printf("%-16s %6s %6s   %s\n", "log", "GA", "FGA", comparison)
	var sums [4]float64
	row := func(name string, scores [4]float64) {
		fmt.Printf("%-16s %6.3f %6.3f", name, scores[0], scores[1])
		if withDrain {
			fmt.Printf("   %6.3f %6.3f", scores[2], scores[3])
		}
		fmt.Println()
	}
	for _, s := range samples {
		report, err := s.analyze(logs.Options{All: true, LineNumbers: true})
		if err != nil {
			return err
		}
		var scores [4]float64
		var groups [][]int
		for _, c := range report.Clusters {
			groups = append(groups, c.LineNumbers)
			if verbose && !isTrueGroup(c.LineNumbers, s.labels, sizes(s.labels)) {
				fmt.Printf("  wrong: %d× label %d %s %.200s\n", c.Count, s.labels[c.FirstLine-1], c.Level, c.Template)
			}
		}
		scores[0], scores[1] = score(groups, s.labels)
		if withDrain {
			groups, err = drain(s.path)
			if err != nil {
				return err
			}
			scores[2], scores[3] = score(groups, s.labels)
		}
		row(filepath.Base(s.path), scores)
		for i := range sums {
			sums[i] += scores[i] / float64(len(samples))
		}
	}
	row("mean", sums)
	return nil
}

func score(groups [][]int, labels []int) (ga, fga float64) {
	truth := sizes(labels)
	lines, right := 0, 0
	for _, group := range groups {
		if isTrueGroup(group, labels, truth) {
			lines, right = lines+len(group), right+1
		}
	}
	return float64(lines) / float64(len(labels)), 2 * float64(right) / float64(len(groups)+len(truth))
}

func sizes(labels []int) map[int]int {
	size := map[int]int{}
	for _, label := range labels {
		size[label]++
	}
	return size
}

// isTrueGroup reports whether the lines are just those of one template.
func isTrueGroup(group, labels []int, sizes map[int]int) bool {
	for _, n := range group {
		if n > len(labels) || labels[n-1] != labels[group[0]-1] {
			return false
		}
	}
	return len(group) == sizes[labels[group[0]-1]]
}

// drain returns the groups that Drain3 finds with its default settings.
func drain(path string) ([][]int, error) {
	out, err := exec.Command("python3", "-c", drainScript, path).Output()
	if err != nil {
		return nil, fmt.Errorf("run Drain3: %w", err)
	}
	var groups [][]int
	for i, word := range strings.Fields(string(out)) {
		id, err := strconv.Atoi(word)
		if err != nil || id < 1 || id > len(groups)+1 {
			return nil, fmt.Errorf("run Drain3: unexpected cluster id %q", word)
		}
		if id > len(groups) {
			groups = append(groups, nil)
		}
		groups[id-1] = append(groups[id-1], i+1)
	}
	return groups, nil
}
