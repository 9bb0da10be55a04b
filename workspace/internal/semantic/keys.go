package semantic

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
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

// contentKeys yields the key of every learning in any scope, roughly the newest first, and whether it is hidden. It parses no archive.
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
		for row := range tx.OtherRows() {
			if !yield(row.Key, row.Flags.Has(catalog.Hidden)) {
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

// newestKeys returns the keys of the newest learnings that are not hidden, up to limit.
func newestKeys(tx *store.Tx, limit int) []schema.Key {
	var keys []schema.Key
	for key, hidden := range contentKeys(tx) {
		if len(keys) == limit {
			break
		}
		if !hidden {
			keys = append(keys, key)
		}
	}
	return keys
}

// findVisible returns the learning that has the content now, unless it is hidden.
func findVisible(tx *store.Tx, key schema.Key) (schema.Learning, bool) {
	l, found := tx.FindContent(key)
	return l, found && l.Key() == key && !l.Hidden()
}
