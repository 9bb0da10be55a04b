package sidecar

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
	memoryPath, archivePath, configPath string
	// wake gets a value when a file has changed.
	wake chan struct{}

	mu        sync.Mutex
	tracker   *store.SaveTracker
	captured  []store.Capture
	size      int // of captured, in bytes
	last      fileSnapshot
	changedAt map[string]time.Time // by the name of the file
}

// A fileSnapshot is the watched files at one moment.
type fileSnapshot struct {
	text            string // of memory.json
	missing         bool
	archive, config disk.Stamp
}

func newInbox(s *store.Store, configPath string) *inbox {
	return &inbox{
		memoryPath: s.Path(store.MemoryName), archivePath: s.Path(store.ArchiveName), configPath: configPath,
		tracker: s.TrackSaves(), wake: make(chan struct{}, 1), changedAt: map[string]time.Time{},
	}
}

func (in *inbox) close() { in.tracker.Close() }

func (in *inbox) files() []string { return []string{in.memoryPath, in.archivePath, in.configPath} }

// look copies memory.json, and asks for a pass if anything differs from the last look.
func (in *inbox) look() {
	in.mu.Lock()
	defer in.mu.Unlock()
	live, overtaken, err := in.tracker.Capture()
	in.hold(overtaken...)
	now := fileSnapshot{
		text: live.Text, missing: errors.Is(err, fs.ErrNotExist),
		archive: disk.StampAt(in.archivePath), config: disk.StampAt(in.configPath),
	}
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
	if live.Text != in.last.text && live.Text != "" {
		in.hold(live)
	}
	in.last = now
	notify(in.wake)
}

// notice is told of a write to another file in the folder, which may be a save that is about to be renamed into place.
func (in *inbox) notice(path string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tracker.Notice(path)
}

// hold keeps only the last of a run of appends. Otherwise a slow pass would leave the next one more and longer versions.
func (in *inbox) hold(captures ...store.Capture) {
	for _, c := range captures {
		last := len(in.captured) - 1
		if last >= 0 && c.Extends(in.captured[last]) {
			in.size -= len(in.captured[last].Text)
			in.captured = in.captured[:last]
		}
		in.captured = append(in.captured, c)
		in.size += len(c.Text)
	}
	for in.size > inboxSize {
		in.size -= len(in.captured[0].Text)
		in.captured[0] = store.Capture{} // frees its text
		in.captured = in.captured[1:]
	}
}

// putBack returns versions that could be neither merged nor stored.
func (in *inbox) putBack(captures []store.Capture) {
	in.mu.Lock()
	defer in.mu.Unlock()
	newer := in.empty()
	in.hold(append(captures, newer...)...)
}

// take empties the inbox, and returns the versions that it held, oldest first.
func (in *inbox) take() []store.Capture {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.empty()
}

// takeUpTo is take, but leaves the versions that were saved after the live one, which a pass has just read.
func (in *inbox) takeUpTo(live store.Capture) []store.Capture {
	in.look() // from here on, no earlier version can arrive
	in.mu.Lock()
	defer in.mu.Unlock()
	captured := in.empty()
	if in.last.text == live.Text {
		return captured
	}
	end := 0
	for i, c := range captured {
		if c.Text == live.Text || c.Modified.Before(live.Modified) {
			end = i + 1
		}
	}
	in.hold(captured[end:]...)
	return captured[:end]
}

func (in *inbox) empty() []store.Capture {
	captured := in.captured
	in.captured = nil
	in.size = 0
	return captured
}

// quiet returns how long ago the file of that name last changed.
func (in *inbox) quiet(name string) time.Duration {
	in.mu.Lock()
	defer in.mu.Unlock()
	return time.Since(in.changedAt[name])
}

// stopWaiting has memory.json count as quiet, so that a last pass gives it the stamp that was waiting.
func (in *inbox) stopWaiting() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.changedAt[store.MemoryName] = in.changedAt[store.MemoryName].Add(-store.StampWait)
}

// A batch is the versions that one pass has taken from the inbox. It is a [store.Sidecar].
type batch struct {
	inbox *inbox
	taken []store.Capture
}

func (b *batch) Captured(live store.Capture) []store.Capture {
	b.taken = append(b.taken, b.inbox.takeUpTo(live)...)
	return b.taken
}

func (b *batch) Quiet() time.Duration { return b.inbox.quiet(store.MemoryName) }

// notify sends on a channel with room for one, unless a value is waiting there already.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
