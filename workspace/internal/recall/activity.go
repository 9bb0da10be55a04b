package recall

import (
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/errorlog"
)

// Activity returns the latest days on which the error log observed something, oldest first.
func Activity(h *access.Handle) ([]errorlog.Day, error) {
	tx := logOf(h).Read()
	days := tx.Activity()
	return days, access.Explain(tx.Err())
}

// ActivityPaths returns the files that change whenever the error log observes something.
func ActivityPaths(h *access.Handle) []string { return logOf(h).ActivityPaths() }
