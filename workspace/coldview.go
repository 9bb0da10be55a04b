package workspace

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/markdown"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	coldViewName = "archive"
	decayLogName = "active-context.md"
	decayLogSize = 1 << 20 // above this, the older half is dropped
)

// refreshColdView brings the Markdown view of L3 up to date, at no cost if it is. With create it also makes the first
// one. The caller holds the lock.
func (w *Workspace) refreshColdView(create bool) error {
	stamp := firstLine(w.access.Store.Path(coldViewName, markdown.IndexName))
	if !create && !markdown.IsGenerated(stamp) {
		return nil
	}
	var pages map[string]string
	err := w.access.View(access.Anyone, func(tx *store.Tx) error {
		pages = nil
		summary := tx.Archive.Summary()
		view := markdown.NewView(summary.Cold)
		if stamp == view.Stamp() || summary.L3 == 0 && !markdown.IsGenerated(stamp) {
			return nil
		}
		for l, tier := range tx.All() {
			if tier == schema.L3 && !l.Hidden() {
				view.Add(access.Redacted(l))
			}
		}
		pages = view.Pages()
		return nil
	})
	if err != nil || pages == nil {
		return err
	}
	if err := w.writePages(pages); err != nil {
		return fmt.Errorf("write the Markdown archive: %w", err)
	}
	return nil
}

// writePages writes the index last, since its stamp vouches for the others.
func (w *Workspace) writePages(pages map[string]string) error {
	dir := w.access.Store.Path(coldViewName)
	old, _ := fs.Glob(os.DirFS(dir), "*/*.md")
	for _, name := range old {
		if path := filepath.Join(dir, name); pages[name] == "" && markdown.IsGenerated(firstLine(path)) {
			if err := os.Remove(path); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(path)) // only if that left it empty
		}
	}
	for name, text := range pages {
		if name != markdown.IndexName {
			if err := w.writePage(filepath.Join(dir, name), text); err != nil {
				return err
			}
		}
	}
	return w.writePage(filepath.Join(dir, markdown.IndexName), pages[markdown.IndexName])
}

func (w *Workspace) writePage(path, text string) error {
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	case err != nil, string(old) == text:
		return err
	case !markdown.IsGenerated(string(old)):
		kept := strings.TrimSuffix(path, ".md") + w.access.Now().UTC().Format(".20060102-150405.md")
		w.access.Warnf("%s was not written by memkeep, and is kept as %s", path, filepath.Base(kept))
		err = os.Rename(path, kept)
	}
	if err != nil {
		return err
	}
	return w.access.Store.ReplaceDerived(path, text)
}

func firstLine(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _, _ := bufio.NewReader(f).ReadLine()
	return string(line)
}

// logDecay appends a policy run's changes to active-context.md. The caller holds the lock.
func (w *Workspace) logDecay(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	path := w.access.Store.Path(decayLogName)
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entry := markdown.DecayEntry(w.access.Now(), changes)
	if len(old) == 0 || len(old) > decayLogSize && strings.HasPrefix(string(old), markdown.DecayHeader) {
		_, newer, found := strings.Cut(string(old[len(old)/2:]), "\n## ")
		if found {
			entry = "\n## " + newer + entry
		}
		return w.access.Store.ReplaceDerived(path, markdown.DecayHeader+entry)
	}
	return appendFile(path, entry)
}
