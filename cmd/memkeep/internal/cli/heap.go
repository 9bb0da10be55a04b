package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// shrinkWhenIdle runs beside a command that stays up, until ctx ends. It gives memory back to the system after a spell
// of work, such as building the index. A process that allocates nothing collects no garbage, and would stay at its peak
// for minutes.
func shrinkWhenIdle(ctx context.Context) {
	const (
		busy       = 512 << 10 // bytes allocated in one tick
		worthwhile = 4 << 20   // bytes allocated since memory was last given back
	)
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	tick := time.NewTicker(2 * time.Second)
	defer tick.Stop()
	var atLastTick, atLastShrink uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atLastTick < busy && allocated-atLastShrink > worthwhile {
			debug.FreeOSMemory()
			atLastShrink = allocated
		}
		atLastTick = allocated
	}
}
