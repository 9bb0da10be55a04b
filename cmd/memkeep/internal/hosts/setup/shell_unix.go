//go:build !windows

package setup

import (
	"context"
	"os/exec"
)

// shellCommand runs a hook's command line as hosts do.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
