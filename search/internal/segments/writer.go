package segments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/memkeep/memkeep/search/internal/generations"
)

// A Writer makes the next generation of an index through Bleve, for use by one goroutine.
type Writer struct {
	draft *generations.Draft
	index bleve.Index
	batch *bleve.Batch

	// inherited is the draft as it began, less what was deleted since. It knows the lengths of the entries that go.
	// Its snapshot also keeps Bleve from deleting a linked file, which fails on Windows while a reader has it open.
	inherited Set
	snapshot  *scorch.IndexSnapshot
	added     Counts
}

// NewWriter starts a draft as a copy of base, which has no changes in memory and may be empty. The caller closes the
// writer, also after [Writer.Publish].
func NewWriter(draft *generations.Draft, base *Set) (*Writer, error) {
	w := &Writer{draft: draft}
	if err := w.open(base); err != nil {
		w.Close()
		return nil, fmt.Errorf("write search index: %w", err)
	}
	return w, nil
}

func (w *Writer) open(base *Set) error {
	index, err := openDraft(w.draft, base.stored)
	if err != nil {
		return err
	}
	w.index = index
	w.draft.Share()
	w.batch = index.NewBatch()
	w.snapshot, err = takeSnapshot(index)
	if err != nil {
		return err
	}
	w.inherited.length = base.length
	return w.inherited.addSnapshot(w.snapshot)
}

func openDraft(draft *generations.Draft, base *stored) (bleve.Index, error) {
	if base == nil {
		// The mapping serves Bleve's own tools alone, so it names nothing that they lack.
		mapping := bleve.NewIndexMapping()
		mapping.DefaultField = fieldTerms
		return bleve.NewUsing(draft.Path, mapping, scorch.Name, scorch.Name, writerConfig())
	}
	if err := draft.Inherit(base.generation, segmentNames(base.snapshot)); err != nil {
		return nil, err
	}
	return bleve.OpenUsing(draft.Path, writerConfig())
}

// Delete removes the inherited entries that have these ids, with the next [Writer.Add].
func (w *Writer) Delete(ids []string) error {
	for _, id := range ids {
		w.batch.Delete(id)
	}
	return w.inherited.Delete(ids)
}

// Add stores entries as one new segment. The caller has deleted any older entries of the same ids.
func (w *Writer) Add(entries []Entry) error {
	for _, e := range entries {
		if err := w.batch.IndexAdvanced(e.document()); err != nil {
			return fmt.Errorf("write search index: %w", err)
		}
		w.added = w.added.Plus(e.Length)
	}
	return w.flush()
}

// flush returns when the batch, and every change before it, is on disk.
func (w *Writer) flush() error {
	if err := w.draft.Check(); err != nil {
		return err
	}
	if w.batch.Size() == 0 {
		return nil
	}
	if err := w.index.Batch(w.batch); err != nil {
		return fmt.Errorf("write search index: %w", errors.Join(err, w.draft.Check()))
	}
	w.batch = w.index.NewBatch()
	return nil
}

// Publish merges segments, makes the draft the newest generation, and returns that. See [Set.Version] for version.
func (w *Writer) Publish(ctx context.Context, version string, policy MergePolicy) (*generations.Generation, error) {
	if err := w.flush(); err != nil {
		return nil, err
	}
	if err := merge(ctx, w.index, w.draft.Path, policy); err != nil {
		return nil, fmt.Errorf("merge segments of the search index: %w", errors.Join(err, w.draft.Check()))
	}
	if err := w.storeSummary(version); err != nil {
		return nil, err
	}
	final, err := takeSnapshot(w.index)
	if err != nil {
		return nil, err
	}
	segments := segmentNames(final)
	if err := errors.Join(final.Close(), w.closeIndex()); err != nil {
		return nil, fmt.Errorf("write search index: %w", err)
	}
	generation, err := w.draft.Publish(segments)
	if err != nil {
		return nil, fmt.Errorf("publish search index: %w", err)
	}
	return generation, nil
}

func (w *Writer) storeSummary(version string) error {
	entries, err := w.index.DocCount()
	if err != nil {
		return err
	}
	text, err := json.Marshal(summary{
		Format:  format,
		Version: version,
		Entries: int(entries),
		Length:  w.inherited.length.Plus(w.added),
	})
	if err != nil {
		return err
	}
	w.batch.SetInternal([]byte(summaryKey), text)
	return w.flush()
}

func (w *Writer) closeIndex() error {
	var err error
	if w.index != nil {
		err = w.index.Close()
		w.index = nil
	}
	if w.snapshot != nil {
		err = errors.Join(err, w.snapshot.Close())
		w.snapshot = nil
	}
	return err
}

// Close deletes the draft, unless it was published.
func (w *Writer) Close() {
	_ = w.closeIndex() // its files go next
	w.draft.Discard()
}
