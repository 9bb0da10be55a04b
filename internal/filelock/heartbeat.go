package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	// The holder touches the lock file at every beat, and counts as suspended after this much silence.
	beat    = 100 * time.Millisecond
	silence = 2 * time.Second
)

// WithHeartbeat takes a lock for work of any length, and shows others that its holder still runs.
//
// If waiting is nil, it is like [Try]. Otherwise it waits for as long as the holder runs, and calls waiting now and
// then. It returns ErrHeld if the holder is suspended.
func WithHeartbeat(ctx context.Context, path string, waiting func()) (*Lock, error) {
	var lastBeat time.Time
	heardAt := time.Now()
	for {
		lock, err := Try(path)
		if err == nil {
			lock.released = startHeartbeat(path)
			return lock, nil
		}
		if waiting == nil || !errors.Is(err, ErrHeld) {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.ModTime().Equal(lastBeat) {
			lastBeat = info.ModTime()
			heardAt = time.Now()
		}
		if time.Since(heardAt) > silence {
			return nil, err
		}
		waiting()
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("lock %s: %w", path, context.Cause(ctx))
		case <-time.After(beat / 4):
		}
	}
}

func startHeartbeat(path string) (stop func()) {
	done := make(chan struct{})
	go func() {
		tick := time.Tick(beat)
		for {
			select {
			case <-done:
				return
			case now := <-tick:
				_ = os.Chtimes(path, now, now) // at worst, others stop waiting
			}
		}
	}()
	return func() { close(done) }
}
