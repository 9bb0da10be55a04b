package embed

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memkeep/memkeep/internal/filelock"
)

var weights = bytes.Repeat([]byte("a line of weights\n"), 1000)

func pullInto(t *testing.T, dir string, from source) (bool, error) {
	files := []modelFile{{"w", int64(len(weights)), fmt.Sprintf("%x", sha256.Sum256(weights))}}
	var last int64
	fetched, err := pull(t.Context(), dir, files, from, func(done, _ int64) { last = done })
	got, _ := os.ReadFile(filepath.Join(dir, "w"))
	if err == nil && !bytes.Equal(got, weights) || err != nil && got != nil {
		t.Errorf("pull returned %v and left %d bytes under the file's name", err, len(got))
	}
	if fetched && last != 0 && last != int64(len(weights)) {
		t.Errorf("progress ended at %d", last)
	}
	return fetched, err
}

func serve(t *testing.T, handler http.HandlerFunc) source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return hub{server.URL + "/", time.Minute}.open
}

func whole(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/"+repository+"/resolve/"+revision+"/w" {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
}

func cutShort(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = w.Write(weights[:5000])
}

func write(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestPullCarriesOn(t *testing.T) {
	dir := t.TempDir()
	if _, err := pullInto(t, dir, serve(t, cutShort)); err == nil {
		t.Fatal("a download that never gets further succeeded")
	}
	var requests atomic.Int32
	from := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.Header.Get("Range") != "bytes=5000-" {
			t.Errorf("asked for the range %q", r.Header.Get("Range"))
		}
		whole(w, r)
	})
	for _, want := range []bool{true, false} {
		if fetched, err := pullInto(t, dir, from); err != nil || fetched != want || requests.Load() != 1 {
			t.Errorf("fetched %t in %d requests, want %t: %v", fetched, requests.Load(), want, err)
		}
	}
}

func TestPullRecovers(t *testing.T) {
	for name, test := range map[string]struct {
		file, content string
		handler       http.HandlerFunc
	}{
		"from a wrong part":   {"w.part", "garbage", whole},
		"from too long a one": {"w.part", string(weights) + "x", whole},
		"from a damaged file": {"w", strings.ToUpper(string(weights)), whole},
		"without ranges":      {"w.part", "a line", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(weights) }},
		"from a dropped line": {"w.part", "", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Range") == "" {
				cutShort(w, r)
			} else {
				whole(w, r)
			}
		}},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, test.file), []byte(test.content))
		if fetched, err := pullInto(t, dir, serve(t, test.handler)); err != nil || !fetched {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPullNamesTheCause(t *testing.T) {
	pointer := t.TempDir()
	write(t, filepath.Join(pointer, "w"), []byte("version https://git-lfs.github.com/spec/v1\n"))
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	for want, from := range map[string]source{
		"checksum":      serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }),
		"404 Not Found": serve(t, http.NotFound),
		"sent nothing":  hub{silent.URL, 10 * time.Millisecond}.open,
		"HF_ENDPOINT":   hub{"no scheme", time.Minute}.open,
		"git lfs pull":  folderSource(pointer),
	} {
		dir := t.TempDir()
		if _, err := pullInto(t, dir, from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(filepath.Join(dir, "w.part")); err == nil {
			t.Errorf("%s: a useless part is left", want)
		}
	}
}

func TestPullFromAWindowsClone(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "w"), bytes.ReplaceAll(weights, []byte("\n"), []byte("\r\n")))
	if _, err := pullInto(t, t.TempDir(), folderSource(folder)); err != nil {
		t.Error(err)
	}
}

func TestOnePullAtATime(t *testing.T) {
	dir := t.TempDir()
	other, err := filelock.Try(filepath.Join(dir, "pull.lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer other.Release()
	if _, err := pullInto(t, dir, serve(t, whole)); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}
}
