package workspace

import "github.com/memkeep/memkeep/workspace/internal/access"

// The kinds of error that a caller may want to tell apart, with [errors.Is].
var (
	ErrBadRequest  = access.ErrBadRequest  // an argument is wrong or over a limit
	ErrNoWorkspace = access.ErrNoWorkspace // no .antigravity/ was found
	ErrNotFound    = access.ErrNotFound    // no learning or revision has the id
	ErrLocked      = access.ErrLocked      // another holds a lock, the lock file or the watch
	ErrDenied      = access.ErrDenied      // the persona lacks a permission
	ErrInvalidFile = access.ErrInvalidFile // memory.json, the archive or the config cannot be read
)

// Hint returns what the user can do about an error, or "".
func Hint(err error) string { return access.Hint(err) }
