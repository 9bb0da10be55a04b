package indexing_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/indexing"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	memory  = `{"version": "2.0", "recent_learnings": [{"id": "LRN-4", "pattern": "quota reached", "resolution": "ask for more"}]}`
	archive = `[
		{"id": "LRN-1", "pattern": "disk full", "resolution": "prune images", "tags": ["ops"]},
		{"id": "LRN-2", "pattern": "tests fail in a new venv", "resolution": "install it", "errors": ["No module named psycopg2"]},
		{"id": "LRN-3", "pattern": "login refused", "resolution": "use postgres://app:hunter2hunter2@db/app"}]`
)

func newHandle(t *testing.T) *access.Handle {
	t.Helper()
	h, err := access.New(t.TempDir(), access.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(h.Store.Path(), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{store.MemoryName: memory, store.ArchiveName: archive} {
		if err := os.WriteFile(h.Store.Path(name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func wantFound(t *testing.T, h *access.Handle, extra []search.Document, text string, want ...string) {
	t.Helper()
	var got []string
	err := h.View(access.Anyone, func(tx *store.Tx) error {
		index, err := indexing.Open(t.Context(), h, tx, search.Options{Active: extra})
		if err != nil {
			return err
		}
		defer index.Close()
		hits, err := index.Search(t.Context(), search.Query{Text: text})
		got = nil
		for _, hit := range hits {
			got = append(got, hit.ID)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q finds %v (%v), want %v", text, got, err, want)
	}
}

func TestWhatIsSearched(t *testing.T) {
	h := newHandle(t)
	wantFound(t, h, nil, "quota", "LRN-4")
	wantFound(t, h, nil, "prune", "LRN-1")
	wantFound(t, h, nil, "ops", "LRN-1")
	wantFound(t, h, nil, "psycopg2", "LRN-2")
	wantFound(t, h, nil, "hunter")

	extra := []search.Document{{ID: "other", Pattern: "zeppelin"}, {ID: "LRN-4", Pattern: "aardvark"}}
	wantFound(t, h, extra, "zeppelin", "other")
	wantFound(t, h, extra, "quota")
}

func TestAForgottenLearningIsNotFound(t *testing.T) {
	h := newHandle(t)
	wantFound(t, h, nil, "disk", "LRN-1")
	if _, err := h.Update(t.Context(), access.Anyone, func(tx *store.Tx) error { return tx.Forget("LRN-1") }); err != nil {
		t.Fatal(err)
	}
	wantFound(t, h, nil, "disk")
	if err := indexing.Drop(t.Context(), h); err != nil {
		t.Fatal(err)
	}
	wantFound(t, h, nil, "disk")
	if err := h.View(access.Anyone, func(tx *store.Tx) error { return indexing.Probe(t.Context(), h, tx) }); err != nil {
		t.Errorf("the probe fails on a sound index: %v", err)
	}
}

func TestADocumentHoldsNoSecret(t *testing.T) {
	const address = "postgres://app:hunter2hunter2@db/app"
	l := schema.NewLearning(address, address).
		With(schema.FieldCategory, schema.String(address)).
		With(schema.FieldTags, schema.Strings([]string{address})).
		With(schema.FieldErrors, schema.Strings([]string{address}))
	doc := indexing.Document(l, schema.L2)
	texts := slices.Concat([]string{doc.Pattern, doc.Resolution, doc.Category}, doc.Tags, doc.Errors)
	if joined := strings.Join(texts, " "); len(texts) != 5 || strings.Contains(joined, "hunter2") {
		t.Errorf("the document holds %q", texts)
	}
}
