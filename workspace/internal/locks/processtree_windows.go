package locks

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

// A processTree is a command and the processes below it.
type processTree struct{}

// stopTree ends a command and the processes below it. Windows has no signal that asks.
func stopTree(command *os.Process) *processTree {
	_ = exec.CommandContext(context.Background(), "taskkill", "/t", "/f", "/pid", strconv.Itoa(command.Pid)).Run()
	_ = command.Kill() // in case there is no taskkill
	return &processTree{}
}

// Signal does nothing, since stopTree has ended them all.
func (*processTree) Signal(os.Signal) {}

// Runs reports whether any of them still runs.
func (*processTree) Runs() bool { return false }
