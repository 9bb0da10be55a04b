package filelock

import (
	"fmt"
	"os/exec"

	"github.com/gofrs/flock"
)

// An Inheritable is a held lock. On Windows no command inherits it.
type Inheritable struct{ file *flock.Flock }

// AcquireInheritable waits for the lock at path.
func AcquireInheritable(path string) (*Inheritable, error) {
	file := newFlock(path)
	if err := file.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return &Inheritable{file}, nil
}

// ShareWith does nothing: Windows ties a lock to the process that took it.
func (l *Inheritable) ShareWith(*exec.Cmd) {}

// Release frees the lock. A nil lock is free already.
func (l *Inheritable) Release() {
	if l != nil {
		_ = l.file.Unlock()
	}
}
