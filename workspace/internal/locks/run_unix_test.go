//go:build unix

package locks_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/memkeep/memkeep/workspace"
)

// untilDone is a script that runs until the test lets it end.
const untilDone = `touch up; while [ -e up ]; do sleep 0.02; done`

// run starts a script under the lock, and returns once that has created the file up.
func (p project) run(script string, signals <-chan os.Signal) (ended <-chan error) {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = p.Root()
	result := make(chan error, 1)
	go func() { result <- p.RunLocked(ctx, workspace.LockRequest{}, cmd, signals) }()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(p.Root(), "up")); err == nil {
			return result
		}
	}
	p.t.Fatal("the script did not start")
	return nil
}

func TestRunHoldsUntilEveryProcessHasEnded(t *testing.T) {
	const afterParent = `while kill -0 $0 2>/dev/null; do sleep 0.02; done; ` + untilDone + `; touch last`
	scripts := map[string]string{
		"in the background":    `sh -c '` + afterParent + `' $$ &`,
		"with no variables":    `env -i PATH="$PATH" sh -c '` + afterParent + `' $$ &`,
		"with low descriptors": `exec 3>&1 4>&1 9>&1; env -i PATH="$PATH" sh -c '` + afterParent + `' $$ &`,
	}
	if runtime.GOOS == "linux" {
		scripts["with no descriptors"] = `for fd in {3..200}; do eval "exec $fd>&-"; done; sh -c '` + afterParent + `' $$ &`
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			p := open(t, t.TempDir())
			ended := p.run(script+" exit 7", nil)
			p.isRefused("")
			must(0, os.Remove(filepath.Join(p.Root(), "up")))
			exit, _ := errors.AsType[*exec.ExitError](<-ended)
			if _, err := os.Stat(filepath.Join(p.Root(), "last")); err != nil || exit.ExitCode() != 7 {
				t.Errorf("it returned with %v, before the last process had ended: %v", exit, err)
			}
			p.acquire("")
		})
	}
}

func TestASignalReachesWhatTheCommandLeft(t *testing.T) {
	p := open(t, t.TempDir())
	signals := make(chan os.Signal)
	ended := p.run(`sh -c '`+untilDone+`'; true`, signals)
	for { // the first ends the script, and a later one its child
		select {
		case signals <- syscall.SIGTERM:
		case <-ended:
			p.acquire("")
			return
		}
	}
}

func TestRunRecordsItsLockAgainIfTheFolderIsDeleted(t *testing.T) {
	p := open(t, t.TempDir())
	ended := p.run(untilDone, nil)
	must(0, os.RemoveAll(p.path(".memkeep/locks")))
	for deadline := time.Now().Add(time.Minute); !must(p.LockStatus(ctx)).Locked; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the lock stays free")
		}
	}
	must(0, os.Remove(filepath.Join(p.Root(), "up")))
	must(0, <-ended)
	p.acquire("")
}
