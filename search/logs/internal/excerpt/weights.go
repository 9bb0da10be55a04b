package excerpt

import (
	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// The weights of the ranking. `go run ./bench/logs failures` shows the effect of a change.

// A line's own score starts as its strength, from 0 to 1.
const (
	earlyShare = 0.12 // is lost at the start of a log
	earlyLines = 0.25 // is lost far from its end, half of it 200 lines off
	repeatCost = 0.15 // for each earlier event of the same kind
	commonCost = 0.05 // for each doubling of that kind's count
	rankCost   = 0.1  // for each burst of failures that is stronger
	strayHint  = 0.3  // is left of a faint hint far from any failure

	burstGap = 40 // the most lines between two failures of one burst
)

// roleShare is what is left of a line's score in each role.
var roleShare = [...]float64{event.Live: 1, event.Secondary: 0.6, event.Tolerated: 0.3, event.Shown: 0.3}

// specificityShare is what is left of a line's claim to open the report, by how much it says.
var specificityShare = [...]float64{line.Summary: 0.35, line.Vague: 0.6, line.Specific: 1}

// The choice of the line that opens the report.
const (
	detailedLead   = 1.3  // an event of many lines, or with a place in the code
	relayedLead    = 0.35 // an exit code that passes on an earlier one
	testOutputLead = 0.6  // what tests printed before the first of them was reported as failed
	nearlyAsGood   = 0.8  // an earlier failure of the burst that scores this share comes first
)

// The share of a score that passes to the next line.
const (
	holdAfter        = 0.93
	holdBefore       = 0.82
	holdEnding       = 0.96 // backwards from the end of a command or of the log
	holdBlank        = 0.99
	holdEvent        = 0.985
	holdFrame        = 0.975
	holdPassed       = 0.6
	holdCommand      = 0.3
	holdRecordBefore = 0.45
	holdRecordAfter  = 0.3
	holdNoise        = 0.92 // besides the usual share, for a kind with more than noiseCount events
	noiseCount       = 10

	// bothSides is what the lesser of two scores adds to the greater.
	bothSides = 0.25
	// leastShare of the top score is what a line needs to be shown at all.
	leastShare = 0.12
	// leastTop stands in for a lower top score, so that a faint failure does not let in everything.
	leastTop = 0.6
)

// The score of the last line of the log, and of a failed command as a multiple of its own.
const (
	logEnding     = 0.35
	commandEnding = 1.3
	summaryEnding = 0.5
)
