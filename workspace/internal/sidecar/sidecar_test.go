package sidecar_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	_ "github.com/memkeep/memkeep/internal/nouserdata"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// A watched is a workspace with its watch running.
type watched struct {
	*workspace.Workspace
	t    *testing.T
	stop func()

	mu  sync.Mutex
	log strings.Builder
}

func (w *watched) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *watched) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func startWatch(t *testing.T, opts workspace.WatchOptions) *watched {
	t.Parallel()
	w, cache := &watched{t: t}, t.TempDir()
	var err error
	w.Workspace, _, err = workspace.Init(t.Context(), t.TempDir(), workspace.Options{Getenv: func(name string) string {
		return map[string]string{"XDG_CACHE_HOME": cache}[name] // no model
	}})
	w.ok(err)
	ctx, cancel := context.WithCancel(t.Context())
	ready, done := make(chan struct{}), make(chan error, 1)
	opts.Log, opts.Ready = zerolog.New(w), func() { close(ready) }
	go func() { done <- w.Watch(ctx, opts) }()
	select {
	case <-ready:
	case err := <-done:
		t.Fatal(err)
	}
	w.stop = sync.OnceFunc(func() {
		cancel()
		w.ok(<-done)
	})
	t.Cleanup(w.stop)
	return w
}

func (w *watched) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *watched) path(name string) string { return filepath.Join(filepath.Dir(w.MemoryPath()), name) }

func (w *watched) text(name string) string {
	text, _ := os.ReadFile(w.path(name)) // a missing file holds nothing
	return string(text)
}

func (w *watched) write(name, text string) { w.ok(os.WriteFile(w.path(name), []byte(text), 0o666)) }

// with returns memory.json with count more learnings, named prefix1 and on.
func (w *watched) with(prefix string, count int) string {
	m := succeed(schema.ParseMemory(w.text("memory.json")))
	for n := range count {
		m.Learnings = append(m.Learnings, schema.NewLearning(fmt.Sprint(prefix, n+1), "fix"))
	}
	return m.String()
}

func (w *watched) until(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain until %s; the log:\n%s", what, w.logged())
		}
	}
}

// untilTrimmed waits for a learning to move to the archive.
func (w *watched) untilTrimmed(pattern string) {
	w.t.Helper()
	w.until(pattern+" is archived", func() bool {
		quoted := `"` + pattern + `"`
		return strings.Contains(w.text("archived_memory.json"), quoted) && !strings.Contains(w.text("memory.json"), quoted)
	})
}

func TestWatchTrimsAndMerges(t *testing.T) {
	for name, opts := range map[string]workspace.WatchOptions{"events": {}, "polling": {Poll: true}, "standby": {Standby: true}} {
		t.Run(name, func(t *testing.T) {
			w := startWatch(t, opts)
			stale := w.with("stale", 1)
			w.write("memory.json", w.with("first", 11))
			w.untilTrimmed("first1")
			w.write("memory.tmp", stale)
			w.ok(os.Rename(w.path("memory.tmp"), w.MemoryPath()))
			w.untilTrimmed("first2")
			w.stop()
			if counts := succeed(w.Status()).Learnings; counts != (workspace.Counts{L1: 10, L2: 2}) {
				t.Errorf("got %+v", counts)
			}
		})
	}
}

func TestOverruledSaveIsToldByTheWatchTheHookAndStatus(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	stale := w.with("stale", 1)
	w.write("memory.json", strings.Replace(w.text("memory.json"), "HEALTHY", "DEGRADED", 1))
	succeed(w.Archive(t.Context()))
	w.write("memory.json", stale)
	const named = "did not change health_status.overall"
	w.until("the watch says so", func() bool { return strings.Contains(w.logged(), named) })
	var warned string
	hook := succeed(workspace.Open(w.Root(), workspace.Options{Warn: func(message string) { warned += message }}))
	succeed(hook.Archive(t.Context()))
	status := succeed(w.Status())
	if !strings.Contains(warned, named) || len(status.Overruled) != 1 || status.Health != "DEGRADED" {
		t.Errorf("warned %q, and the status is %+v", warned, status)
	}
}

