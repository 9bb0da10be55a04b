// Package embedtest gives tests the real model, and an endpoint to talk to. Start at [Model].
// It reads the user's cache, and listens on the loopback interface.
package embedtest

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memkeep/memkeep/workspace/internal/embed"
)

// Model returns the settings of the built-in model in the user's cache. Without the
// model it skips the test, or under CI fails it.
func Model(t testing.TB) embed.Settings {
	t.Helper()
	s := embed.Settings{Dir: embed.FromEnvironment(os.Getenv).Dir}
	if !s.Available() {
		const advice = "this test needs the model: go run ./cmd/memkeep model pull"
		if os.Getenv("CI") == "true" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	return s
}

// An Endpoint is a stand-in for an embeddings server.
type Endpoint struct {
	*httptest.Server
	mu       sync.Mutex
	received []string
}

// NewEndpoint serves until the test ends. Vector answers for one text, or refuses
// the whole request with a status other than 200.
func NewEndpoint(t testing.TB, vector func(text string) ([]float32, int)) *Endpoint {
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	e := &Endpoint{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields() // as the strictest servers do
		if err := decoder.Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		e.mu.Lock()
		e.received = append(e.received, request.Input...)
		e.mu.Unlock()
		var items []item
		for i, text := range slices.Backward(request.Input) { // the API promises no order
			v, status := vector(text)
			if status != http.StatusOK {
				w.Header().Set("Retry-After", "0")
				http.Error(w, `{"error": {"message": "refused"}}`, status)
				return
			}
			items = append(items, item{i, v})
		}
		_ = json.NewEncoder(w).Encode(map[string][]item{"data": items})
	})
	e.Server = httptest.NewServer(routes)
	t.Cleanup(e.Close)
	return e
}

// Received returns every text that was sent so far.
func (e *Endpoint) Received() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.received)
}

// Words is a model that gives each word a dimension, by its hash.
func Words(text string) ([]float32, int) {
	v := make([]float32, 1024)
	for word := range strings.FieldsSeq(text) {
		v[crc32.ChecksumIEEE([]byte(word))%uint32(len(v))]++
	}
	return v, http.StatusOK
}
