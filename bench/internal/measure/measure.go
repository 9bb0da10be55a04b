// Package measure holds what the benchmarks share: the program under test, its data, and how it is timed.
package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	_ "github.com/memkeep/memkeep/internal/nouserdata" // the figures must not depend on who measures
)

// Program returns the absolute path of the memkeep to measure: the given one, or else one that it builds in scratch,
// without cgo as releases are.
func Program(given, scratch string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	program := filepath.Join(scratch, "memkeep.exe") // Windows needs the ending, and no other system minds
	build := exec.Command("go", "build", "-o", program, "github.com/memkeep/memkeep/cmd/memkeep")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build memkeep: %w\n%s", err, out)
	}
	return program, nil
}

// Median returns the median in milliseconds. It sorts times.
func Median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// InTurns returns median milliseconds by subject and action. All take turns, so that a busy moment slows them alike.
func InTurns[Subject any](subjects []Subject, runs int, actions ...func(Subject) error) ([][]float64, error) {
	times := make([][]time.Duration, len(subjects)*len(actions))
	for range runs {
		for i := range times {
			start := time.Now()
			if err := actions[i%len(actions)](subjects[i/len(actions)]); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	medians := make([]float64, len(times))
	for i := range times {
		medians[i] = Median(times[i])
	}
	return slices.Collect(slices.Chunk(medians, len(actions))), nil
}
