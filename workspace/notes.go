package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/markdown"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// NotesName is the file in the project's root that [Workspace.PromoteToNotes] appends to.
const NotesName = "MEMORY.md"

// PromoteToNotes appends a learning to the project's MEMORY.md, and ends its time as a candidate for that. It reports
// false if the file had the learning already. The learning stays in its tier.
func (w *Workspace) PromoteToNotes(ctx context.Context, id string) (appended bool, err error) {
	_, err = w.change(ctx, id, func(tx *store.Tx, id string) error {
		l, _, ok := tx.Find(id)
		if !ok {
			return &archiver.UnknownIDError{ID: id}
		}
		if l.Hidden() {
			return &archiver.RuleError{Reason: id + " is forgotten: restore it first"}
		}
		wrote, err := appendOnce(filepath.Join(w.access.Root, NotesName), markdown.Note(access.Redacted(l)))
		if appended = appended || wrote; err != nil || !archiver.WantsPromotion(l) {
			return err
		}
		return tx.Edit(l.With(schema.FieldPromote, schema.False), "it is in "+NotesName+" now")
	})
	return appended, err
}

// appendOnce adds lines to a text file of the user's, with the line ends that it has.
func appendOnce(path, lines string) (appended bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	old := string(data)
	if strings.Contains(old, "\x00") {
		return false, access.Fail(nil, "save it as UTF-8", "append to %s: it is not UTF-8 text", path)
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		lines = "\n" + lines
	}
	if strings.Contains(old, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	if strings.Contains(old, strings.TrimSpace(lines)) {
		return false, nil
	}
	if err := appendFile(path, lines); err != nil {
		return false, fmt.Errorf("append to %s: %w", path, err)
	}
	return true, nil
}

func appendFile(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Sync(), f.Close())
}
