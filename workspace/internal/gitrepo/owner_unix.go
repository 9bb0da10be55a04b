//go:build unix

package gitrepo

import (
	"os"
	"syscall"
)

// trusted reports whether a project may keep its data in a repository. Anyone can create /tmp/.git, so the repository
// must belong to this user, to the system's administrator, or to the owner of the project.
func trusted(commonDir, root string) bool {
	owner := ownerOf(commonDir)
	return owner == os.Geteuid() || owner == 0 || owner == ownerOf(root)
}

func ownerOf(path string) int {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return -1
	}
	return int(stat.Uid)
}
