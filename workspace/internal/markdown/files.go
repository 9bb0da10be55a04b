package markdown

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	viewFolder   = "archive"
	decayLogName = "active-context.md"
	decayLogSize = 1 << 20 // above this, the older half is dropped
)

// WriteView brings the view of L3 up to date, and makes it if there is none. The caller holds the store's lock.
func WriteView(h *access.Handle) error {
	stamp := firstLine(h.Store.Path(viewFolder, indexName))
	var pages map[string]string
	err := h.View(access.Anyone, func(tx *store.Tx) error {
		pages = changedPages(tx, stamp)
		return nil
	})
	if err != nil || pages == nil {
		return err
	}
	if err := writePages(h, pages); err != nil {
		return fmt.Errorf("write the Markdown archive: %w", err)
	}
	return nil
}

// RefreshView is [WriteView], but does nothing if there is no view yet.
func RefreshView(h *access.Handle) error {
	if !IsGenerated(firstLine(h.Store.Path(viewFolder, indexName))) {
		return nil
	}
	return WriteView(h)
}

// changedPages returns the view's pages, or nil if the view with the given stamp needs no change.
func changedPages(tx *store.Tx, stamp string) map[string]string {
	summary := tx.Archive.Summary()
	v := newView(summary.Cold)
	nothingToShow := summary.L3 == 0 && !IsGenerated(stamp)
	if stamp == v.stamp() || nothingToShow {
		return nil
	}
	for l, tier := range tx.All() {
		if tier == schema.L3 && !l.Hidden() {
			v.add(access.Redacted(l))
		}
	}
	return v.render()
}

// writePages replaces the view. It writes the index last, since the stamp there says that all pages are up to date.
func writePages(h *access.Handle, pages map[string]string) error {
	dir := h.Store.Path(viewFolder)
	old, _ := fs.Glob(os.DirFS(dir), "*/*.md")
	for _, name := range append(old, indexName) {
		path := filepath.Join(dir, name)
		if isNewerFormat(firstLine(path)) {
			return fmt.Errorf("read %s: %w", path, disk.ErrNewerFormat)
		}
	}
	for _, name := range old {
		path := filepath.Join(dir, name)
		if pages[name] != "" || !IsGenerated(firstLine(path)) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(path)) // this fails unless the folder is empty now
	}
	for name, text := range pages {
		if name == indexName {
			continue
		}
		if err := writePage(h, filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	return writePage(h, filepath.Join(dir, indexName), pages[indexName])
}

// writePage replaces one page. A file of the user's that has its name is kept under another.
func writePage(h *access.Handle, path, text string) error {
	old, err := disk.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = disk.MkdirAll(filepath.Dir(path), 0o777)
	case err != nil:
		return err
	case string(old) == text:
		return nil
	case !IsGenerated(string(old)):
		kept := strings.TrimSuffix(path, ".md") + h.Now().UTC().Format(".20060102-150405.md")
		h.Warnf("%s was not written by memkeep, and is kept as %s", path, filepath.Base(kept))
		err = h.Store.Disk.Rename(path, kept)
	}
	if err != nil {
		return err
	}
	return h.Store.ReplaceDerived(path, text)
}

func firstLine(path string) string {
	f, _, err := disk.OpenRegular(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _, _ := bufio.NewReader(f).ReadLine()
	return string(line)
}

// LogDecay appends a policy run's changes to active-context.md. The caller holds the store's lock.
func LogDecay(h *access.Handle, changes []archiver.Change) error {
	if len(changes) == 0 {
		return nil
	}
	path := h.Store.Path(decayLogName)
	data, err := disk.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old, entry := string(data), decayEntry(h.Now(), changes)
	tooLong := len(old) > decayLogSize && strings.HasPrefix(old, decayHeader)
	if old != "" && !tooLong {
		return appendFile(path, entry)
	}
	if _, newer, found := strings.Cut(old[len(old)/2:], "\n## "); found {
		entry = "\n## " + newer + entry
	}
	return h.Store.ReplaceDerived(path, decayHeader+entry)
}

// AppendNote adds a learning to a file of the user's notes, with the line ends that the file has. It reports false if
// the file had the learning already.
func AppendNote(path string, l schema.Learning) (appended bool, err error) {
	data, err := disk.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	old, note := string(data), Note(l)
	if strings.Contains(old, "\x00") {
		return false, access.Fail(nil, "save it as UTF-8", "append to %s: it is not UTF-8 text", path)
	}
	if strings.Contains(old, strings.TrimSpace(note)) {
		return false, nil
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		note = "\n" + note
	}
	if strings.Contains(old, "\r\n") {
		note = strings.ReplaceAll(note, "\n", "\r\n")
	}
	if err := appendFile(path, note); err != nil {
		return false, fmt.Errorf("append to %s: %w", path, err)
	}
	return true, nil
}

func appendFile(path, text string) error {
	f, err := disk.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Sync(), f.Close())
}
