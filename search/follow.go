package search

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

const (
	// Up to smallBacklog changes cost less to index in memory than to write.
	smallBacklog = 32
	// Up to quickWork learnings are indexed without waiting for another process, and by a quick opening.
	quickWork = 1000
	// A build commits after each batch, which bounds its memory and what a kill can cost.
	batchEntries = 8000
	batchTerms   = 400_000
)

// follower brings a set of segments up to date with the archive.
type follower struct {
	dir      string
	archive  Source
	options  Options
	analyzer *words.Analyzer
	anew     bool // ignore what is stored
	diskOnly bool // fail instead of carrying on in memory

	set      *segments.Set
	writing  bool
	building bool // the set was empty, or its build was cut short
	batch    []segments.Entry
	terms    int // in batch
}

// backlog is what a set lacks: the ids that changed or, if they are not known, anything.
type backlog struct {
	ids   []string
	known bool
	work  int // the most learnings to index
}

func (f *follower) open() backlog {
	if f.set != nil {
		f.set.Close()
	}
	if f.set = segments.Empty(f.dir); !f.anew && f.dir != "" {
		f.set = segments.Open(f.dir)
	}
	switch f.set.Version {
	case "":
	case f.archive.Version():
		return backlog{known: true}
	default:
		if ids, ok := f.archive.Changed(f.set.Version); ok {
			ids = slices.Compact(slices.Sorted(slices.Values(ids)))
			return backlog{ids, true, len(ids)}
		}
	}
	return backlog{work: f.archive.Len()}
}

func (f *follower) catchUp(ctx context.Context) error {
	erasure, todo := segments.LastErasure(f.dir), f.open()
	if f.dir != "" && (!todo.known || todo.work > smallBacklog) && !f.tooMuch(todo) {
		unlock, err := segments.Lock(ctx, f.dir, f.waiting(todo))
		if err == nil {
			defer unlock()
			// After a Drop, this view of the archive may hold what was to be erased.
			if todo = f.open(); segments.LastErasure(f.dir) != erasure {
				err = segments.ErrBusy
			}
		}
		if f.writing = err == nil; !f.writing && f.diskOnly {
			return err
		}
	}
	if f.tooMuch(todo) || todo.known && (todo.work == 0 || f.diskOnly && !f.writing) {
		return nil
	}
	version := f.archive.Version()
	f.building, f.set.Version = f.set.Version == "", ""
	var err error
	if todo.known {
		err = f.apply(ctx, todo.ids)
	} else {
		err = f.compare(ctx)
	}
	if err != nil {
		return err
	}
	f.set.Version = version
	if f.writing { // otherwise, overlay takes the last batch
		err = f.flush(ctx, true)
	}
	if !todo.known && err == nil {
		f.report(todo.work, todo.work)
	}
	return err
}

func (f *follower) tooMuch(todo backlog) bool { return f.options.Quick && todo.work > quickWork }

// waiting returns what to do while another process writes, or nil if doing the work again in memory is quicker.
func (f *follower) waiting(todo backlog) func() {
	if todo.work <= quickWork || f.diskOnly {
		return nil
	}
	return func() {
		if total := f.archive.Len(); f.options.Progress != nil {
			f.report(min(segments.Indexed(f.dir), total-1), total)
		}
	}
}

func (f *follower) report(done, total int) {
	if f.options.Progress != nil && total > quickWork {
		f.options.Progress(done, total)
	}
}

// apply indexes the learnings with these ids again.
func (f *follower) apply(ctx context.Context, ids []string) error {
	if err := f.set.Delete(ids); err != nil {
		return err
	}
	for _, id := range ids {
		// Only Walk knows digests, so the next comparison takes these learnings for changed.
		if doc, ok := f.archive.Get(id); ok {
			if err := f.add(ctx, doc, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare walks the archive and indexes what differs. It serves the first
// build, a build that was cut short, and an edit from outside.
func (f *follower) compare(ctx context.Context) error {
	var stale []segments.Place
	indexed := make(map[uint64]segments.Place)
	// Not before the walk has begun, which lets an archive that is being written keep its end safe.
	list := sync.OnceValue(func() error {
		return f.set.Records(func(at segments.Place, r segments.Record) {
			if twin, ok := indexed[r.Digest]; ok {
				stale = append(stale, twin)
			}
			indexed[r.Digest] = at
		})
	})
	done, total := 0, f.archive.Len()
	err := f.archive.Walk(func(digest uint64, load func() Document) error {
		if err := cmp.Or(list(), ctx.Err(), f.archive.Err()); err != nil {
			return err
		}
		if done++; done%quickWork == 0 {
			f.report(min(done, total-1), total)
		}
		if _, ok := indexed[digest]; ok {
			delete(indexed, digest)
			return nil
		}
		return f.add(ctx, load(), digest)
	})
	if err = cmp.Or(err, list()); err != nil {
		return err
	}
	for _, at := range slices.AppendSeq(stale, maps.Values(indexed)) {
		if err := f.set.DeleteAt(at); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) add(ctx context.Context, doc Document, digest uint64) error {
	e := doc.entry(f.analyzer)
	e.Digest = digest
	f.batch, f.terms = append(f.batch, e), f.terms+len(e.Terms)
	if len(f.batch) < batchEntries && f.terms < batchTerms {
		return nil
	}
	return f.flush(ctx, false)
}

// flush turns the batch into a segment, and stores it if the follower is writing.
// Merging moves entries, so it waits for the last batch.
func (f *follower) flush(ctx context.Context, last bool) error {
	if err := f.archive.Err(); err != nil {
		return err
	}
	if err := f.set.Add(f.batch); err != nil {
		return err
	}
	clear(f.batch)
	if f.batch, f.terms = f.batch[:0], 0; !f.writing {
		return nil
	}
	err := f.set.Commit()
	if err == nil && last {
		err = f.merge(ctx)
	}
	if err == nil || f.diskOnly || errors.Is(err, segments.ErrDamaged) {
		return err
	}
	f.writing = false // a full disk must not cost the answer
	return nil
}

// merge spends time in proportion to what the caller is waiting for anyway.
func (f *follower) merge(ctx context.Context) error {
	switch {
	case f.options.Quick:
		return f.set.Compact(ctx, quickWork/4)
	case f.building:
		return f.set.Pack(ctx)
	}
	return f.set.Compact(ctx, segments.FullSize)
}

// overlay adds the active learnings, in memory only. They share a segment with a small backlog.
func (f *follower) overlay(active map[string]Document) error {
	if err := f.set.Delete(slices.Collect(maps.Keys(active))); err != nil {
		return err
	}
	entries := slices.DeleteFunc(f.batch, func(e segments.Entry) bool { _, hidden := active[e.ID]; return hidden })
	for _, doc := range active {
		entries = append(entries, doc.entry(f.analyzer))
	}
	return f.set.Add(entries)
}
