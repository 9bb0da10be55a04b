// Package nouserdata keeps a test or a benchmark away from the real user's data folder, whose learnings every workspace
// would find. Importing it points XDG_DATA_HOME at a temporary folder that does not exist yet.
package nouserdata

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

func init() {
	if err := os.Setenv("XDG_DATA_HOME", filepath.Join(os.TempDir(), "memkeep-test-"+rand.Text())); err != nil {
		panic(err)
	}
}
