package event_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/logtest"
)

var cases = []struct {
	name, log string
	events    []int // for each line, the first line of its event
	headline  int   // of the first event
}{
	{"plain lines", "started\nERROR disk full\nstopped", []int{1, 2, 3}, 1},
	{"a Python trace", "Traceback (most recent call last):\n  File \"a.py\", line 2, in main\n    load()\nKeyError: 'port'\ndone", []int{1, 1, 1, 1, 5}, 4},
	{
		"a Java trace with a cause",
		"java.lang.IllegalStateException: start failed\n\tat a.B.run(B.java:4)\nCaused by: java.net.BindException: Address already in use\n\tat a.C.bind(C.java:9)\ndone",
		[]int{1, 1, 1, 1, 5}, 3,
	},
	{
		"a Python exception that only wraps another",
		"Traceback (most recent call last):\n  File \"a.py\", line 2, in main\nKeyError: 'port'\n\nThe above exception was the direct cause of the following exception:\n\n" +
			"Traceback (most recent call last):\n  File \"a.py\", line 4, in main\nRuntimeError: startup failed",
		[]int{1, 1, 1, 1, 1, 1, 1, 1, 1}, 3,
	},
	{"a diagnostic", "a.c:3:9: error: 'y' undeclared\n    3 |   x = y;\n      |       ^\ndone", []int{1, 1, 1, 4}, 1},
	{"a box", "╷\n│ Error: Invalid reference\n│ \n│ A reference needs an attribute.\n╵\ndone", []int{1, 1, 1, 1, 1, 6}, 2},
	{
		"containers that write in turn",
		"api-1  | Traceback (most recent call last):\ndb-1   | ready\napi-1  |   File \"a.py\", line 2, in main\napi-1  | KeyError: 'port'",
		[]int{1, 2, 1, 1}, 4,
	},
	{"a blank line between events", "one\n\ntwo", []int{1, 0, 3}, 1},
}

func TestLinesAreGroupedUnderTheirReason(t *testing.T) {
	for _, c := range cases {
		var events []int
		headline := 0
		for _, l := range logtest.Lines(c.log) {
			events = append(events, l.Event)
			if l.Event == 1 && l.Headline {
				headline = l.Number
			}
		}
		if !slices.Equal(events, c.events) || headline != c.headline {
			t.Errorf("%s: events %v under line %d, want %v under line %d", c.name, events, headline, c.events, c.headline)
		}
	}
}

func TestEveryLineIsInOneEventWithOneHeadline(t *testing.T) {
	var pool []string
	for _, c := range cases {
		pool = append(pool, strings.Split(c.log, "\n")...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		raw := make([]string, 12)
		for i := range raw {
			raw[i] = pool[random.IntN(len(pool))]
		}
		log := strings.Join(raw, "\n")
		headlines := map[int]int{}
		lines := logtest.Lines(log)
		for _, l := range lines {
			if l.Headline {
				headlines[l.Event]++
			}
		}
		for _, l := range lines {
			if l.Shape != line.Blank && headlines[l.Event] != 1 {
				t.Fatalf("the event of line %d has %d headlines:\n%s", l.Number, headlines[l.Event], log)
			}
		}
	}
}

func TestTheSampleOfALongEventKeepsItsReason(t *testing.T) {
	log := "Traceback (most recent call last):\n" + strings.Repeat("  File \"a.py\", line 2, in walk\n", 500) + "RecursionError: too deep"
	sample := logtest.Lines(log)[0].Cluster.Sample
	if strings.Count(sample, "\n") > 45 || !strings.HasSuffix(sample, "…\nRecursionError: too deep") {
		t.Errorf("the sample is\n%s", sample)
	}
}

func TestTheBodyOfAPrivateKeyIsHidden(t *testing.T) {
	const label = " PRIVATE KEY-----"
	lines := logtest.Lines("-----BEGIN" + label + "\nQUJDREVGR0hJSktMTU5PUA\n-----END" + label + "\ndone")
	if lines[1].Text != "[REDACTED]" || lines[3].Text != "done" {
		t.Errorf("the body is %q, and the line after the key %q", lines[1].Text, lines[3].Text)
	}
}
