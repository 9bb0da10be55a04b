//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

func TestSymlinksAndModesSurvive(t *testing.T) {
	// Where scratch is in memory, the second folder is on another file system.
	for _, elsewhere := range []string{scratch(t), t.TempDir()} {
		w := newWorld(t, 1, 3)
		for _, name := range []string{MemoryName, ArchiveName} {
			target := filepath.Join(elsewhere, name)
			w.ok(errors.Join(os.WriteFile(target, []byte(w.text(name)), 0o600), os.Chmod(target, 0o640), os.Remove(w.Path(name)), os.Symlink(target, w.Path(name))))
		}
		w.before("exchange", MemoryName, func() { w.save(w.read(), learning("overtaking")) })
		w.add("added")
		w.expect("old1 new1 new2 new3 added overtaking")
		for _, name := range []string{MemoryName, ArchiveName} {
			if link, file := must(os.Lstat(w.Path(name))).Mode(), must(os.Stat(w.Path(name))).Mode(); link&fs.ModeSymlink == 0 || file != 0o640 {
				t.Errorf("%s is %v and leads to %v", name, link, file)
			}
		}
		if left := must(os.ReadDir(elsewhere)); len(left) != 2 {
			t.Errorf("beside the targets: %v", left)
		}
	}
}

func TestPrivateMemoryStaysPrivate(t *testing.T) {
	w := newWorld(t, 0, 3)
	w.ok(errors.Join(os.RemoveAll(w.Local()), os.Remove(w.Path(ArchiveName)), os.Chmod(w.Path(MemoryName), 0o600)))
	w.add("added")
	for _, name := range []string{MemoryName, ArchiveName, localName} {
		if mode := must(os.Stat(w.Path(name))).Mode(); mode&0o077 != 0 {
			t.Errorf("%s is %v", name, mode)
		}
	}
}

func TestWriterThatHoldsTheFileOpen(t *testing.T) {
	w := newWorld(t, 0, 3)
	held, m := must(os.OpenFile(w.Path(MemoryName), os.O_RDWR, 0)), w.read()
	if _, known := disk.HasWriter(w.Path(MemoryName)); !known {
		w.SpoolLife = time.Minute
	}
	w.add("added")
	w.pass()
	m.Learnings = append(m.Learnings, learning("late"))
	must(held.WriteString(m.String()))
	w.ok(held.Close())
	w.pass()
	w.expect("new1 new2 new3 added late")
}

func TestSaveTrackerKeepsSavesThatCollide(t *testing.T) {
	w := newWorld(t, 0, 1)
	w.SpoolLife = time.Minute
	tracker := w.TrackSaves()
	defer tracker.Close()
	look := func() {
		live, overtaken, err := tracker.Capture()
		w.ok(err)
		w.captured = append(append(w.captured, overtaken...), live)
	}
	look()
	m, held := w.read(), must(os.OpenFile(w.Path(MemoryName), os.O_RDWR, 0))
	w.write("saved", strings.Replace(m.String(), "HEALTHY", "DEGRADED", 1))
	w.ok(os.Rename(w.Path("saved"), w.Path(MemoryName)))
	look()
	m.Learnings = append(m.Learnings, learning("nameless"))
	must(held.WriteString(m.String()))
	w.ok(held.Close())
	look()
	if w.watch(); w.read().Health() != "DEGRADED" {
		t.Error("the save by rename is lost")
	}
	w.expect("new1 nameless")

	m = w.read()
	for _, name := range []string{"renamed", "unrelated"} {
		w.write(name, strings.Replace(m.String(), `"recent_learnings": [`, `"recent_learnings": ["`+name+`", `, 1))
		tracker.Notice(w.Path(name))
	}
	w.ok(os.Rename(w.Path("renamed"), w.Path(MemoryName)))
	w.save(m, learning("overwriting"))
	look()
	w.watch()
	w.expect("new1 nameless renamed overwriting")
}

func TestFileSystemWithoutExchange(t *testing.T) {
	for _, lacking := range []string{"exchange", "exchange link"} {
		w := newWorld(t, 0, 3)
		saved := false
		w.Disk.Fault = func(step, _ string) error {
			if !strings.Contains(lacking, step) {
				return nil
			}
			if !saved {
				saved = true
				w.save(w.read(), learning("overtaking"))
			}
			return errors.ErrUnsupported
		}
		w.add("added")
		w.expect("new1 new2 new3 added overtaking")
	}
}
