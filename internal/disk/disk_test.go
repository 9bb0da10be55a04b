package disk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func put(t *testing.T, path, text string) string {
	t.Helper()
	if err := (Disk{}).Put(path, text); err != nil {
		t.Fatal(err)
	}
	return path
}

func textAt(path string) string {
	text, _, _ := Read(path, 100) // a missing file holds nothing
	return text
}

func TestSwapKeepsAFileThatArrivesWhereNoneWas(t *testing.T) {
	dir := t.TempDir()
	staged, target := put(t, filepath.Join(dir, "staged"), "ours"), filepath.Join(dir, "target")
	d := Disk{Fault: func(step, path string) error {
		if step == "link" && path == target {
			put(t, target, "theirs")
		}
		return nil
	}}
	if changed, err := d.Swap(staged, target); !changed || err != nil || textAt(target) != "ours" || textAt(staged) != "theirs" {
		t.Errorf("got %v, %v; the target holds %q and the staged name %q", changed, err, textAt(target), textAt(staged))
	}
}

func TestReplaceIsWholeOrNothing(t *testing.T) {
	for failing, hit := 0, true; hit; failing++ {
		dir, n := t.TempDir(), failing
		target := put(t, filepath.Join(dir, "target"), "old")
		d := Disk{Fault: func(string, string) error {
			if n--; n == -1 {
				return os.ErrInvalid
			}
			return nil
		}}
		changed, err := d.Replace(target, filepath.Join(dir, "temp"), strings.NewReader("new"))
		left, _ := os.ReadDir(dir)
		if hit = n < 0; hit != (err != nil) || textAt(target) != map[bool]string{false: "old", true: "new"}[changed] || len(left) != 1 {
			t.Errorf("step %d: got %v, %v; the target holds %q, and the folder %v", failing, changed, err, textAt(target), left)
		}
	}
}

func TestHasWriter(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), "file"), "text")
	f, err := Disk{}.Open(path, 0)
	if err != nil {
		t.Fatal(err)
	}
	open, known := HasWriter(path)
	f.Close()
	if after, _ := HasWriter(path); open != known || after {
		t.Errorf("while open: %v (known: %v); afterwards: %v", open, known, after)
	}
}

func TestReadRefusesAFolder(t *testing.T) {
	if _, _, err := Read(t.TempDir(), 100); err == nil {
		t.Error("no error")
	}
}
