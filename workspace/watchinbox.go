package workspace

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// inboxSize bounds the bytes of versions that wait for a pass. Past it the oldest go: a later one mostly holds their changes.
const inboxSize = 64 << 20

// An inbox collects the versions of memory.json as they are saved. Nothing in it waits for a lock or for the disk to flush.
type inbox struct {
	workspace *Workspace
	wake      chan struct{}

	mu        sync.Mutex
	trail     *store.Trail
	captured  []store.Capture
	size      int
	last      sight
	changedAt map[string]time.Time // by the name of the file
}

// A sight is what one look saw.
type sight struct {
	text            string
	missing         bool
	archive, config disk.Stamp
}

func newInbox(w *Workspace) *inbox {
	return &inbox{workspace: w, trail: w.access.Store.Trail(), wake: make(chan struct{}, 1), changedAt: map[string]time.Time{}}
}

func (in *inbox) files() []string {
	return []string{in.workspace.MemoryPath(), in.workspace.access.Store.Path(store.ArchiveName), in.workspace.ConfigPath()}
}

// look copies memory.json, and asks for a pass if anything differs from the last look.
func (in *inbox) look() {
	in.mu.Lock()
	defer in.mu.Unlock()
	w := in.workspace
	c, overtaken, err := in.trail.Capture()
	in.hold(overtaken...)
	now := sight{c.Text, errors.Is(err, fs.ErrNotExist), disk.StampAt(w.access.Store.Path(store.ArchiveName)), disk.StampAt(w.ConfigPath())}
	first := len(in.changedAt) == 0
	if now == in.last && !first && overtaken == nil {
		return
	}
	if first || now.text != in.last.text || now.missing != in.last.missing {
		in.changedAt[store.MemoryName] = time.Now()
	}
	if first || now.archive != in.last.archive {
		in.changedAt[store.ArchiveName] = time.Now()
	}
	if c.Text != in.last.text && c.Text != "" {
		in.hold(c)
	}
	in.last = now
	notify(in.wake)
}

func (in *inbox) notice(path string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.trail.Notice(path)
}

// hold keeps only the last of a run of appends. Otherwise a slow pass would leave the next one more and longer versions.
func (in *inbox) hold(captures ...store.Capture) {
	for _, c := range captures {
		if last := len(in.captured) - 1; last >= 0 && c.Extends(in.captured[last]) {
			in.captured, in.size = in.captured[:last], in.size-len(in.captured[last].Text)
		}
		in.captured, in.size = append(in.captured, c), in.size+len(c.Text)
	}
	for in.size > inboxSize {
		in.size -= len(in.captured[0].Text)
		in.captured[0], in.captured = store.Capture{}, in.captured[1:]
	}
}

// putBack returns versions that could be neither merged nor stored.
func (in *inbox) putBack(captures []store.Capture) {
	in.mu.Lock()
	defer in.mu.Unlock()
	newer := in.captured
	in.captured, in.size = nil, 0
	in.hold(append(captures, newer...)...)
}

func (in *inbox) take() (captured []store.Capture) {
	in.mu.Lock()
	defer in.mu.Unlock()
	captured, in.captured, in.size = in.captured, nil, 0
	return captured
}

// quiet returns how long ago the file of that name last changed.
func (in *inbox) quiet(name string) time.Duration {
	in.mu.Lock()
	defer in.mu.Unlock()
	return time.Since(in.changedAt[name])
}

// notify sends on a channel with room for one, unless a value is waiting there already.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
