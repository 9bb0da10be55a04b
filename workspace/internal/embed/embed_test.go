package embed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/embed/embedtest"
)

func open(t *testing.T, s embed.Settings, root string) *embed.Embedder {
	t.Helper()
	embedder, err := embed.Open(s, root, 2)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(embedder.Close)
	return embedder
}

func add(t *testing.T, embedder *embed.Embedder, patterns ...string) (keys []schema.Key) {
	t.Helper()
	var learnings []schema.Learning
	for _, pattern := range patterns {
		l := schema.NewLearning(pattern, "")
		learnings, keys = append(learnings, l), append(keys, l.Key())
	}
	if _, err := embedder.Add(t.Context(), learnings); err != nil {
		t.Fatal(err)
	}
	return keys
}

func nearest(t *testing.T, embedder *embed.Embedder, text string, n int) (keys []schema.Key) {
	t.Helper()
	v, err := embedder.Embed(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	found, _ := embedder.Nearest(v[0], n, 0.3, nil)
	for _, neighbour := range found {
		keys = append(keys, neighbour.Key)
	}
	return keys
}

func TestWithoutAModel(t *testing.T) {
	if _, err := embed.Open(embed.Settings{Dir: t.TempDir()}, t.TempDir(), 1); !errors.Is(err, embed.ErrNoModel) {
		t.Errorf("got %v", err)
	}
}

// A brief context has ended by the second time that it is asked.
type brief struct {
	context.Context
	end context.CancelFunc
}

func (b brief) Err() error {
	defer b.end()
	return b.Context.Err()
}

func TestWhatWasEmbeddedInTimeIsKept(t *testing.T) {
	s, root := embedtest.Model(t), t.TempDir()
	learnings := []schema.Learning{schema.NewLearning("one", ""), schema.NewLearning("two", ""), schema.NewLearning("three", "")}
	ctx, end := context.WithCancel(t.Context())
	added, err := open(t, s, root).Add(brief{ctx, end}, learnings)
	if !errors.Is(err, context.Canceled) || len(added) == 0 || len(added) == len(learnings) {
		t.Fatalf("added %d: %v", len(added), err)
	}
	if got := nearest(t, open(t, s, root), "one", 1); !slices.Equal(got, []schema.Key{learnings[0].Key()}) {
		t.Errorf("found %x", got)
	}
}

func TestVectorsOutliveTheProcessUntilDropped(t *testing.T) {
	s, root := embedtest.Model(t), t.TempDir()
	keys := add(t, open(t, s, root), "the TLS certificate expired", "no space left on device")
	if got := nearest(t, open(t, s, root), "disk is full", 5); !slices.Equal(got, keys[1:]) {
		t.Errorf("found %x, want %x", got, keys[1:])
	}
	if err := embed.Drop(root, func(k schema.Key) bool { return k == keys[1] }); err != nil {
		t.Fatal(err)
	}
	if got := nearest(t, open(t, s, root), "disk is full", 5); got != nil {
		t.Errorf("found %x after the drop", got)
	}
}

func TestNearestKeepsTheBestOnce(t *testing.T) {
	embedder := open(t, embed.Settings{URL: embedtest.NewEndpoint(t, embedtest.Words).URL}, t.TempDir())
	var patterns []string
	for n := range 30 {
		patterns = append(patterns, strings.Repeat("disk ", 20)+strings.Repeat("noise ", 2*n))
	}
	keys := add(t, embedder, patterns...)
	add(t, embedder, patterns...)
	if got := nearest(t, embedder, "disk", 3); !slices.Equal(got, keys[:3]) {
		t.Errorf("found %x, want %x", got, keys[:3])
	}
}

func TestACacheThatCannotBeWritten(t *testing.T) {
	root := filepath.Join(t.TempDir(), "a file")
	if err := os.WriteFile(root, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	embedder := open(t, embed.Settings{URL: embedtest.NewEndpoint(t, embedtest.Words).URL}, root)
	keys := add(t, embedder, "disk full")
	if got := nearest(t, embedder, "disk", 5); !slices.Equal(got, keys) || embedder.SaveError() == nil {
		t.Errorf("found %x; the error of saving is %v", got, embedder.SaveError())
	}
}

func TestAnotherModelStartsAfresh(t *testing.T) {
	var swapped atomic.Bool
	server := embedtest.NewEndpoint(t, func(text string) ([]float32, int) {
		v, status := embedtest.Words(text)
		if swapped.Load() && text != "disk" {
			slices.Reverse(v)
		}
		return v, status
	})
	root, s := t.TempDir(), embed.Settings{URL: server.URL + "/v1/", Model: "one"}
	add(t, open(t, s, root), "disk full")
	if nearest(t, open(t, embed.Settings{URL: s.URL, Model: "two"}, root), "disk", 5) != nil {
		t.Error("a model of another name used the vectors")
	}
	if nearest(t, open(t, s, root), "disk", 5) == nil {
		t.Error("the same model lost its vectors")
	}
	if swapped.Store(true); nearest(t, open(t, s, root), "disk", 5) != nil {
		t.Error("a model swapped in under the same name used the vectors")
	}
}

func TestSimilarityMeansTheSameForEveryModel(t *testing.T) {
	crowded := embedtest.NewEndpoint(t, func(text string) ([]float32, int) {
		v, status := embedtest.Words(text)
		return append(v, float32(2*math.Sqrt(float64(len(strings.Fields(text)))))), status // unrelated texts get 0.8
	})
	embedder := open(t, embed.Settings{URL: crowded.URL}, t.TempDir())
	keys := add(t, embedder, "disk full", "kernel panic")
	if got := nearest(t, embedder, "disk", 5); !slices.Equal(got, keys[:1]) {
		t.Errorf("found %x, want %x", got, keys[:1])
	}
}

func TestSecretsAreNotSent(t *testing.T) {
	server := embedtest.NewEndpoint(t, embedtest.Words)
	embedder := open(t, embed.Settings{URL: server.URL}, t.TempDir())
	add(t, embedder, "login fails with password=hunter2hunter2")
	nearest(t, embedder, "connect to postgres://app:hunter2hunter2@db/app", 1)
	if sent := strings.Join(server.Received(), "\n"); strings.Contains(sent, "hunter2") || !strings.Contains(sent, "login fails") {
		t.Errorf("sent:\n%s", sent)
	}
}

func TestEndpointThatIsBusyAndTakesLittle(t *testing.T) {
	var calls atomic.Int32
	server := embedtest.NewEndpoint(t, func(text string) ([]float32, int) {
		switch {
		case calls.Add(1) <= 2:
			return nil, http.StatusTooManyRequests
		case len(text) > 400:
			return nil, http.StatusInternalServerError
		}
		return embedtest.Words(text)
	})
	embedder := open(t, embed.Settings{URL: server.URL}, t.TempDir())
	keys := add(t, embedder, "kernel panic", strings.Repeat("größe ", 900), "")
	if got := nearest(t, embedder, "größe", 5); !slices.Equal(got, keys[1:2]) {
		t.Errorf("found %x, want %x", got, keys[1:2])
	}
}

func TestEndpointErrorsNameTheCause(t *testing.T) {
	elsewhere := embedtest.NewEndpoint(t, embedtest.Words)
	reply := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	five := func(item string) string { return `{"data":[` + strings.Repeat(item+",", 4) + item + `]}` }
	for want, handler := range map[string]http.HandlerFunc{
		"not in OpenAI's format": reply("<html>"),
		"0 vectors for 5 texts":  reply(`{"data":[]}`),
		"does not number":        reply(five(`{"index":0,"embedding":[1]}`)),
		"0 dimensions":           reply(five(`{"embedding":[]}`)),
		"307 Temporary Redirect": http.RedirectHandler(elsewhere.URL+"/v1/embeddings", http.StatusTemporaryRedirect).ServeHTTP,
		"[REDACTED] is wrong; check MEMKEEP_EMBEDDINGS_KEY": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`{"error":{"message":"%s is wrong"}}`, r.Header.Get("Authorization")), http.StatusUnauthorized)
		},
	} {
		server := httptest.NewServer(handler)
		_, err := open(t, embed.Settings{URL: server.URL + "?token=sesame", Key: "sesame"}, t.TempDir()).Embed(t.Context(), "text")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}
	if got := elsewhere.Received(); got != nil {
		t.Errorf("a redirect was followed with %q", got)
	}
}
