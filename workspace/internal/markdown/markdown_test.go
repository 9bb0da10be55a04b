package markdown

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func learning(id, pattern, resolution string) schema.Learning {
	return schema.NewLearning(pattern, resolution).With(schema.FieldID, schema.String(id)).With(schema.FieldTimestamp, schema.Time(now))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// archived returns a workspace with one learning in L3, and the warnings that it gives.
func archived(t *testing.T) (*access.Handle, *[]string) {
	var warnings []string
	h, err := access.New(t.TempDir(), access.Options{
		Now:  func() time.Time { return now },
		Warn: func(message string) { warnings = append(warnings, message) },
	})
	check(t, err)
	change(t, h, func(tx *store.Tx) error {
		tx.Import(learning("LRN-1", "disk full", "prune images"))
		return nil
	})
	return h, &warnings
}

func change(t *testing.T, h *access.Handle, fn func(*store.Tx) error) {
	t.Helper()
	_, err := h.Update(t.Context(), access.Anyone, fn)
	check(t, err)
}

func TestStoredTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{inline("[a](b) <i>\n# `c` \u202e"), `\[a\](b) \<i\> # ` + "\\`c\\`" + ` \\u202e`},
		{fenced("a\r\n````\n\x1b"), "`````text\na\n````\n\\x1b\n`````\n"},
		{Note(learning("LRN-1", "a_b", "c\nd")), "- **a\\_b**: c d (LRN-1)\n"},
		{oneWord("LRN-1") + oneWord("a\n# b"), `LRN-1"a\n# b"`},
		{pageName("decision") + pageName("../x") + pageName("nul"), "decision.mdlearnings.mdlearnings.md"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestTheViewFollowsL3(t *testing.T) {
	h, warnings := archived(t)
	page := h.Store.Path(viewFolder, "2026-03", "learnings.md")
	check(t, RefreshView(h))
	if _, err := os.Stat(page); err == nil {
		t.Fatal("RefreshView made the first view")
	}
	check(t, os.MkdirAll(filepath.Dir(page), 0o777))
	check(t, os.WriteFile(page, []byte("mine"), 0o666))
	check(t, WriteView(h))
	if got := read(t, page); !strings.Contains(got, "disk full\n\nprune images") {
		t.Errorf("the page is %q", got)
	}
	if kept := strings.TrimSuffix(page, "md") + "20260301-120000.md"; read(t, kept) != "mine" || len(*warnings) != 1 {
		t.Errorf("the user's file was not kept with a warning: %q", *warnings)
	}
	change(t, h, func(tx *store.Tx) error { return tx.Forget("LRN-1") })
	check(t, RefreshView(h))
	if _, err := os.Stat(page); err == nil {
		t.Error("the page of a forgotten learning is still there")
	}
}

func TestAViewOfALaterFormatIsLeftAlone(t *testing.T) {
	for _, name := range []string{indexName, "2025-01/learnings.md"} {
		h, _ := archived(t)
		path, later := h.Store.Path(viewFolder, name), generated+"12. -->\n"
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(later), 0o666))
		if err := WriteView(h); !errors.Is(err, disk.ErrNewerFormat) || read(t, path) != later {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheDecayLogIsBounded(t *testing.T) {
	h, _ := archived(t)
	for i := range 5 {
		check(t, LogDecay(h, []archiver.Change{{ID: fmt.Sprint("LRN-", i), Action: archiver.Flagged, Reason: strings.Repeat("x", decayLogSize/3)}}))
	}
	log := read(t, h.Store.Path(decayLogName))
	if !strings.HasPrefix(log, decayHeader) || strings.Contains(log, "LRN-0") || !strings.Contains(log, "LRN-4") {
		t.Errorf("the log of %d bytes lacks its header or the newest run, or still has the oldest", len(log))
	}
}

func TestAppendNote(t *testing.T) {
	const note = "- **p**: r (LRN-1)"
	for before, want := range map[string]string{
		"":           note + "\n",
		"a":          "a\n" + note + "\n",
		"a\r\n":      "a\r\n" + note + "\r\n",
		note + "\nb": note + "\nb",
	} {
		path := filepath.Join(t.TempDir(), "MEMORY.md")
		check(t, os.WriteFile(path, []byte(before), 0o666))
		appended, err := AppendNote(path, learning("LRN-1", "p", "r"))
		if got := read(t, path); err != nil || got != want || appended != (before != want) {
			t.Errorf("%q became %q, with %v and %v", before, got, appended, err)
		}
	}
}

func TestTheContextKeepsToAnyLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	some := func() []schema.Learning {
		list := make([]schema.Learning, random.IntN(20))
		for i := range list {
			list[i] = learning(fmt.Sprint("LRN-", i), strings.Repeat("é\n## ", random.IntN(80)), strings.Repeat("fix ", random.IntN(200)))
		}
		return list
	}
	for range 200 {
		c := Context{Pinned: some(), Recent: some(), Working: some(), Rank: func(_, _ schema.Learning) int { return 0 }}
		limit := 1 + random.IntN(5000)
		if got := c.Render(limit); length(got) > limit || strings.Count(got, "\n## ") > 4 {
			t.Fatalf("with a limit of %d:\n%s", limit, got)
		}
		if got, want := strings.Count(c.Render(0), "\n- LRN-"), len(c.Pinned)+len(c.Recent)+len(c.Working); got != want {
			t.Fatalf("with no limit it has %d of %d learnings", got, want)
		}
	}
}
