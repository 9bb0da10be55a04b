package cli

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/mcp"
	"github.com/memkeep/memkeep/workspace"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory to an agent over MCP (setup registers this)",
		Long: `Speak the Model Context Protocol on stdin and stdout, until the input ends. While no watch runs, the server also
keeps memory.json valid and trimmed.`,
		Example: "  memkeep mcp\n  memkeep mcp --dir ~/projects/platform --as @Watchdog",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			signal.Ignore(syscall.SIGPIPE) // a host that has gone must not cut short the calls that it made
			if isTerminal(a.stdin) {
				a.notef("waiting for MCP requests on stdin; `memkeep setup HOST` has an agent's host start this\n")
			}
			go shrinkWhenIdle(ctx)
			// Hosts show a server's stderr as errors, so only warnings go there.
			server := mcp.Server{Version: version(), Open: a.openForServer, Log: a.logger().Level(zerolog.WarnLevel)}
			if err := server.Serve(ctx, a.stdin, a.stdout); err != nil {
				return fmt.Errorf("serve MCP: %w", err)
			}
			return nil
		},
	}
}

func (a *app) openForServer(roots []string, warn func(string)) (*workspace.Workspace, error) {
	opts := a.options()
	opts.Warn = warn
	// Cursor may start a server outside the project, and then names its folders this way.
	cursorFolders := strings.Split(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")
	return a.openNear(opts, slices.Concat([]string{"."}, cursorFolders, roots)...)
}
