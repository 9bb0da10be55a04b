package workspace

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search/logs"
	"github.com/memkeep/memkeep/workspace/internal/recall"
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
// hits. It looks up only the first few errors, never waits for the index to be built, and leaves the error log alone.
func (w *Workspace) KnownFixes(ctx context.Context, output string) ([]KnownFix, error) {
	report, err := readLogs(ctx, []LogInput{LogText(output)}, LogOptions{})
	if err != nil {
		return nil, err
	}
	found, err := recall.Lookup(ctx, w.access, report, recall.WordsOnly)
	if err != nil {
		return nil, err
	}
	recall.RecordHits(w.access, report)
	var fixes []KnownFix
	for _, c := range report.Clusters {
		for _, fix := range presentFixes(c.Fixes, found) {
			if !slices.ContainsFunc(fixes, func(listed KnownFix) bool { return listed.Learning.ID() == fix.Learning.ID() }) {
				fixes = append(fixes, fix)
			}
		}
	}
	return fixes, nil
}

func presentFixes(fixes []logs.Fix, found recall.Found) []KnownFix {
	presented := make([]KnownFix, len(fixes))
	for i, fix := range fixes {
		presented[i] = KnownFix{found[fix.ID].Shown, fix.Confidence}
	}
	return presented
}
