//go:build unix && !linux && !darwin

package disk

import (
	"errors"
	"io/fs"
	"syscall"
)

func exchange(string, string) error { return errors.ErrUnsupported }

// HasWriter cannot tell on this system.
func HasWriter(string) (has, known bool) { return false, false }

func identity(info fs.FileInfo) (inode uint64, changed int64) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(st.Ino), 0
	}
	return 0, 0
}
