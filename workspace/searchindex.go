package workspace

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// openIndex opens the index on the state that tx sees. The caller closes it.
func (w *Workspace) openIndex(ctx context.Context, tx *store.Tx, opts search.Options) (*search.Index, error) {
	for l, tier := range tx.Unsaved() {
		doc := search.Document{ID: l.ID()} // with no words, it only covers its archived copy
		if !l.Hidden() {
			doc = document(l, tier)
			doc.Time = tx.Created(l)
		}
		opts.Active = append(opts.Active, doc)
	}
	return search.Open(ctx, w.indexDir(), indexSource{tx.Archive}, opts)
}

// presentHit returns the learning of a hit as operations give it out.
func presentHit(tx *store.Tx, hit search.Hit) (schema.Learning, bool) {
	l, tier, ok := tx.Find(hit.ID)
	if !ok || l.Hidden() {
		return schema.Learning{}, false
	}
	return access.Present(tx, l, tier), true
}

// document is what the index gets of a learning. It holds no secret.
func document(l schema.Learning, tier schema.Tier) search.Document {
	tags := l.Tags()
	for i, tag := range tags {
		tags[i] = redact.Secrets(tag)
	}
	return search.Document{
		ID:           l.ID(),
		Pattern:      redact.Secrets(l.Pattern()),
		Resolution:   redact.Secrets(l.Resolution()),
		Category:     redact.Secrets(l.Get(schema.FieldCategory).Text()),
		Tags:         tags,
		Tier:         string(tier),
		Kind:         l.Kind(),
		Persona:      persona(l),
		Time:         l.Created(),
		SupersededBy: l.Get(schema.FieldSupersededBy).Text(),
	}
}

func persona(l schema.Learning) string {
	if name := l.Get(schema.FieldDiscoveredBy).Text(); name != "" {
		return name
	}
	return schema.Operator
}

// indexSource is the archive as the index follows it.
type indexSource struct{ *catalog.File }

func (s indexSource) Len() int { return s.Summary().L2 + s.Summary().L3 }

func (s indexSource) Get(id string) (search.Document, bool) {
	l, ok := s.ByID(id)
	if !ok || l.Hidden() {
		return search.Document{}, false
	}
	return document(l, archiver.ArchivedTier(l)), true
}

// Walk reads the end of the archive first. Every add rewrites that part, which would fail a long walk at its last step.
func (s indexSource) Walk(fn func(digest uint64, load func() search.Document) error) error {
	const tailRows = 1024
	tail := make(map[int]schema.Learning)
	for n, row := range s.RowsBackward() {
		if tail[n], _ = s.Read(row); len(tail) == tailRows {
			break
		}
	}
	for n, row := range s.Rows() {
		if row.Flags.Has(catalog.Stray | catalog.Hidden) {
			continue
		}
		err := fn(row.Digest, func() search.Document {
			l, ok := tail[n]
			if !ok {
				l, _ = s.Read(row) // Err has the failure
			}
			return document(l, archiver.ArchivedTier(l))
		})
		if err != nil {
			return err
		}
	}
	return s.Err()
}

// keepIndexed is the job that spares searches the work of catching up.
func (w *Workspace) keepIndexed(ctx context.Context, changed <-chan struct{}, log zerolog.Logger) {
	const pause = time.Second // a burst of saves is indexed as one, and after their trims
	for problem := ""; ; {
		err := w.updateIndex(ctx, log)
		if err == nil {
			problem = ""
		} else if ctx.Err() == nil && err.Error() != problem {
			problem = err.Error()
			log.Warn().Msg(Printable(problem) + "; searches still answer, but slowly")
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (w *Workspace) updateIndex(ctx context.Context, log zerolog.Logger) error {
	const interval = 5 * time.Second
	next := time.Now().Add(interval)
	progress := func(done, total int) {
		if time.Now().After(next) {
			next = time.Now().Add(interval)
			log.Info().Int("done", done).Int("total", total).Msg("building the search index")
		}
	}
	// The watch itself reports a file that cannot be read, or a folder that is gone.
	var failure error
	_ = w.withLog(zerolog.Nop()).access.View(access.Anyone, func(tx *store.Tx) error {
		if failure = search.Update(ctx, w.indexDir(), indexSource{tx.Archive}, progress); tx.Archive.Err() != nil || errors.Is(failure, fs.ErrNotExist) {
			failure = nil
		}
		return nil
	})
	return failure
}
