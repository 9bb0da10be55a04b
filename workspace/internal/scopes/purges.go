package scopes

import (
	"bytes"
	"maps"
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// FollowPurges erases from a workspace what any worktree has purged, and lets in again what one has added back since.
func (v *View) FollowPurges(own *archiver.State) {
	purged := map[schema.Key]string{}
	for _, f := range slices.Backward(v.ofRepository()) {
		maps.Copy(purged, f.records.Purged)
		for key := range f.records.Readded {
			delete(purged, key)
			own.FollowReadd(key)
		}
	}
	maps.DeleteFunc(purged, func(key schema.Key, _ string) bool { return own.IsPurged(key) })
	for _, key := range slices.SortedFunc(maps.Keys(purged), func(a, b schema.Key) int { return bytes.Compare(a[:], b[:]) }) {
		own.FollowPurge(key, purged[key])
	}
}
