//go:build !unix

package gitrepo

// trusted leaves it to the system's access lists whether a project may keep its data in a repository.
func trusted(_, _ string) bool { return true }
