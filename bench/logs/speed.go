package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

const (
	largeSize = 220e6
	runs      = 5
)

// speed times the memkeep command against `grep -ci error` on two large logs.
func speed(samples []sample) error {
	dir, err := os.MkdirTemp("", "memkeep-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := measure.Program("", dir)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "large.log")
	dice := rand.New(rand.NewPCG(1, 1))
	fmt.Printf("%-22s %6s %11s %9s\n", "220 MB of", "MB/s", "times grep", "peak MiB")
	for _, kind := range []struct {
		name string
		next func() []byte
	}{
		{"the logs, repeated", func() []byte { return withOtherDigits(samples[dice.IntN(len(samples))].text, dice) }},
		{"lines that all differ", func() []byte { return randomLine(dice) }},
	} {
		if err := writeLarge(path, kind.next); err != nil {
			return err
		}
		ours, grep, peak, err := compare(binary, path)
		if err != nil {
			return err
		}
		fmt.Printf("%-22s %6.0f %11.1f %9d\n", kind.name, largeSize/1e6/ours, ours/grep, peak>>10)
	}
	return nil
}

func withOtherDigits(text []byte, dice *rand.Rand) []byte {
	digits, out := dice.Perm(10), append(bytes.Clone(bytes.TrimRight(text, "\n")), '\n')
	for i, c := range out {
		if c >= '0' && c <= '9' {
			out[i] = '0' + byte(digits[c-'0'])
		}
	}
	return out
}

// randomLine has words of random letters, which no mask or merge can fold.
func randomLine(dice *rand.Rand) []byte {
	line := []byte("2026-02-02 10:00:00 " + []string{"INFO", "INFO", "WARN", "ERROR"}[dice.IntN(4)])
	for range 12 + dice.IntN(10) {
		line = append(line, ' ')
		for range 3 + dice.IntN(8) {
			line = append(line, 'a'+byte(dice.IntN(26)))
		}
	}
	return append(line, '\n')
}

func writeLarge(path string, next func() []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	for size := 0; size < largeSize; {
		n, err := w.Write(next())
		if err != nil {
			return err
		}
		size += n
	}
	return w.Flush()
}

// compare runs memkeep and grep in turn, and returns the median seconds of each and memkeep's peak memory.
func compare(binary, path string) (ours, grep float64, peak int, err error) {
	var times [2][]time.Duration
	for range runs {
		for i, args := range [][]string{{binary, "analyze-logs", path}, {"grep", "-ci", "error", path}} {
			took, kib, err := timeRun(filepath.Dir(path), args)
			if err != nil {
				return 0, 0, 0, fmt.Errorf("run %s: %w", args[0], err)
			}
			times[i] = append(times[i], took)
			if i == 0 {
				peak = max(peak, kib)
			}
		}
	}
	return measure.Median(times[0]) / 1000, measure.Median(times[1]) / 1000, peak, nil
}

// timeRun returns the time of a command, and its peak memory in KiB where Linux tells it.
func timeRun(dir string, args []string) (took time.Duration, peak int, err error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.Stdout = io.Discard // a pipe: grep stops at the first match if it sees the null device
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			return time.Since(start), peak, err
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, highWater(cmd.Process.Pid))
		}
	}
}

func highWater(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.Atoi(strings.TrimSpace(number))
	return kib
}
