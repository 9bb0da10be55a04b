package proctree

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Tree is a command and the processes that it has started. It is for one goroutine.
type Tree struct {
	command *os.Process
	job     windows.Handle
}

// Follow returns the tree of a command that has just started. It puts the command in a job, which the processes that
// it starts from then on belong to as well. If the system refuses that, the tree is the command alone.
func Follow(command *os.Process, _ string) *Tree {
	job, _ := windows.CreateJobObject(nil, nil)
	_ = command.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return &Tree{command, job}
}

// Close frees what the tree holds. The processes go on.
func (t *Tree) Close() { _ = windows.CloseHandle(t.job) }

// Stop ends all of the processes. Windows has no signal that asks.
func (t *Tree) Stop() {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = t.command.Kill() // it may have ended
}

// Signal is Stop.
func (t *Tree) Signal(os.Signal) { t.Stop() }

// Running returns the ids of the processes that run, or of the first few.
func (t *Tree) Running() []int {
	var list struct { // JOBOBJECT_BASIC_PROCESS_ID_LIST
		assigned, listed uint32
		ids              [256]uintptr
	}
	// With more processes than fit, the call fails and still fills the list.
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	var ids []int
	for _, id := range list.ids[:list.listed] {
		ids = append(ids, int(id))
	}
	return ids
}

// Marked cannot tell on Windows whether a process has a variable, and returns false.
func Marked(string) bool { return false }