func TestWatchStampsASaveOnceTheFileIsQuiet(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	before := succeed(w.Status()).Revision
	w.write("memory.json", w.with("saved", 1))
	w.until("it has a new revision", func() bool { return !strings.Contains(w.text("memory.json"), before) })
}

func TestAWorkspaceHasOneWatch(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	if err := w.Watch(t.Context(), workspace.WatchOptions{}); !errors.Is(err, workspace.ErrLocked) || !w.Watched() {
		t.Errorf("a second watch: %v", err)
	}
	if w.stop(); w.Watched() {
		t.Error("it still counts as watched")
	}
}

func TestWatchWaitsForAFolderThatIsGone(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	text := w.with("back", 11)
	w.ok(os.Remove(w.MemoryPath()))
	w.until("it warns", func() bool { return strings.Contains(w.logged(), "is missing") })
	w.until("the folder is gone", func() bool { return os.RemoveAll(w.path("")) == nil })
	w.ok(os.MkdirAll(w.path(""), 0o777))
	w.write("memory.json", text)
	w.untilTrimmed("back1")
	w.until("the watch has its claim again", w.Watched)
}

func TestWatchRepairsWhatStaysBroken(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	w.write("memory.json", strings.Replace(w.with("salvaged", 11), `"HEALTHY"`, "HEALTHY", 1))
	w.untilTrimmed("salvaged1")
	if status := succeed(w.Status()); len(status.Quarantine) != 1 || status.Health != "HEALTHY" {
		t.Errorf("got %+v", status)
	}
}

func TestWatchRepairsTheArchiveBesideABusyWriter(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	w.write("memory.json", w.with("first", 11))
	w.untilTrimmed("first1")
	text, n := w.text("memory.json"), 0
	w.write("archived_memory.json", w.text("archived_memory.json")[:30])
	w.until("it is repaired", func() bool {
		n++
		w.write("memory.json", strings.Replace(text, `"details": {}`, fmt.Sprint(`"details": `, n/40), 1))
		return strings.Contains(w.logged(), `"repaired"`)
	})
	w.untilTrimmed("first1")
}

func TestWatchKeepsWhatItCouldNotMergeBeforeItStopped(t *testing.T) {
	w := startWatch(t, workspace.WatchOptions{})
	lock := flock.New(w.path("memory.json.lock"))
	w.ok(lock.Lock())
	before := w.text("memory.json")
	w.write("memory.json", w.with("unmerged", 1))
	w.stop()
	w.write("memory.json", strings.Replace(before, `"updated_by": null`, `"updated_by": "@Watchdog"`, 1))
	w.ok(lock.Unlock())
	if succeed(w.Archive(t.Context())); !strings.Contains(w.text("memory.json"), "unmerged1") {
		t.Error("the version is lost")
	}
}

func TestPurgeBesideAWatchLeavesNoText(t *testing.T) {
	w, ctx := startWatch(t, workspace.WatchOptions{}), t.Context()
	id := succeed(w.Add(ctx, workspace.Draft{Pattern: "zeppelin über 数据库", Resolution: "inflate"})).ID
	stale := w.with("stale", 11)
	w.write("memory.json", strings.Replace(w.text("memory.json"), "inflate", "dirigible", 1))
	succeed(w.Demote(ctx, id, schema.L3))
	succeed(w.ApplyPolicies(ctx, workspace.PolicyOptions{}))
	succeed(w.Search(ctx, workspace.Query{Text: "zeppelin"}))
	holders := func() (names []string) {
		_ = fs.WalkDir(os.DirFS(w.path("")), ".", func(name string, _ fs.DirEntry, _ error) error {
			for _, word := range []string{"zeppelin", "über", "数据", "inflat", "dirigib"} {
				if strings.Contains(w.text(name), word) {
					names = append(names, name)
				}
			}
			return nil
		})
		return names
	}
	for _, place := range []string{"archive/", "journal", "bases/"} {
		w.until("the text is in "+place, func() bool { return strings.Contains(strings.Join(holders(), " "), place) })
	}
	if succeed(w.Purge(ctx, id)); holders() != nil {
		t.Fatalf("purged text is in %v", holders())
	}
	w.write("memory.json", stale)
	w.untilTrimmed("stale1")
	if w.stop(); holders() != nil {
		t.Errorf("after a stale copy, purged text is in %v", holders())
	}
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
