//go:build unix

package locks

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A processTree is a command and the processes below it. A process group would be simpler, but a command in a group of its
// own cannot read from the terminal.
type processTree struct{ members []*os.Process }

// stopTree asks a command and the processes below it to end. A shell does not pass that on to the program that it waits for.
func stopTree(command *os.Process) *processTree {
	f := &processTree{[]*os.Process{command}}
	f.Signal(syscall.SIGTERM)
	return f
}

// Signal goes to parents first, so that a script does not start its next step.
func (f *processTree) Signal(signal os.Signal) {
	f.gather(parents())
	for _, p := range f.members {
		_ = p.Signal(signal) // it may just have ended
	}
}

// Runs reports whether any of them still runs.
func (f *processTree) Runs() bool {
	running := parents()
	f.members = slices.DeleteFunc(f.members, func(p *os.Process) bool {
		_, runs := running[p.Pid]
		return !runs
	})
	f.gather(running)
	return len(f.members) > 0
}

// gather adds the descendants. They stay members once their parent has ended.
func (f *processTree) gather(parentOf map[int]int) {
	for i := 0; i < len(f.members); i++ {
		for pid, parent := range parentOf {
			if parent == f.members[i].Pid && !slices.ContainsFunc(f.members, func(p *os.Process) bool { return p.Pid == pid }) {
				child, _ := os.FindProcess(pid) // it cannot fail on Unix
				f.members = append(f.members, child)
			}
		}
	}
}

// parents maps each process that runs to its parent, as far as the system tells.
func parents() map[int]int {
	parentOf := map[int]int{}
	for _, line := range processLines() {
		var pid, parent int
		var state string
		if _, err := fmt.Sscan(line, &pid, &state, &parent); err == nil && state[0] != 'Z' {
			parentOf[pid] = parent
		}
	}
	return parentOf
}

// processLines start with a process's id, state and parent. Containers lack ps, and macOS lacks /proc.
func processLines() (lines []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		if stat, err := os.ReadFile(path); err == nil { // "ID (NAME) STATE PARENT ...", with anything in NAME
			lines = append(lines, filepath.Base(filepath.Dir(path))+string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		}
	}
	if lines != nil {
		return lines
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	table, _ := exec.CommandContext(ctx, "ps", "-A", "-o", "pid=", "-o", "state=", "-o", "ppid=").Output()
	return strings.Split(string(table), "\n")
}
