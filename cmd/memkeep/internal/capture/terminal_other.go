//go:build !linux && !darwin

package capture

import (
	"os"
	"os/exec"
)

// Here a command's output always goes through a pipe.
type terminal struct{}

func openTerminal(*exec.Cmd, *stream, bool) *terminal { return nil }

func (*terminal) hasKeyboard() bool  { return false }
func (*terminal) attach(*os.Process) {}
func (*terminal) detach()            {}
