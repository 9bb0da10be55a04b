package locks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
)

// Run runs cmd while it holds a lock, and returns what cmd.Wait returns.
func Run(ctx context.Context, h *access.Handle, req Request, cmd *exec.Cmd, signals <-chan os.Signal) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	l, err := open(h, schema.MayLock)
	if err != nil {
		return err
	}
	defer l.close()
	var held *filelock.Inheritable
	defer func() { held.Release() }()
	grant, err := acquire(ctx, l, req, func() (err error) {
		held.Release()
		held, err = lockNewFile(h.Store.RunLockPath())
		return err
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	held.ShareWith(cmd)
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("MEMKEEP_LOCK_FENCE=%d", grant.Fence))
	if err = cmd.Start(); err == nil {
		err = supervise(ctx, l, cmd, signals, grant, cmp.Or(req.TTL, DefaultTTL))
	}
	l.giveBack(ctx, grant)
	return err
}

func supervise(ctx context.Context, l backend, cmd *exec.Cmd, signals <-chan os.Signal, grant schema.InfraLock, ttl time.Duration) error {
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
			return access.Fail(access.ErrLocked, "check what the command left half done before you run it again", "stopped the command: %w", cause)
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
	tree := stopTree(command)
	var expired, look <-chan time.Time
	if lapsed, ok := errors.AsType[*lapse](cause); ok {
		expired = time.After(lapsed.left * 9 / 10)
	}
	for ended != nil || expired != nil && tree.Runs() {
		select {
		case signal := <-signals:
			tree.Signal(signal)
		case <-expired:
			tree.Signal(os.Kill)
			expired = nil
		case <-ended:
			ended, look = nil, time.Tick(50*time.Millisecond)
		case <-look:
		}
	}
}

// lockNewFile locks a new file at path, because a command whose lock was broken may still hold the old one.
func lockNewFile(path string) (*filelock.Inheritable, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return filelock.AcquireInheritable(path)
}
