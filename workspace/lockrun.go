package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/anchor"
)

// RunLocked runs cmd while it holds the infra lock, and returns what cmd.Wait returns. The command finds the lock's fence
// in MEMKEEP_LOCK_FENCE, and gets each signal that arrives on signals, which may be nil.
//
// The lock is renewed while the command runs. If this process dies, the lock is free once the command has ended. If
// somebody breaks the lock, the command and the processes below it are asked to stop, and the error is [ErrLocked].
// The same happens if a team's lock cannot be renewed; what still runs as it expires is killed. ctx bounds only the wait.
func (w *Workspace) RunLocked(ctx context.Context, req LockRequest, cmd *exec.Cmd, signals <-chan os.Signal) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	l, err := w.locker(schema.MayLock)
	if err != nil {
		return err
	}
	defer l.close()
	var held *anchor.Anchor
	defer func() { held.Release() }()
	grant, err := acquire(ctx, l, req, func() (err error) {
		held.Release()
		held, err = anchor.Drop(w.access.Store.RunLockPath())
		return err
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	held.ShareWith(cmd)
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("MEMKEEP_LOCK_FENCE=%d", grant.Fence))
	if err = cmd.Start(); err == nil {
		err = supervise(ctx, l, cmd, signals, grant, cmp.Or(req.TTL, DefaultLockTTL))
	}
	l.giveBack(ctx, grant)
	return err
}

func supervise(ctx context.Context, l locker, cmd *exec.Cmd, signals <-chan os.Signal, grant schema.InfraLock, ttl time.Duration) error {
	ended, lost := make(chan error, 1), make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() { lost <- l.keep(ctx, grant, ttl) }()
	for {
		select {
		case signal := <-signals:
			_ = cmd.Process.Signal(signal) // it may just have ended
		case cause := <-lost:
			halt(cmd.Process, ended, signals, cause)
			return access.Fail(ErrLocked, "check what the command left half done before you run it again", "stopped the command: %w", cause)
		case err := <-ended:
			stop()
			<-lost
			return err
		}
	}
}

// halt asks a command that has lost the lock, and all that it started, to end, and waits for the command. If the lock
// is about to lapse it waits for them all, and kills what is left just before another machine may take the lock.
func halt(command *os.Process, ended <-chan error, signals <-chan os.Signal, cause error) {
	family := anchor.Stop(command)
	var expired, look <-chan time.Time
	if lapsed, ok := errors.AsType[*lapse](cause); ok {
		expired = time.After(lapsed.left * 9 / 10)
	}
	for ended != nil || expired != nil && family.Runs() {
		select {
		case signal := <-signals:
			family.Signal(signal)
		case <-expired:
			family.Signal(os.Kill)
			expired = nil
		case <-ended:
			ended, look = nil, time.Tick(50*time.Millisecond)
		case <-look:
		}
	}
}
