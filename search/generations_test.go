package search_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"

	"github.com/memkeep/memkeep/search"
)

func wantGenerations(t *testing.T, dir string, want int) []string {
	t.Helper()
	paths := glob(dir, "*-*")
	if len(paths) != want {
		t.Fatalf("the folder has %q, want %d generations", paths, want)
	}
	return paths
}

func holdsID(t *testing.T, dir, id string) bool {
	for _, content := range files(t, dir) {
		if bytes.Contains(content, []byte(id)) {
			return true
		}
	}
	return false
}

func TestBleveOpensTheIndex(t *testing.T) {
	dir, a := t.TempDir(), newArchive(widgets(0, 100)...)
	wantFirst(t, dir, a, "widget5", "LRN-5")
	a.put(widgets(90, 200)...)
	wantFirst(t, dir, a, "widget150", "LRN-150")

	index, err := bleve.Open(wantGenerations(t, dir, 1)[0]) // for writing, as its command line does
	if err != nil {
		t.Fatal(err)
	}
	count, countErr := index.DocCount()
	found, searchErr := index.Search(bleve.NewSearchRequest(bleve.NewTermQuery("gadget95")))
	if err := errors.Join(countErr, searchErr, index.Close()); err != nil {
		t.Fatal(err)
	}
	if count != 200 || found.Total != 1 || found.Hits[0].ID != "LRN-95" {
		t.Errorf("Bleve counts %d and finds %v", count, found.Hits)
	}
	a.loads = 0
	wantFirst(t, dir, a, "widget150", "LRN-150")
	if a.loads != 0 {
		t.Error("the index was built again after Bleve had opened it")
	}
}

func TestAnIndexOfAnotherFormatIsReplaced(t *testing.T) {
	t.Run("segments with a manifest", func(t *testing.T) {
		dir := t.TempDir()
		for _, name := range []string{"manifest", "ABCDEFGHIJKLMNOP.zap"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte("memkeep index 2 00000000\n{}"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		wantFirst(t, dir, newArchive(widgets(0, 10)...), "widget5", "LRN-5")
		if left := glob(dir, "*"); len(left) != 2 {
			t.Errorf("the folder has %q, want a generation and the lock", left)
		}
	})
	t.Run("a later one", func(t *testing.T) {
		dir, a := t.TempDir(), newArchive(widgets(0, 10)...)
		wantFirst(t, dir, a, "widget5", "LRN-5")
		index, err := bleve.Open(wantGenerations(t, dir, 1)[0])
		if err != nil {
			t.Fatal(err)
		}
		later, _ := json.Marshal(map[string]any{"format": 99, "version": a.Version(), "entries": 10})
		if err := errors.Join(index.SetInternal([]byte("memkeep"), later), index.Close()); err != nil {
			t.Fatal(err)
		}
		wantFirst(t, dir, a, "widget5", "LRN-5")
		if a.loads != 20 {
			t.Errorf("%d learnings were read, want two builds of 10", a.loads)
		}
	})
}

func TestAReaderKeepsItsGenerationWhileWritersGoOn(t *testing.T) {
	dir, a := t.TempDir(), newArchive(widgets(0, 100)...)
	reader := open(t, dir, a, search.Options{})
	grow := func(n int) {
		a.put(widgets(n, n+100)...)
		wantFirst(t, dir, a, fmt.Sprint("widget", n), fmt.Sprint("LRN-", n))
	}
	for n := 100; n < 500; n += 100 {
		grow(n)
	}
	held := glob(dir, "*/lease")
	if len(held) != 2 {
		t.Errorf("%q are left, want the reader's generation and the newest", held)
	}
	if got := ids(find(t, reader, search.Query{Text: "widget5", Limit: 1})); !slices.Equal(got, []string{"LRN-5"}) || a.loads != 100 {
		t.Errorf("the reader finds %v after %d learnings were read", got, a.loads)
	}
	reader.Close()
	grow(500)
	wantGenerations(t, dir, 1)
}

// TestWriterProcess is the writer that TestAKilledWriterLeavesNothingThatMatters kills.
func TestWriterProcess(t *testing.T) {
	dir := os.Getenv("MEMKEEP_TEST_INDEX")
	if dir == "" {
		return
	}
	err := search.Update(t.Context(), dir, newArchive(widgets(0, 10_000)...), func(done, total int) {
		if done == total {
			fmt.Println("writing")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Minute) // until it is killed
}

func TestAKilledWriterLeavesNothingThatMatters(t *testing.T) {
	dir := t.TempDir()
	writer := exec.Command(os.Args[0], "-test.run=^TestWriterProcess$")
	writer.Env = append(os.Environ(), "MEMKEEP_TEST_INDEX="+dir)
	output, err := writer.StdoutPipe()
	if err := errors.Join(err, writer.Start()); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "writing\n" {
		t.Errorf("the writer said %q", line)
	}
	// Kill it inside its second generation, or at the latest after that.
	for !t.Failed() && len(glob(dir, "000002-*/store/*.zap")) == 0 {
		time.Sleep(time.Millisecond)
	}
	_ = writer.Process.Kill()
	_ = writer.Wait()

	a := newArchive(widgets(0, 10_000)...)
	wantFirst(t, dir, a, "widget5", "LRN-5")
	wantFirst(t, dir, a, "widget9999", "LRN-9999")
	if a.loads > 2000 {
		t.Errorf("%d learnings were read, though the first 8000 were published", a.loads)
	}
	a.put(widgets(10_000, 10_100)...)
	wantFirst(t, dir, a, "widget10099", "LRN-10099")
	wantGenerations(t, dir, 1)
}

func TestDropReachesEveryGenerationUnderReadersAndWriters(t *testing.T) {
	const id = "zeppelin" // a segment holds an id as it is, and terms in a form that cannot be looked for
	dir, a := t.TempDir(), newArchive(learning(id, "airship adrift", ""), learning("x", "aardvark", ""))
	older := open(t, dir, a, search.Options{})
	a.put(widgets(0, 100)...)
	newer := open(t, dir, a, search.Options{})
	holdLock(t, dir)
	wantGenerations(t, dir, 2)
	if !holdsID(t, dir, id) {
		t.Fatal("the test cannot see what the index holds")
	}
	if err := search.Drop(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	for _, reader := range []*search.Index{older, newer} {
		if got := ids(find(t, reader, search.Query{Text: "aardvark"})); !slices.Equal(got, []string{"x"}) {
			t.Errorf("a reader from before finds %v", got)
		}
	}
	if holdsID(t, dir, id) {
		t.Error("the learning is still on disk")
	}
}

func TestAWriterFromBeforeADropStoresNothing(t *testing.T) {
	const id = "zeppelin"
	for name, waitsForLock := range map[string]bool{"while it waits": true, "while it builds": false} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			release := func() {}
			if waitsForLock {
				release = holdLock(t, dir).Release
			}
			drop := sync.OnceFunc(func() {
				if err := search.Drop(t.Context(), dir); err != nil {
					t.Error(err)
				}
				release()
			})
			a := newArchive(append(widgets(0, 1100), learning(id, "airship adrift", ""))...)
			ix := open(t, dir, a, search.Options{Progress: func(int, int) { drop() }})
			if got := ids(find(t, ix, search.Query{Text: "widget5", Limit: 1})); !slices.Equal(got, []string{"LRN-5"}) {
				t.Errorf("it finds %v", got)
			}
			wantGenerations(t, dir, 0)

			a.remove(id)
			wantFirst(t, dir, a, "widget5", "LRN-5")
			wantGenerations(t, dir, 1)
		})
	}
}
