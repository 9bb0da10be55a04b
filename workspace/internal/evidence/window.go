package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
)

const windowVersion = 1

// windowFile is the stored form of the window.
type windowFile struct {
	Version int                  `json:"version"`
	Files   [len(logNames)]index `json:"files"`
}

// A window is the evidence files with indexes that are up to date for them.
type window struct {
	indexes [len(logNames)]index
	logs    [len(logNames)]log
	stored  []byte // the file that it was opened from
	// lag is how many bytes had to be read because the stored window was behind.
	lag int64
}

// open reads the stored window, which may be missing, damaged or behind, and
// brings it up to date in memory. The caller closes it.
func (s *Store) open() (*window, error) {
	// The window is read first: the files can then only be ahead of it.
	data, _ := disk.ReadFile(s.windowPath())
	return s.openFrom(data)
}

func (s *Store) openFrom(data []byte) (*window, error) {
	w := &window{stored: data}
	var file windowFile
	err := json.Unmarshal(data, &file)
	if file.Version > windowVersion {
		return nil, fmt.Errorf("read %s: %w", s.windowPath(), disk.ErrNewerFormat)
	}
	if err == nil && file.Version == windowVersion {
		w.indexes = file.Files
	}
	for i, name := range logNames {
		if err := w.openLog(i, filepath.Join(s.dir, name)); err != nil {
			w.close()
			return nil, err
		}
	}
	return w, nil
}

// openLog opens the ith evidence file, and brings its index up to date.
func (w *window) openLog(i int, path string) error {
	l, err := openLog(path)
	if err != nil {
		return err
	}
	w.logs[i] = l
	w.lag += l.size
	if l.holds(w.indexes[i].End) {
		w.lag -= w.indexes[i].End.Offset
	}
	return w.indexes[i].catchUp(l)
}

func (w *window) close() {
	for _, l := range w.logs {
		l.close()
	}
}

// windowChanged reports whether the stored window is no longer the one that w was opened from.
func (s *Store) windowChanged(w *window) bool {
	data, _ := disk.ReadFile(s.windowPath())
	return !bytes.Equal(data, w.stored)
}

// save stores w. The caller holds the lock. Nothing is flushed, since a window
// that a crash damages is made again.
func (s *Store) save(w *window, now time.Time) error {
	for i := range w.indexes {
		w.indexes[i].compact(now.Add(-max(s.ttl, DefaultTTL)))
	}
	data, err := json.Marshal(windowFile{windowVersion, w.indexes})
	if err != nil {
		return err
	}
	if err := makeIgnoredDir(s.local); err != nil {
		return err
	}
	next := s.windowPath() + ".next"
	if err := disk.WriteFile(next, data, 0o600); err != nil {
		return err
	}
	return disk.Disk{}.Rename(next, s.windowPath())
}

// drop takes out of w every present entry created at or before through.
func (w *window) drop(through int64) {
	for i, l := range w.logs {
		w.indexes[i].drop(cut{l.size, through})
	}
}

// A query selects entries.
type query struct {
	after   int64  // only entries created later, in Unix microseconds
	dropped bool   // also those that were cleared or pruned
	user    string // if set, only this user's
	limit   int    // if set, only the newest so many
}

// placed is an entry and where it is, which breaks ties of time.
type placed struct {
	Entry
	log    int
	offset int64
}

func newestFirst(a, b placed) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.log, a.log), cmp.Compare(b.offset, a.offset))
}

// find returns the entries that q selects, oldest first.
func (w *window) find(q query) ([]Entry, error) {
	var found []placed
	for _, b := range w.candidates(q) {
		if q.limit > 0 && len(found) >= q.limit {
			slices.SortFunc(found, newestFirst)
			found = found[:q.limit]
			if b.Newest < found[q.limit-1].CreatedAt.UnixMicro() {
				break
			}
		}
		err := w.visit(b, q, func(p placed) { found = append(found, p) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, newestFirst)
	if q.limit > 0 {
		found = found[:min(q.limit, len(found))]
	}
	entries := make([]Entry, len(found))
	for i, p := range found {
		entries[len(found)-1-i] = p.Entry
	}
	return entries, nil
}

// count is how many rows were created after the given time.
func (w *window) count(after int64) (int, error) {
	n, q := 0, query{after: after}
	for _, b := range w.candidates(q) {
		if err := w.visit(b, q, func(placed) { n++ }); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// visit calls fn with each entry of b that q selects.
func (w *window) visit(b candidate, q query, fn func(placed)) error {
	return w.logs[b.log].records(b.Start, b.End, func(r record) bool {
		if r.isEntry && q.selects(r, &w.indexes[b.log]) {
			fn(placed{r.Entry, b.log, r.start})
		}
		return true
	})
}

// selects reports whether q selects an entry of the file that x describes.
func (q query) selects(r record, x *index) bool {
	created := r.CreatedAt.UnixMicro()
	isOtherUsers := q.user != "" && q.user != r.User
	if created <= q.after || isOtherUsers {
		return false
	}
	return q.dropped || !x.dropped(r.start, created)
}

// A candidate is a block that may hold entries that a query selects.
type candidate struct {
	block
	log int
}

// candidates lists the blocks that q has to read, newest first.
func (w *window) candidates(q query) []candidate {
	var list []candidate
	for i := range w.indexes {
		x := &w.indexes[i]
		for _, b := range x.Blocks {
			if b.Newest > q.after && (q.dropped || !x.dropped(b.End-1, b.Newest)) {
				list = append(list, candidate{b, i})
			}
		}
		// A last line that lacks only its newline is a whole entry.
		list = append(list, candidate{block{x.End.Offset, w.logs[i].size, endOfTime}, i})
	}
	slices.SortFunc(list, func(a, b candidate) int { return cmp.Compare(b.Newest, a.Newest) })
	return list
}
