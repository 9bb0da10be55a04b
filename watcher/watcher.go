// Package watcher calls a function whenever some files may have changed.
//
// An event only means "look again". The folders are watched rather than the files, so saves by rename count, and a slow
// tick behind the events covers a queue overflow, a folder that is replaced and mounts that send no events.
// The package reads no file's content, and writes nothing.
package watcher

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A Watcher watches files that need not exist.
type Watcher struct {
	// Files are the paths to watch. A symlink is watched along with its target.
	Files []string
	// Poll uses no events, and looks often instead.
	Poll bool
	// Interval is the time between ticks. Zero means a second, or 50 ms when polling.
	Interval time.Duration
	// OnNeighbour, if set, is told of each write to another file in the watched folders, which may be a save that is
	// about to be renamed into place. It is called from the goroutine of Run.
	OnNeighbour func(path string)
	// OnFallback, if set, is told why file events are not available. The watcher then polls.
	OnFallback func(error)
}

const (
	eventsInterval = time.Second
	pollInterval   = 50 * time.Millisecond
)

// Run calls look once it is watching, and then on each event and each tick, until ctx ends. The calls come from the
// goroutine of Run with no delay, so look must be quick: a version that is replaced before look reads it is never seen.
func (w Watcher) Run(ctx context.Context, look func()) {
	events := w.subscribe()
	var changes <-chan fsnotify.Event
	var overflows <-chan error
	interval := pollInterval
	if events != nil {
		defer events.Close()
		changes = events.Events
		overflows = events.Errors
		interval = eventsInterval
	}
	if w.Interval > 0 {
		interval = w.Interval
	}
	tick := time.NewTicker(interval)
	defer tick.Stop()
	look()
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-changes:
			if !events.concerns(event) {
				if w.OnNeighbour != nil && event.Has(fsnotify.Write) {
					w.OnNeighbour(event.Name)
				}
				continue
			}
		case <-overflows:
		case <-tick.C:
			if events != nil {
				_ = events.renew() // the tick itself stands in for a folder that cannot be watched
			}
		}
		look()
	}
}

// subscribe returns nil if the watcher has to poll.
func (w Watcher) subscribe() *subscription {
	if w.Poll {
		return nil
	}
	events, err := newSubscription(w.Files)
	if err != nil && w.OnFallback != nil {
		w.OnFallback(err)
	}
	return events
}

// A subscription follows the folders of some files as they come and go.
type subscription struct {
	*fsnotify.Watcher
	files   []string
	names   map[string]bool        // the files, and what they link to
	targets map[string]string      // what each file last linked to
	folders map[string]os.FileInfo // as they were when their watch was set
}

func newSubscription(files []string) (*subscription, error) {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	s := &subscription{Watcher: w, files: files, targets: map[string]string{}, folders: map[string]os.FileInfo{}}
	if err := s.renew(); err != nil {
		_ = w.Close()
		return nil, err
	}
	return s, nil
}

// renew watches each folder that is new, or that another one has replaced.
func (s *subscription) renew() error {
	s.names = map[string]bool{}
	for _, file := range s.files {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
			s.names[filepath.Join(dir, filepath.Base(file))] = true
		}
		if target, err := filepath.EvalSymlinks(file); err == nil {
			s.names[target] = true
			s.targets[file] = target
		} else if target, ok := s.targets[file]; ok { // it may be in the middle of a save
			s.names[target] = true
		}
	}
	for name := range s.names {
		dir := filepath.Dir(name)
		info, err := os.Stat(dir)
		if old := s.folders[dir]; err != nil || old != nil && os.SameFile(old, info) {
			continue
		}
		_ = s.Remove(dir) // it may never have been watched
		if err := s.Add(dir); err != nil {
			return err
		}
		s.folders[dir] = info
	}
	return nil
}

func (s *subscription) concerns(event fsnotify.Event) bool {
	if s.folders[event.Name] != nil && event.Has(fsnotify.Remove|fsnotify.Rename) {
		delete(s.folders, event.Name) // a new folder may get the same inode
		return true
	}
	if event.Has(fsnotify.Create) && leadsElsewhere(event.Name) {
		_ = s.renew() // the next tick tries again
		return true
	}
	return s.names[event.Name]
}

// leadsElsewhere reports whether a new entry of a watched folder may lead to another folder that must be watched.
func leadsElsewhere(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&(os.ModeDir|os.ModeSymlink) != 0
}
