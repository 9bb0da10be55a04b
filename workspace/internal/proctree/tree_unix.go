//go:build unix

package proctree

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Tree is a command and the processes that it has started. It is for one goroutine.
type Tree struct {
	mark    string
	members []*os.Process // parents first
}

// Follow returns the tree of a command that has just started with the variable mark in its environment. Where there is
// a /proc, the variable finds the processes whose parent ended before they were seen.
func Follow(command *os.Process, mark string) *Tree {
	return &Tree{mark: mark, members: []*os.Process{command}}
}

// Close frees what the tree holds. The processes go on.
func (t *Tree) Close() {}

// Stop asks all of the processes to end. A shell does not pass that on to the program that it waits for.
func (t *Tree) Stop() { t.Signal(syscall.SIGTERM) }

// Signal goes to parents first, so that a script does not start its next step.
func (t *Tree) Signal(signal os.Signal) {
	t.Running()
	for _, p := range t.members {
		_ = p.Signal(signal) // it may just have ended
	}
}

// Running looks for the processes again, and returns the ids of those that run. One that was found stays in the tree
// when its parent ends.
func (t *Tree) Running() []int {
	parentOf := parents()
	var ids []int
	t.members = slices.DeleteFunc(t.members, func(p *os.Process) bool {
		_, runs := parentOf[p.Pid]
		return !runs
	})
	known := map[int]bool{}
	for _, p := range t.members {
		known[p.Pid] = true
		ids = append(ids, p.Pid)
	}
	add := func(pid int) {
		process, _ := os.FindProcess(pid) // it cannot fail on Unix
		t.members = append(t.members, process)
		known[pid] = true
		ids = append(ids, pid)
	}
	marked := markedProcesses(t.mark)
	for _, pid := range marked {
		if !known[pid] && !slices.Contains(marked, parentOf[pid]) {
			add(pid)
		}
	}
	for i := 0; i < len(ids); i++ { //nolint:intrange // add lengthens ids
		for pid, parent := range parentOf {
			if parent == ids[i] && !known[pid] {
				add(pid)
			}
		}
	}
	return ids
}

// Marked reports whether a process runs that started with the variable mark in its environment. It can tell only where
// there is a /proc.
func Marked(mark string) bool { return len(markedProcesses(mark)) > 0 }

func markedProcesses(mark string) (ids []int) {
	for _, pid := range processIDs() {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // another user's is not readable
		if bytes.Contains(environment, []byte(mark+"=")) {
			ids = append(ids, pid)
		}
	}
	return ids
}

func processIDs() (ids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, pid)
		}
	}
	return ids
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
	for _, pid := range processIDs() {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil { // "ID (NAME) STATE PARENT ...", with anything in NAME
			lines = append(lines, strconv.Itoa(pid)+string(stat[bytes.LastIndexByte(stat, ')')+1:]))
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
