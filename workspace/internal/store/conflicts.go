package store

import (
	"context"
	"strings"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/gitmerge"
)

// mergeConflicts replaces each file that git left in conflict by what the merge driver would have made of it. It runs
// under the lock, before the pass of a repair. If git no longer has the two sides, that pass salvages the file.
// It returns the conflicted texts, which are in quarantine.
func (s *Store) mergeConflicts(ctx context.Context, result *Result) (kept []quarantined, err error) {
	for _, name := range []string{ArchiveName, MemoryName} {
		path := disk.Resolve(s.Path(name))
		if disk.StampAt(path).Size > mostSalvaged {
			continue
		}
		text, _, err := disk.Read(path, mostSalvaged)
		if err != nil || !schema.HasConflictMarkers(text) {
			continue
		}
		merged, ok := gitmerge.MergeStages(ctx, path, text)
		if !ok {
			continue
		}
		q := s.quarantined(name, text)
		if err := s.keep(q); err != nil {
			return nil, err
		}
		if _, err := s.Disk.Replace(path, s.Local(tempName), strings.NewReader(merged)); err != nil {
			return nil, err
		}
		kept = append(kept, q)
		result.Repairs = append(result.Repairs, Repair{
			File: name, Problem: schema.ErrConflict.Error(), Quarantine: q.path, Merged: true, Salvaged: len(schema.Salvage(merged).Learnings),
		})
	}
	return kept, nil
}
