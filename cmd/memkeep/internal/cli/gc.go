package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstPace lets the heap reach 16 MB instead of 4 before garbage is first collected. Most commands end by then,
	// and a collection is a tenth of their time.
	firstPace = 400
	usualPace = 100
	// A heap this large is mostly the text of an archive, which has no pointers and so costs a collection nothing.
	// At the usual pace it would allow as much garbage again.
	largeHeap, largePace = 256 << 20, 25
)

// paceCollections sets how far the heap may grow between collections, unless the user has.
func paceCollections() {
	if os.Getenv("GOGC") == "" {
		setPace(firstPace)
	}
}

// setPace sets the pace until the next collection, which chooses the one after.
func setPace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() > largeHeap {
			setPace(largePace)
		} else {
			setPace(usualPace)
		}
	}, struct{}{})
}
