package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

func (a *app) lockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lock",
		Short: "Take turns at changing the infrastructure",
		Long: `A lock has one holder, a reason and an expiry, and is not re-entrant. It holds for all worktrees of the repository,
or for the whole team. Locks of different names do not block each other. With no --name the lock is infra, which
memory.json shows in context_handoff.infra_lock. A lock that another holds gives exit code 3.`,
		Example: `  memkeep lock run --reason 'upgrade the cluster' --wait 10m -- terraform apply
  memkeep lock run --name stack/dev -- terraform apply`,
	}
	cmd.AddCommand(a.lockAcquireCommand(), a.lockReleaseCommand(), a.lockRunCommand(), a.lockStatusCommand(), a.lockListCommand())
	return cmd
}

// lockName is the flag --name.
type lockName string

func (n *lockName) String() string { return string(*n) }

func (*lockName) Type() string { return "string" }

// Set refuses what an unset variable expands to, since the API would take that for the infra lock.
func (n *lockName) Set(name string) error {
	if name == "" {
		return errors.New("it is empty")
	}
	*n = lockName(name)
	return nil
}

func lockNameFlag(cmd *cobra.Command, name *string) *cobra.Command {
	*name = workspace.InfraLockName
	cmd.Flags().Var((*lockName)(name), "name", "the lock's `name`, such as stack/prod")
	return cmd
}

func lockFlags(cmd *cobra.Command, req *workspace.LockRequest) *cobra.Command {
	req.TTL = workspace.DefaultLockTTL
	cmd.Flags().StringVar(&req.Reason, "reason", "", "what the lock is for, in a few `words`")
	cmd.Flags().Var(durationFlag(&req.TTL), "ttl", "how long it lasts unless it is released or renewed")
	cmd.Flags().Var(durationFlag(&req.Wait), "wait", "how long to wait for another holder")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if req.TTL == 0 { // the API would take it for the default
			return usagef("%s: --ttl is a second or more, since a lock always expires", cmd.Name())
		}
		return nil
	}
	return lockNameFlag(cmd, &req.Name)
}

func (a *app) lockStatusCommand() *cobra.Command {
	var name string
	return lockNameFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show who holds a lock",
		Example: "  memkeep lock status\n  memkeep lock status --name stack/prod",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			state, err := w.NamedLockStatus(ctx, name)
			if err != nil {
				return err
			}
			return a.print(state, func() { a.printf("%s is %s\n", state.Title(), oneLine(state.String(), 1500)) })
		}),
	}, &name)
}

func (a *app) lockListCommand() *cobra.Command {
	type listing struct {
		Locks []workspace.LockState `json:"locks"`
	}
	return &cobra.Command{
		Use:     "list",
		Short:   "List the locks that are held",
		Example: "  memkeep lock list",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			held, err := w.Locks(ctx)
			if err != nil {
				return err
			}
			return a.print(listing{held}, func() { a.printLocks(held) })
		}),
	}
}

func (a *app) printLocks(held []workspace.LockState) {
	if len(held) == 0 {
		a.printf("no lock is held\n")
	}
	width := 0
	for _, lock := range held {
		width = max(width, utf8.RuneCountInString(lock.Name))
	}
	for _, lock := range held {
		a.printf("%-*s  %s\n", width, oneLine(lock.Name, 200), oneLine(lock.String(), 1500))
	}
}

func (a *app) lockAcquireCommand() *cobra.Command {
	var req workspace.LockRequest
	return lockFlags(&cobra.Command{
		Use:     "acquire",
		Short:   "Take a lock",
		Example: "  memkeep lock acquire --reason 'rotate the certificates' --ttl 1h --as @Watchdog",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			state, err := w.AcquireLock(ctx, req)
			if err != nil {
				return err
			}
			return a.print(state, func() { a.printf("acquired %s until %s\n", state.Title(), state.ExpiresAt.Format(time.RFC3339)) })
		}),
	}, &req)
}

func (a *app) lockReleaseCommand() *cobra.Command {
	var req workspace.LockRelease
	cmd := &cobra.Command{
		Use:     "release",
		Short:   "Free a lock",
		Example: "  memkeep lock release --as @Watchdog\n  memkeep lock release --name stack/prod --force",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			was, err := w.ReleaseNamedLock(ctx, req)
			if err != nil {
				return err
			}
			return a.print(workspace.LockState{Name: was.Name}, func() {
				switch {
				case !was.Locked:
					a.printf("%s is free already\n", was.Title())
				case req.Force:
					a.printf("released %s, which was %s\n", was.Title(), oneLine(was.String(), 1500))
				default:
					a.printf("released %s\n", was.Title())
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&req.Force, "force", false, "break a lock that another holds")
	return lockNameFlag(cmd, &req.Name)
}

func (a *app) lockRunCommand() *cobra.Command {
	var req workspace.LockRequest
	return lockFlags(&cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run a command while holding a lock",
		Long: `Take the lock, run the command, and free the lock once every process that the command started has ended. The lock
is renewed meanwhile, signals are passed on, and the exit code is the command's. The command finds the lock's fencing
number in MEMKEEP_LOCK_FENCE.`,
		Example: "  memkeep lock run --reason 'upgrade the cluster' --wait 10m -- terraform apply",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run: the COMMAND after -- is missing")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			child := exec.Command(args[0], args[1:]...)
			child.Stdin, child.Stdout, child.Stderr = a.stdin, a.stdout, a.stderr
			ctx, signals, stop := forwardSignals(ctx)
			defer stop()
			return a.exitOf(w.RunLocked(ctx, req, child, signals), child)
		}),
	}, &req)
}

// forwardSignals returns the signals for a child, and a context that ends with the first, which ends a wait for the lock.
func forwardSignals(ctx context.Context) (context.Context, <-chan os.Signal, func()) {
	caught, forward := make(chan os.Signal, 8), make(chan os.Signal, 8)
	signal.Notify(caught, forwardedSignals()...)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for s := range caught {
			cancel(errors.New("wait for the lock: " + s.String()))
			// The terminal sends Ctrl-C to the child too, and tools such as Terraform abort on a second one.
			if !sentByTerminal(s) && len(forward) < cap(forward) {
				forward <- s
			}
		}
	}()
	return ctx, forward, func() {
		signal.Stop(caught)
		close(caught)
	}
}

// exitOf turns a child's end into an exit code as a shell would.
func (a *app) exitOf(err error, child *exec.Cmd) error {
	const notExecutable, notFound, bySignal = 126, 127, 128
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return exitCode(bySignal + int(status.Signal()))
		}
		return exitCode(exit.ExitCode())
	}
	if start, ok := errors.AsType[*fs.PathError](err); child.Err == nil && (!ok || start.Path != child.Path) {
		return err
	}
	a.notef("memkeep: %s\n", err)
	if errors.Is(err, fs.ErrPermission) {
		a.notef("hint: make it executable, or name its interpreter first\n")
		return exitCode(notExecutable)
	}
	a.notef("hint: install it, or give its path; for a pipe or a shell's own command, use sh -c\n")
	return exitCode(notFound)
}
