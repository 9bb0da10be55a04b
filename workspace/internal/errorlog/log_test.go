package errorlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/memkeep/memkeep/internal/disk"
)

func logIn(writable string, dirs ...string) Log {
	return Log{Dirs: dirs, Writable: func() (string, error) { return writable, nil }}
}

func newLog(t *testing.T) Log {
	dir := t.TempDir()
	return logIn(dir, dir)
}

func update(t *testing.T, log Log, fn func(*Tx)) {
	t.Helper()
	if err := log.Update(t.Context(), fn); err != nil {
		t.Error(err)
	}
}

// stored returns the text of each of a log's files by its path.
func stored(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	log := newLog(t)
	const writers, times = 8, 5
	var running sync.WaitGroup
	for n := range writers {
		running.Go(func() {
			for range times {
				update(t, log, func(tx *Tx) { play(tx, fmt.Sprint(n), "make ! E") })
			}
		})
	}
	running.Wait()
	if e, _ := log.Read().Entry("E"); e.Count != writers*times || e.Sessions != writers {
		t.Errorf("got %+v", e)
	}
}

func TestAFullLogKeepsItsDraftsAndReadsAsFewFiles(t *testing.T) {
	log := newLog(t)
	filesRead := func() (n int) {
		update(t, log, func(tx *Tx) {
			play(tx, "probe", "make ! P")
			n = len(tx.files)
		})
		return n
	}
	whenEmpty := filesRead()
	update(t, log, func(tx *Tx) {
		play(tx, "one", "make ! E", "make deps", "make")
		for n := range 5000 {
			play(tx, fmt.Sprint(n), fmt.Sprint("make ! E", n))
		}
	})
	if n := len(log.Read().Entries()); n < 2000 || n > filesPerTable*entries.rowsPerFile {
		t.Errorf("the log holds %d errors", n)
	}
	if draftsOf(log.Read(), "E") == "" {
		t.Error("errors that were met once have pushed a draft out")
	}
	if whenFull := filesRead(); whenFull != whenEmpty {
		t.Errorf("a failure reads %d files, and %d when the log is empty", whenFull, whenEmpty)
	}
}

func TestALaterFormatIsRefusedAndDamageIsPassedOver(t *testing.T) {
	for text, want := range map[string]error{"memkeep-errors 99 0\n": disk.ErrNewerFormat, "\x00\x00": nil, "memkeep-errors 1 0\nE 1 1 {\"id\n": nil} {
		log := newLog(t)
		update(t, log, func(tx *Tx) { play(tx, "one", "make ! E") })
		for path := range stored(t, log.Dirs[0]) {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		err := log.Update(t.Context(), func(tx *Tx) { play(tx, "one", "make ! E") })
		if _, recorded := log.Read().Entry("E"); !errors.Is(err, want) || recorded != (want == nil) {
			t.Errorf("%q: got %v; recorded: %v", text, err, recorded)
		}
	}
}

func TestWhatWasWrittenToTheFallbackCatchesUp(t *testing.T) {
	shared, local := t.TempDir(), t.TempDir()
	for _, dir := range []string{shared, local, shared} {
		update(t, logIn(dir, shared, local), func(tx *Tx) { play(tx, "one", "make ! E") })
	}
	if e, _ := logIn(shared, shared).Read().Entry("E"); e.Count != 3 {
		t.Errorf("got %+v", e)
	}
}

func TestDismissAndEraseLeaveNoText(t *testing.T) {
	for name, erase := range map[string]func(*Tx){
		"dismiss":        func(tx *Tx) { tx.Dismiss("E", start); play(tx, "three", "make ! E private") },
		"purge, by id":   func(tx *Tx) { tx.Erase(Purge{Errors: []string{"E"}, Quotes: func(string) bool { return false }}) },
		"purge, by text": func(tx *Tx) { tx.Erase(Purge{Quotes: func(text string) bool { return text == "make private" }}) },
	} {
		log := newLog(t)
		update(t, log, func(tx *Tx) {
			play(tx, "one", "make ! E private", "make private", "make", "npm ci ! F")
			play(tx, "two", "make ! E private")
		})
		update(t, log, erase)
		for path, text := range stored(t, log.Dirs[0]) {
			if strings.Contains(text, "private") {
				t.Errorf("%s: %s has %s", name, path, text)
			}
		}
		if all := log.Read().Entries(); len(all) != 1 || all[0].ID != "F" {
			t.Errorf("%s: left %+v", name, all)
		}
	}
}
