package evidence

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/uuid"
)

// A Cursor says how far each evidence file has been read. The zero value is
// the beginning. It can be stored as JSON.
type Cursor [len(logNames)]Position

// After returns up to limit entries that were appended after from, and the
// cursor to go on with. If a file was replaced, it starts again at that file's
// beginning, so the receiver has to know entries by their ids.
func (s *Store) After(from Cursor, limit int) ([]Entry, Cursor, error) {
	var entries []Entry
	next := from
	for i, name := range logNames {
		l, err := openLog(filepath.Join(s.dir, name))
		if err != nil {
			return nil, from, err
		}
		entries, next[i], err = l.after(from[i], entries, limit)
		l.close()
		if err != nil {
			return nil, from, err
		}
	}
	return entries, next, nil
}

// after appends to entries those that follow p, until there are limit of them.
func (l log) after(p Position, entries []Entry, limit int) ([]Entry, Position, error) {
	if !l.holds(p) {
		p = Position{}
	}
	end := p.Offset
	err := l.records(end, l.size, func(r record) bool {
		isUnfinished := !r.isEntry && !r.isWhole
		if len(entries) >= limit || isUnfinished {
			return false
		}
		if r.isEntry {
			entries = append(entries, r.Entry)
		}
		end = r.end
		return true
	})
	if err != nil {
		return nil, p, err
	}
	p, err = l.position(end)
	return entries, p, err
}

// Merge appends, under their own ids and times, the entries that the store does
// not hold yet, and returns those. It writes nothing if one is invalid.
func (s *Store) Merge(ctx context.Context, entries []Entry, now time.Time) (added []Entry, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	oldest := entries[0].CreatedAt.UnixMicro()
	for _, e := range entries {
		if uuid.Validate(e.ID) != nil || e.CreatedAt.IsZero() {
			return nil, fmt.Errorf("entry %q: it needs a UUID and a time", e.ID)
		}
		if err := e.Validate(); err != nil {
			return nil, fmt.Errorf("entry %s: %w", e.ID, err)
		}
		oldest = min(oldest, e.CreatedAt.UnixMicro())
	}
	err = s.locked(ctx, func() error {
		held, err := s.idsFrom(oldest)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if !held[e.ID] {
				held[e.ID] = true
				e.CreatedAt = e.CreatedAt.UTC()
				added = append(added, e)
			}
		}
		return s.append(added, now)
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// idsFrom returns the ids of the entries created at or after a time. An entry
// keeps its time on every machine, so older ones cannot be copies of newer ones.
func (s *Store) idsFrom(oldest int64) (map[string]bool, error) {
	w, err := s.open()
	if err != nil {
		return nil, err
	}
	defer w.close()
	ids, q := map[string]bool{}, query{after: oldest - 1, dropped: true}
	for _, b := range w.candidates(q) {
		if err := w.visit(b, q, func(p placed) { ids[p.ID] = true }); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
