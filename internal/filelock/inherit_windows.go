package filelock

import "os/exec"

// StartHolding only starts the command, since Windows ties a lock to the process that took it.
func StartHolding(cmd *exec.Cmd, _ string) error { return cmd.Start() }
