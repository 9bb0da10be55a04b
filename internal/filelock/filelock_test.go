package filelock

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestAHeldLockIsRefusedUntilItIsReleased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	queue := NewQueue(path)
	ways := map[string]func(limit time.Duration) (*Lock, error){
		"try":   func(time.Duration) (*Lock, error) { return Try(path) },
		"poll":  func(limit time.Duration) (*Lock, error) { return Poll(t.Context(), path, limit) },
		"queue": func(limit time.Duration) (*Lock, error) { return queue.Acquire(t.Context(), limit) },
	}
	for _, name := range []string{"try", "poll", "queue"} { // the queue goes last, since its abandoned wait takes the lock for an instant
		first, err := Try(path)
		if err != nil || !Held(path) {
			t.Fatalf("%s: the first holder has no lock: %v", name, err)
		}
		if _, err := ways[name](time.Millisecond); !errors.Is(err, ErrHeld) {
			t.Errorf("%s: got %v beside a holder", name, err)
		}
		first.Release()
		second, err := ways[name](time.Hour)
		if err != nil {
			t.Fatalf("%s: got %v after the release", name, err)
		}
		second.Release()
		second.Release()
		if Held(path) {
			t.Errorf("%s: the lock is held after its release", name)
		}
	}
}

func TestHeldCreatesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held := Held(path)
	if _, err := os.Stat(path); held || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("held: %v, the file: %v", held, err)
	}
}

func TestQueuesAdmitOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	queues := []*Queue{NewQueue(path), NewQueue(path)}
	var holders atomic.Int32
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			for range 25 {
				lock, err := queues[i%2].Acquire(t.Context(), time.Hour)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)
				lock.Release()
			}
		})
	}
	all.Wait()
}
