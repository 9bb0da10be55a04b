package hosts

import (
	"os"
	"path/filepath"
)

// Home is the folder in which a host keeps one user's settings and transcripts.
type Home struct {
	// Variable names the folder, if it is set.
	Variable string
	// Folder is its usual name in the user's home folder.
	Folder string
}

// Path returns the folder, or "" if the user has no home.
func (h Home) Path() string {
	if path := os.Getenv(h.Variable); path != "" {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, h.Folder)
}
