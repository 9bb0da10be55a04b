//go:build unix

package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestLockFollowsTheNameOfADeletedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	waiter := newFlock(path)
	defer waiter.Close()
	// As if it had opened the file and was waiting for it.
	if err := errors.Join(waiter.RLock(), os.Remove(path)); err != nil {
		t.Fatal(err)
	}
	if err := lockByName(waiter); err != nil {
		t.Fatal(err)
	}
	if !Held(path) {
		t.Error("the file that has the name is not locked")
	}
}
