package segments

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"sync"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/index/scorch/mergeplan"
)

// A MergePolicy says which segments are merged before a generation is published. Fewer segments make a search
// quicker, and the policies differ in how long they may take to get there.
type MergePolicy int

const (
	// MergeTiny takes a few milliseconds: it merges only segments of under 256 entries.
	MergeTiny MergePolicy = iota
	// MergeTiered keeps the number of segments logarithmic, up to those of 32,768 entries.
	MergeTiered
	// MergeFull is for the middle of a build. It merges only once there is enough for a segment that stays.
	MergeFull
	// MergeAll is for the end of a build, when leaving as few segments as possible adds little to the cost.
	MergeAll
)

// largestSegment bounds the entries of a merge, and so its memory. Bleve merges no segment of over half its bound.
const largestSegment = 1 << 18

func (p MergePolicy) options() *mergeplan.MergePlanOptions {
	o := mergeplan.DefaultMergePlanOptions
	o.MaxSegmentsPerTier = 4
	o.TierGrowth = 4
	o.FloorSegmentSize = 256
	switch p {
	case MergeTiny:
		o.MaxSegmentSize = 512
		o.FloorSegmentSize = 64
	case MergeTiered:
		o.MaxSegmentSize = 1 << 16
	case MergeFull, MergeAll:
		o.MaxSegmentSize = largestSegment
		o.SegmentsPerMergeTask = math.MaxInt
		o.ScoreSegments = func(group []mergeplan.Segment, _ *mergeplan.MergePlanOptions) float64 {
			return -float64(len(group)) // the lowest score wins
		}
		o.CalcBudget = func(entries, _ int64, _ *mergeplan.MergePlanOptions) int {
			if p == MergeFull && entries < largestSegment/2 {
				return math.MaxInt
			}
			return 1 + int(entries/largestSegment)
		}
	}
	return &o
}

// writerConfig turns Bleve's merging in the background off, since closing the index would abandon it half done.
// Bleve stores the config, so its tools leave the segments alone too.
func writerConfig() map[string]any {
	return map[string]any{
		"scorchMergePlanOptions": map[string]any{"MaxSegmentSize": 1},
		"asyncErrorCallbackName": failureCallback,
	}
}

// Bleve tells of a failed merge only through a callback that is registered by name, and then tries again for ever.
const failureCallback = "memkeep"

// runningMerges holds a context.CancelCauseFunc for the path of each index that is being merged.
var runningMerges sync.Map

func init() {
	scorch.RegistryAsyncErrorCallbacks[failureCallback] = func(err error, storePath string) {
		if errors.Is(err, scorch.ErrAsyncPanic) {
			err = damaged(err)
		}
		if stop, ok := runningMerges.Load(filepath.Dir(storePath)); ok {
			stop.(context.CancelCauseFunc)(err)
		}
	}
}

// merge runs one round of merges on the index at path. After an error, the caller closes the index, which ends them.
func merge(ctx context.Context, index bleve.Index, path string, policy MergePolicy) error {
	advanced, err := index.Advanced()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	runningMerges.Store(filepath.Clean(path), stop)
	defer runningMerges.Delete(filepath.Clean(path))
	done := make(chan error, 1)
	go func() { done <- advanced.(*scorch.Scorch).ForceMerge(ctx, policy.options()) }()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	return errors.Join(err, context.Cause(ctx))
}
