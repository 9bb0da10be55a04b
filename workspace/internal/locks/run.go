package locks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/locktable"
	"github.com/memkeep/memkeep/workspace/internal/proctree"
)

// Run runs cmd while it holds a lock, and returns what cmd.Wait returns once every process of the command has ended.
// ctx bounds only the wait for the lock.
func Run(ctx context.Context, h *access.Handle, req Request, cmd *exec.Cmd, signals <-chan os.Signal) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	b, err := open(h, schema.MayLock)
	if err != nil {
		return err
	}
	defer b.close()
	req, err = req.checked()
	if err != nil {
		return err
	}
	hold, err := locktable.Open(h).NewHold()
	if err != nil {
		return err
	}
	grant, err := acquire(ctx, h, b, req, Grant{ID: hold.ID, Holder: locktable.Command})
	if err != nil {
		hold.Discard()
		return err
	}
	r := &run{access: h, backend: b, grant: grant, ttl: req.TTL, hold: hold, signals: signals}
	ctx = context.WithoutCancel(ctx)
	err = r.supervise(ctx, cmd)
	r.release(ctx, errors.Is(err, errLost))
	return err
}

// A run is one command under one grant.
type run struct {
	access  *access.Handle
	backend backend
	grant   Grant
	ttl     time.Duration
	hold    *locktable.Hold
	signals <-chan os.Signal
	tree    *proctree.Tree
}

// supervise starts the command, and keeps the lock until all of its processes have ended.
func (r *run) supervise(ctx context.Context, cmd *exec.Cmd) (err error) {
	if err := r.backend.checkFresh(r.grant, r.ttl); err != nil {
		return err
	}
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("MEMKEEP_LOCK_FENCE=%d", r.grant.Fence))
	r.tree, err = r.hold.Start(cmd)
	if err != nil {
		return err
	}
	defer r.tree.Close()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	keeping, lose := context.WithCancelCause(ctx)
	var keeper sync.WaitGroup
	defer keeper.Wait()
	defer lose(nil)
	keeper.Go(func() { lose(r.backend.keep(keeping, r.grant, r.ttl)) })

	for {
		select {
		case signal := <-r.signals:
			r.tree.Running()               // its children are easier to find while it lives
			_ = cmd.Process.Signal(signal) // it may just have ended
		case <-keeping.Done():
			return r.halt(exited, context.Cause(keeping))
		case exit := <-exited:
			if !r.awaitOthers(keeping) {
				return r.halt(nil, context.Cause(keeping))
			}
			return exit
		}
	}
}

// awaitOthers waits for the processes that the command has left running, and gives them the signals from now on. It
// returns false if ctx ends first.
func (r *run) awaitOthers(ctx context.Context) bool {
	const noticeable = time.Second
	notice := time.After(noticeable)
	for pause := 10 * time.Millisecond; r.runs(); pause = min(2*pause, 500*time.Millisecond) {
		select {
		case signal := <-r.signals:
			r.tree.Signal(signal)
		case <-notice:
			r.access.Warnf("the command has ended, but %s stays held until the processes that it started have ended too%s",
				Title(r.grant.Name), listIDs(r.tree.Running()))
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func (r *run) runs() bool { return len(r.tree.Running()) > 0 || r.hold.Inherited() }

func listIDs(ids []int) string {
	if len(ids) == 0 {
		return ""
	}
	return ": " + text.ClipWords(strings.Trim(fmt.Sprint(ids), "[]"), 100)
}

// halt asks all processes of a command that has lost its lock to end, and waits for the command, if exited is not nil.
// If the lock is about to expire it waits for them all, and kills what is left just before another machine may take it.
func (r *run) halt(exited <-chan error, cause error) error {
	r.tree.Stop()
	var expiring <-chan time.Time
	if renewal, ok := errors.AsType[*renewalError](cause); ok {
		expiring = time.After(renewal.left * 9 / 10)
	}
	for exited != nil || expiring != nil && r.runs() {
		select {
		case signal := <-r.signals:
			r.tree.Signal(signal)
		case <-expiring:
			r.tree.Signal(os.Kill)
			expiring = nil
		case <-exited:
			exited = nil
		case <-time.After(100 * time.Millisecond):
		}
	}
	return access.Fail(access.ErrLocked, "check what the command left half done before you run it again", "stopped the command: %w", cause)
}

// release frees the lock. If that fails, the hold's file stays, by which the next operation finds the command gone.
func (r *run) release(ctx context.Context, broken bool) {
	const patience = 5 * time.Second
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := r.backend.release(asking, r.grant)
	if err != nil {
		r.hold.Close()
		outcome := "is free all the same"
		if r.grant.Team {
			outcome = "stays held until it expires, or until this machine reaches the database"
		}
		r.access.Warnf("%v; %s %s", err, Title(r.grant.Name), outcome)
		return
	}
	r.hold.Discard()
	event := "the command of " + r.access.Persona + " ended and released " + Title(r.grant.Name)
	if broken {
		event = ""
	}
	show(ctx, r.access, r.grant, event)
}
