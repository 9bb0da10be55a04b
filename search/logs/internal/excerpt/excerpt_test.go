package excerpt_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/logtest"
)

const failure = "error: cannot open ledger.db: permission denied"

// logWith returns a calm log that has some other lines, by their number.
func logWith(length int, others map[int]string) []event.Line {
	raw := slices.Repeat([]string{"copied a file"}, length)
	for number, text := range others {
		raw[number-1] = text
	}
	var lines []event.Line
	for _, l := range logtest.Lines(strings.Join(raw, "\n")) {
		lines = append(lines, *l)
	}
	return lines
}

func scored(log []event.Line) []excerpt.Line {
	lines := new(excerpt.Keeper).Lines(log)
	excerpt.Score(lines, len(log), len(log))
	excerpt.Spread(lines)
	return lines
}

func TestTheMostValuableLine(t *testing.T) {
	for name, rival := range map[string]string{
		"calm":      "copied a file",
		"a warning": "warning: the option --fast is deprecated",
	} {
		lines := scored(logWith(200, map[int]string{100: failure, 150: rival}))
		if first := lines[excerpt.Order(lines)[0]]; first.Number != 100 {
			t.Errorf("beside %s: line %d, %q", name, first.Number, first.Text)
		}
	}
}

func TestChosenLinesAreJoinedAcrossSmallHoles(t *testing.T) {
	lines := scored(logWith(40, map[int]string{30: failure}))
	for _, c := range []struct {
		chosen      []int
		secondInput int
		want        string
	}{
		{[]int{29, 25}, 99, "[[26 30]]"},
		{[]int{24, 29}, 99, "[[30] [25]]"},
		{[]int{28, 29}, 30, "[[30] [29]]"},
	} {
		sameInput := func(a, b int) bool { return a < c.secondInput == (b < c.secondInput) }
		var got [][]int
		for _, e := range excerpt.Gather(lines, c.chosen, sameInput) {
			var numbers []int
			for _, l := range e.Lines {
				numbers = append(numbers, l.Number)
			}
			got = append(got, numbers)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%v: %v, want %s", c.chosen, got, c.want)
		}
	}
}

func TestWantedLinesAreKeptOnceWhereverTheBlocksEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	log := logWith(300, nil)
	for range 200 {
		var keeper excerpt.Keeper
		var want, got []int
		for _, l := range log {
			if random.IntN(4) == 0 {
				keeper.NoteLine(l.Number)
				want = append(want, l.Number)
			}
		}
		for block := range slices.Chunk(log, 1+random.IntN(100)) {
			keeper.Sift(block)
		}
		for _, l := range keeper.Lines() {
			got = append(got, l.Number)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("kept %v, want %v", got, want)
		}
	}
}

func TestAFullKeeperDropsCalmLinesFirst(t *testing.T) {
	log := logWith(40_000, map[int]string{20_000: failure})
	var keeper excerpt.Keeper
	for _, l := range log {
		keeper.NoteLine(l.Number)
	}
	keeper.Sift(log)
	kept := keeper.Lines()
	hasFailure := slices.ContainsFunc(kept, func(l excerpt.Line) bool { return l.Text == failure })
	if len(kept) > 25_000 || !hasFailure {
		t.Errorf("kept %d lines; the failure among them: %t", len(kept), hasFailure)
	}
}
