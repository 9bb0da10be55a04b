//go:build unix

package filelock

import (
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/memkeep/memkeep/internal/disk"
)

// StartHolding starts a command that inherits the lock at path, which must be free. The lock holds until every process
// that has the descriptor has ended or closed it, whatever becomes of this one. The descriptor's number is far above
// those that scripts use.
func StartHolding(cmd *exec.Cmd, path string) error {
	file, err := disk.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	const firstExtra, lowest = 3, 100
	own := cmd.ExtraFiles
	defer func() { cmd.ExtraFiles = own }()
	// An empty slot below the lock's would be closed in the command, so what it would have inherited there is passed on.
	for fd := firstExtra + len(own); ; fd++ {
		inherited := copyInherited(fd)
		if inherited == nil && fd >= lowest {
			break
		}
		defer inherited.Close() // nil for an empty slot, which Close allows
		cmd.ExtraFiles = append(cmd.ExtraFiles, inherited)
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	return cmd.Start()
}

// copyInherited returns a copy of a descriptor that a child would inherit, or nil.
func copyInherited(fd int) *os.File {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil
	}
	copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(copied), "inherited")
}
