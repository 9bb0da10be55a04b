package workspace

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/search/logs"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/indexing"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	// How many clusters are looked up, and how many where an agent is kept waiting.
	fixLookups, quickFixLookups = 50, 8
	// fixCandidates is how many of the nearest learnings are compared with each.
	fixCandidates = 10
)

// KnownFix is a learning that describes an error in a log.
type KnownFix struct {
	Learning   schema.Learning
	Confidence float64
}

// MarshalJSON writes the learning with one more field, "confidence".
func (f KnownFix) MarshalJSON() ([]byte, error) {
	confidence, err := json.Marshal(f.Confidence)
	return []byte(f.Learning.Value().With("confidence", schema.Value(confidence))), err
}

// KnownFixes returns the fixes for the output of a failed command, that of the likeliest cause first. They count as
// hits. It is for hooks: it looks up only the first few errors, and never waits for the index to be built.
func (w *Workspace) KnownFixes(ctx context.Context, output string) ([]KnownFix, error) {
	report, err := readLogs(ctx, []LogInput{LogText(output)}, LogOptions{})
	if err != nil {
		return nil, err
	}
	learnings, err := w.findFixes(ctx, report, true)
	var fixes []KnownFix
	for _, c := range report.Clusters {
		for _, fix := range c.Fixes {
			if l, unlisted := learnings[fix.ID]; unlisted {
				fixes = append(fixes, KnownFix{l, fix.Confidence})
				delete(learnings, fix.ID)
			}
		}
	}
	return fixes, err
}

// findFixes fills in the report's fixes, records them as hits, and returns their learnings by id.
// After an error the report has no fixes.
func (w *Workspace) findFixes(ctx context.Context, report *logs.Report, quick bool) (map[string]schema.Learning, error) {
	var learnings map[string]schema.Learning
	err := w.access.View(schema.MaySearch, func(tx *store.Tx) error {
		if err := w.searchFixes(ctx, tx, report, quick); err != nil {
			return err
		}
		learnings = presentFixes(tx, report)
		return nil
	})
	if err != nil {
		for i := range report.Clusters {
			report.Clusters[i].Fixes = nil
		}
		return nil, err
	}
	w.access.Store.RecordHits(w.access.Now(), slices.Sorted(maps.Keys(learnings))...)
	return learnings, nil
}

// searchFixes opens the index once, and only if there is something to look up.
func (w *Workspace) searchFixes(ctx context.Context, tx *store.Tx, report *logs.Report, quick bool) error {
	var index *search.Index
	defer func() {
		if index != nil {
			index.Close()
		}
	}()
	limit := fixLookups
	if quick {
		limit = quickFixLookups
	}
	return report.FindFixes(limit, func(words string) (_ []logs.Fix, err error) {
		if index == nil {
			if index, err = indexing.Open(ctx, w.access, tx, search.Options{Quick: quick}); err != nil {
				return nil, err
			}
		}
		hits, err := index.Search(ctx, search.Query{Text: strings.ReplaceAll(words, redact.Mask, " "), Exact: true, Limit: fixCandidates})
		return fixesOf(index, hits), err
	})
}

// fixesOf offers each hit's pattern with the resolution that holds now, which for a superseded learning is its successor's.
func fixesOf(index *search.Index, hits []search.Hit) []logs.Fix {
	var fixes []logs.Fix
	for _, hit := range hits {
		current := index.Current(hit.Document)
		fixes = append(fixes, logs.Fix{ID: current.ID, Pattern: hit.Pattern, Resolution: current.Resolution})
	}
	return fixes
}

// presentFixes gives the report's fixes the redacted text of their learnings, and returns those by id.
func presentFixes(tx *store.Tx, report *logs.Report) map[string]schema.Learning {
	learnings := map[string]schema.Learning{}
	for i := range report.Clusters {
		c := &report.Clusters[i]
		var fixes []logs.Fix
		for _, fix := range c.Fixes {
			if l, tier, ok := tx.Find(fix.ID); ok && !l.Hidden() {
				l = access.Present(tx, l, tier)
				learnings[fix.ID] = l
				fixes = append(fixes, logs.Fix{ID: fix.ID, Pattern: l.Pattern(), Resolution: l.Resolution(), Confidence: fix.Confidence})
			}
		}
		c.Fixes = fixes
	}
	return learnings
}
