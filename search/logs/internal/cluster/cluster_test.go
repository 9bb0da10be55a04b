package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memkeep/memkeep/search/logs/internal/cluster"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// count returns the clusters of some lines, each of which is an event.
func count(lines []string) []*cluster.Cluster {
	table, parser := cluster.NewTable(), line.NewParser()
	for i, raw := range lines {
		var l line.Line
		parser.Parse(&l, raw)
		key := table.KeyOf(l.Key, l.Codes)
		c := table.Find(key, l.Level, l.Strength)
		if c == nil {
			c = &cluster.Cluster{Message: l.Message, Sample: raw, Level: l.Level, Strength: l.Strength, First: i + 1}
			table.Add(key, c)
		}
		c.Count++
		c.Numbers = append(c.Numbers, i+1)
	}
	return table.Finish()
}

func each[T any](format string, values ...T) (lines []string) {
	for _, v := range values {
		lines = append(lines, fmt.Sprintf(format, v))
	}
	return lines
}

func TestWhatIsMergedAndWhatIsKeptApart(t *testing.T) {
	names := []string{"alpha", "bravo", "delta", "hotel", "india", "kilo"}
	var ids []int
	for n := range 50 {
		ids = append(ids, 10_000+37*n)
	}
	for _, c := range []struct {
		name  string
		lines []string
		want  []int
	}{
		{"numbers", each("served %d rows", 1, 20, 300), []int{3}},
		{"five names", each("ERROR cannot reach %s today", names[:5]...), []int{1, 1, 1, 1, 1}},
		{"six names", each("ERROR cannot reach %s today", names...), []int{6}},
		{"a rare code", each("ERROR batch stopped with ZQX-%05d", append(slices.Repeat([]int{61}, 500), 1777)...), []int{500, 1}},
		{"ids in the form of a code", each("ERROR cannot ship ORDER-%d", ids...), []int{50}},
	} {
		var got []int
		for _, found := range count(c.lines) {
			got = append(got, found.Count)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: counts %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAFullTableKeepsEveryLineOnceAndTheErrorByItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		letters := make([]byte, 8)
		for i := range letters {
			letters[i] = 'g' + byte(random.IntN(20))
		}
		return string(letters)
	}
	lines := make([]string, 45_000)
	for i := range lines {
		lines[i] = fmt.Sprintln("INFO", word(), word(), word())
	}
	const failure = "ERROR the ledger is corrupt"
	lines[30_000] = failure
	clusters := count(lines)
	var numbers []int
	total := 0
	for _, c := range clusters {
		numbers = append(numbers, c.Numbers...)
		total += c.Count
	}
	slices.Sort(numbers)
	if distinct := len(slices.Compact(numbers)); total != len(lines) || distinct != len(lines) || len(clusters) > 20_010 {
		t.Errorf("%d clusters count %d events on %d lines, of %d", len(clusters), total, distinct, len(lines))
	}
	if !slices.ContainsFunc(clusters, func(c *cluster.Cluster) bool { return c.Sample == failure && !c.Rest }) {
		t.Error("the error has no cluster of its own")
	}
}
