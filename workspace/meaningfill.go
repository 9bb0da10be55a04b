package workspace

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	// vectorBatch is how many learnings are embedded and stored at once, and so the most that a kill costs.
	vectorBatch = 32
	// spareVectors is how many vectors of vanished texts may stay, since a checkout can bring those back.
	spareVectors = 1000

	vectorRest  = time.Second      // between looks for new learnings, at least
	vectorRetry = 30 * time.Second // while there is no model, it fails, or another process is at work
)

// A keySet holds the first halves of keys, in order: 8 MB at a million learnings.
type keySet []uint64

func newKeySet[T any](keys iter.Seq2[schema.Key, T]) (set keySet) {
	for key := range keys {
		set = append(set, binary.BigEndian.Uint64(key[:]))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (s keySet) has(key schema.Key) bool {
	_, found := slices.BinarySearch(s, binary.BigEndian.Uint64(key[:]))
	return found
}

// contentKeys yields the key of every learning, the newest first, and whether it is hidden. It parses no archive.
func contentKeys(tx *store.Tx) iter.Seq2[schema.Key, bool] {
	return func(yield func(schema.Key, bool) bool) {
		var unsaved []schema.Learning
		for l := range tx.Unsaved() {
			unsaved = append(unsaved, l)
		}
		for _, l := range slices.Backward(unsaved) {
			if !yield(l.Key(), l.Hidden()) {
				return
			}
		}
		for _, row := range tx.Archive.RowsBackward() {
			if !yield(row.Key, row.Flags.Has(catalog.Hidden)) {
				return
			}
		}
	}
}

// visibleWith returns the learning that has the content now, unless it is hidden.
func visibleWith(tx *store.Tx, key schema.Key) (schema.Learning, bool) {
	l, found := tx.FindContent(key)
	return l, found && l.Key() == key && !l.Hidden()
}

// peek is a view for work on the side, which leaves the warnings to the operation that it serves.
func (w *Workspace) peek(fn func(*store.Tx)) error {
	quiet := *w
	quiet.access = w.access.Quiet()
	return quiet.access.View(access.Anyone, func(tx *store.Tx) error {
		fn(tx)
		return nil
	})
}

// A backlog is how the cache of vectors differs from the learnings.
type backlog struct {
	missing       []schema.Key // the newest first
	cached, spare int
}

func (w *Workspace) vectorBacklog(space *embed.Space) (todo backlog, err error) {
	have := newKeySet(space.All())
	err = w.peek(func(tx *store.Tx) {
		todo = backlog{spare: len(have)}
		for key, hidden := range contentKeys(tx) {
			cached := have.has(key)
			if cached {
				todo.spare--
			}
			switch {
			case hidden:
			case cached:
				todo.cached++
			default:
				todo.missing = append(todo.missing, key)
			}
		}
	})
	return todo, err
}

// fillVectors embeds every learning that has no vector. It holds no lock, and keeps each batch as it is done.
func (w *Workspace) fillVectors(ctx context.Context, space *embed.Space, progress func(done, total int) error) error {
	todo, err := w.vectorBacklog(space)
	if err != nil {
		return err
	}
	for done := 0; done < len(todo.missing); done += vectorBatch {
		if err := progress(done, len(todo.missing)); err != nil {
			return err
		}
		var batch []schema.Learning
		err := w.peek(func(tx *store.Tx) {
			batch = nil
			for _, key := range todo.missing[done:min(done+vectorBatch, len(todo.missing))] {
				if l, ok := visibleWith(tx, key); ok {
					batch = append(batch, l)
				}
			}
		})
		if err == nil {
			_, err = w.addVectors(ctx, space, batch)
		}
		if err != nil {
			return err
		}
	}
	if todo.spare > max(spareVectors, todo.cached/2) {
		_ = w.dropUnusedVectors() // they only take room
	}
	return nil
}

// addVectors embeds learnings, then takes back the vector of any that was purged meanwhile.
// With an error, it returns those that were done before it.
func (w *Workspace) addVectors(ctx context.Context, space *embed.Space, learnings []schema.Learning) (map[schema.Key]embed.Vector, error) {
	added, stopped := space.Add(ctx, learnings)
	if len(added) == 0 {
		return nil, stopped
	}
	gone := map[schema.Key]bool{}
	err := w.peek(func(tx *store.Tx) {
		for key := range added {
			_, found := tx.FindContent(key)
			gone[key] = !found
		}
	})
	if err == nil && slices.ContainsFunc(learnings, func(l schema.Learning) bool { return gone[l.Key()] }) {
		err = embed.Drop(w.vectorsDir(), func(key schema.Key) bool { return gone[key] })
	}
	return added, cmp.Or(err, stopped)
}

// dropUnusedVectors erases the vectors, of any model, whose text no learning has now.
func (w *Workspace) dropUnusedVectors() error {
	if _, err := os.Stat(w.vectorsDir()); err != nil {
		return nil
	}
	var used keySet
	if err := w.peek(func(tx *store.Tx) { used = newKeySet(contentKeys(tx)) }); err != nil {
		return err
	}
	return embed.Drop(w.vectorsDir(), func(key schema.Key) bool { return !used.has(key) })
}

// keepVectors is the job of the watch that gives new learnings their vectors.
func (w *Workspace) keepVectors(ctx context.Context, changed <-chan struct{}, log zerolog.Logger) {
	problem := ""
	for rest := vectorRest; ; {
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
		started := time.Now()
		embedded, err := w.fillInBackground(ctx, log)
		switch {
		case err == nil:
			problem, rest = "", vectorRest
			if !embedded { // in a large archive even the look costs something
				rest = max(rest, min(20*time.Since(started), vectorRetry))
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		case errors.Is(err, embed.ErrNoModel), errors.Is(err, ErrLocked), ctx.Err() != nil:
		case err.Error() != problem:
			problem = err.Error()
			log.Warn().Msg(Printable(problem) + "; new learnings are found by their words alone until it works")
		}
		rest = vectorRetry
	}
}

// fillInBackground leaves all processors but one to the watch and the agents, and gives its memory back.
func (w *Workspace) fillInBackground(ctx context.Context, log zerolog.Logger) (embedded bool, err error) {
	space, err := w.openSpace(1)
	if err != nil {
		return false, err
	}
	defer debug.FreeOSMemory()
	defer space.Close()
	// Each MCP server runs a watch. The lock only spares them the same work, and nobody waits for it.
	lock, err := filelock.Try(w.access.Store.Local("vectors.lock"))
	if err != nil {
		return false, ErrLocked
	}
	defer lock.Release()
	err = w.fillVectors(ctx, space, func(done, total int) error {
		if embedded = true; done == 0 && total > vectorBatch {
			log.Info().Int("learnings", total).Msg("computing vectors in the background")
		}
		return space.SaveError()
	})
	if err = cmp.Or(err, space.SaveError()); err != nil {
		return embedded, fmt.Errorf("compute vectors: %w", err)
	}
	return embedded, nil
}
