package generations

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(g *Generation, name string) string {
	content, _ := os.ReadFile(filepath.Join(g.Path, storeName, name))
	return string(content)
}

// draftOf starts a draft with the files that Bleve would write, and with one segment.
func draftOf(t *testing.T, f Folder, segment string) *Draft {
	t.Helper()
	d, err := f.NewDraft(f.Epoch())
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(d.Path, storeName), 0o700))
	for name, content := range map[string]string{metaName: "{}", "store/root.bolt": "root", "store/1.zap": segment} {
		must(t, os.WriteFile(filepath.Join(d.Path, name), []byte(content), 0o600))
	}
	return d
}

func publish(t *testing.T, f Folder, segment string) *Generation {
	t.Helper()
	g, err := draftOf(t, f, segment).Publish([]string{"1.zap"})
	must(t, err)
	t.Cleanup(g.Release)
	return g
}

func TestADraftIsNotSeenAndIsCollected(t *testing.T) {
	f := Folder(t.TempDir())
	draftOf(t, f, "half")
	if _, err := f.Newest(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want no generation", err)
	}
	f.Collect()
	if left, _ := os.ReadDir(f.path()); len(left) != 0 {
		t.Errorf("%v is left", left)
	}
}

func TestInheritLinksSegmentsOrCopiesThem(t *testing.T) {
	for _, links := range []bool{true, false} {
		f := Folder(t.TempDir())
		base := publish(t, f, "terms")
		d, err := f.NewDraft(f.Epoch())
		must(t, err)
		if !links {
			d.Link = func(string, string) error { return errors.ErrUnsupported }
		}
		must(t, d.Inherit(base, []string{"1.zap"}))
		must(t, os.WriteFile(filepath.Join(d.Path, storeName, rootName), []byte("changed"), 0o600))
		must(t, os.WriteFile(filepath.Join(d.Path, storeName, "2.zap"), []byte("merged away"), 0o600))
		next, err := d.Publish([]string{"1.zap"})
		must(t, err)
		t.Cleanup(next.Release)

		got := []string{read(base, rootName), read(next, rootName), read(next, "1.zap"), read(next, "2.zap")}
		if want := []string{"root", "changed", "terms", ""}; !slices.Equal(got, want) {
			t.Errorf("with links = %v: got %q, want %q", links, got, want)
		}
		before, _ := os.Stat(filepath.Join(base.Path, storeName, "1.zap"))
		after, _ := os.Stat(filepath.Join(next.Path, storeName, "1.zap"))
		if os.SameFile(before, after) != links {
			t.Errorf("with links = %v, the segment is shared = %v", links, !links)
		}
	}
}

// However readers and a collecting writer interleave, a reader gets a generation, and keeps all of it.
func TestReadersNeverLoseTheirGeneration(t *testing.T) {
	f := Folder(t.TempDir())
	publish(t, f, "terms").Release()
	done := make(chan struct{})
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(done)
	for range 3 {
		readers.Go(func() {
			for !t.Failed() {
				select {
				case <-done:
					return
				default:
				}
				g, err := f.Newest()
				if err != nil {
					t.Error(err)
					return
				}
				if read(g, rootName) != "root" || read(g, "1.zap") != "terms" {
					t.Errorf("%s was collected under its reader", g.Path)
				}
				g.Release()
			}
		})
	}
	for range 100 {
		publish(t, f, "terms").Release()
		f.Collect()
	}
}

func TestEraseEndsDraftsAndGenerations(t *testing.T) {
	f := Folder(t.TempDir())
	publish(t, f, "secret").Release()
	epoch := f.Epoch()
	d := draftOf(t, f, "secret")
	must(t, f.Erase(t.Context()))
	if left := f.contents(func(string) bool { return true }); len(left) != 0 {
		t.Errorf("%q is left", left)
	}
	_, err := f.NewDraft(epoch)
	if !errors.Is(d.Check(), ErrErased) || !errors.Is(err, ErrErased) {
		t.Errorf("writers from before get %v and %v", d.Check(), err)
	}
	must(t, Folder(f.path("missing", "parent")).Erase(t.Context()))
}

func TestWhatCannotBeDeletedIsOverwritten(t *testing.T) {
	f := Folder(t.TempDir())
	g := publish(t, f, "secret")
	if g.Overwritten() {
		t.Error("a new generation counts as overwritten")
	}
	must(t, overwriteAll([]string{g.Path}))
	if got := read(g, "1.zap"); got != strings.Repeat("\x00", 6) || !g.Overwritten() {
		t.Errorf("the segment holds %q, and its reader is told = %v", got, g.Overwritten())
	}
}
