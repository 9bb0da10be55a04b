// Package indexing connects a workspace to its search index: it turns learnings into documents, opens the index on the
// state that a transaction sees, and keeps it current in the background. It reads learnings through the store, and
// writes only the index's own folder, through package search.
package indexing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Dir returns the folder of the index.
func Dir(h *access.Handle) string { return h.Store.Local("index") }

// Open opens the index on the state that tx sees. The caller closes it.
//
// Documents that the caller puts in opts.Active are searched too. Each stands in for the workspace's learning with the
// same id, if there is one.
func Open(ctx context.Context, h *access.Handle, tx *store.Tx, opts search.Options) (*search.Index, error) {
	opts.Active = slices.Concat(unsavedDocuments(tx), opts.Active)
	return search.Open(ctx, Dir(h), sourceOf(tx), opts)
}

// unsavedDocuments returns the learnings that the archive file does not hold as they are.
func unsavedDocuments(tx *store.Tx) []search.Document {
	var docs []search.Document
	for l, tier := range tx.Unsaved() {
		doc := search.Document{ID: l.ID()} // with no words, it only hides its archived copy
		if !l.Hidden() {
			doc = Document(l, tier)
			doc.Time = tx.Created(l)
		}
		docs = append(docs, doc)
	}
	return docs
}

// Update writes what the index lacks of the archive that tx sees. progress may be nil.
func Update(ctx context.Context, h *access.Handle, tx *store.Tx, progress func(done, total int)) error {
	return search.Update(ctx, Dir(h), sourceOf(tx), progress)
}

// Drop erases the index, and with it every word of the learnings that it has held.
func Drop(ctx context.Context, h *access.Handle) error { return search.Drop(ctx, Dir(h)) }

// Probe checks that the index finds one of the newest archived learnings.
func Probe(ctx context.Context, h *access.Handle, tx *store.Tx) error {
	index, err := Open(ctx, h, tx, search.Options{})
	if err != nil {
		return err
	}
	defer index.Close()
	const tries = 10 // some learnings have no word to find them by
	tried := 0
	for _, row := range tx.Archive.RowsBackward() {
		l, _ := tx.Archive.Read(row)
		if l.Hidden() || !strings.ContainsAny(l.Pattern(), "aeiou") {
			continue
		}
		hits, err := index.Search(ctx, search.Query{Text: fmt.Sprintf("%.500s", l.Pattern()), Limit: 1})
		if err != nil || len(hits) > 0 {
			return err
		}
		tried++
		if tried == tries {
			return errors.New("the index does not find the newest archived learnings")
		}
	}
	return nil
}
