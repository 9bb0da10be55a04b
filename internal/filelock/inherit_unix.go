//go:build unix

package filelock

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/memkeep/memkeep/internal/disk"
)

// An Inheritable is a held lock that a command can inherit, so that it holds until every process that has it has ended.
type Inheritable struct{ file *os.File }

// AcquireInheritable waits for the lock at path.
func AcquireInheritable(path string) (*Inheritable, error) {
	file, err := disk.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	err = syscall.EINTR
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return &Inheritable{file}, nil
}

// ShareWith has the command inherit the lock, so that it holds even if this process is killed.
func (l *Inheritable) ShareWith(cmd *exec.Cmd) { cmd.ExtraFiles = append(cmd.ExtraFiles, l.file) }

// Release frees the lock, also for the processes that inherited it. A nil lock is free already.
func (l *Inheritable) Release() {
	if l == nil || l.file == nil {
		return
	}
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	_ = l.file.Close()
	l.file = nil
}
