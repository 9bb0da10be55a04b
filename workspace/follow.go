package workspace

import (
	"context"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/watcher"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Follow calls changed once it is following, and then until ctx ends whenever memory.json, the archive or the config is
// saved, another scope changes, a watch starts or stops, or the infra lock runs out. Unlike [Workspace.Watch] it changes nothing, and any number
// may run. The calls come from the caller's goroutine; what happens during one is reported by a single further call.
func (w *Workspace) Follow(ctx context.Context, changed func()) {
	files := [...]string{w.MemoryPath(), w.access.Store.Path(store.ArchiveName), w.ConfigPath()}
	type glance struct {
		files                  [len(files)]disk.Stamp
		scopes                 [3]disk.Stamp
		begun, watched, locked bool
	}
	var last glance
	watcher.Watcher{Files: files[:]}.Run(ctx, func() {
		now := glance{begun: true, watched: w.Watched(), scopes: w.access.Places().Stamps()}
		for i, path := range files {
			now.files[i] = disk.StampAt(path)
		}
		if last.locked || now.files != last.files { // only a save can take the lock, but time alone can free it
			// A file that cannot be read is for the caller's own reading to report.
			_ = w.access.View(access.Anyone, func(tx *store.Tx) error {
				now.locked = tx.Memory().InfraLock().Locked
				return nil
			})
		}
		if now != last {
			last = now
			changed()
		}
	})
}
