package setup

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
)

// shellCommand runs a hook's command line in cmd.exe. Hosts differ in their shell, but set-up writes what all can run,
// except for a variable, which only Claude Code's bash is given.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	if strings.Contains(line, `"$`) {
		return exec.CommandContext(ctx, "bash", "-c", line)
	}
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`} // which has quoting rules of its own
	return cmd
}
