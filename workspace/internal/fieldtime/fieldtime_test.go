package fieldtime

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
)

func pathOf(names string) Path {
	p := Root
	for name := range strings.SplitSeq(names, ".") {
		p = p.Child(name)
	}
	return p
}

func TestOnlyWhatDiffersIsStamped(t *testing.T) {
	for _, c := range []struct {
		before, after schema.Value
		want          string
	}{
		{`{"a":1,"b":"x"}`, `{"b":"\u0078","a":1}`, ""},
		{`{"a":1,"b":2}`, `{"a":1,"b":3}`, "b"},
		{`{"a":{"x":1,"y":2}}`, `{"a":{"x":1}}`, "a a.y"},
		{`{}`, `{"a":{"x":1}}`, "a a.x"},
		{`{"a":{"x":1}}`, `{"a":5}`, "a a.x"},
		{`{"a":[{"x":1}]}`, `{"a":[{"x":2}]}`, "a"},
	} {
		want := Times{}
		for name := range strings.FieldsSeq(c.want) {
			want[Root] = 7
			want[pathOf(name)] = 7
		}
		if got := (Times{}).Stamped(c.before, c.after, time.UnixMicro(7)); !maps.Equal(got, want) {
			t.Errorf("from %s to %s: got %v, want times for %q", c.before, c.after, got, c.want)
		}
	}
}

func TestAFieldsTimeMovesForward(t *testing.T) {
	first := Times{}.Stamped(`{}`, `{"a":1}`, time.UnixMicro(100))
	second := first.Stamped(`{"a":1}`, `{"a":2}`, time.UnixMicro(50))
	if a := pathOf("a"); first[a] != 100 || second[a] != 101 {
		t.Errorf("got %d and then %d", first[a], second[a])
	}
}

func TestOnlyTheLatestRemovalsAreKept(t *testing.T) {
	times := Times{}.Stamped(`{}`, `{"stays":1}`, time.UnixMicro(1))
	state := func(n int) schema.Value { return schema.Value(fmt.Sprintf(`{"stays":1,"f%d":1}`, n)) }
	const last = removalsKept + 10
	for n := 1; n <= last; n++ {
		times = times.Stamped(state(n-1), state(n), time.UnixMicro(int64(10*n)))
	}
	if len(times) != removalsKept+3 || times[pathOf("stays")] != 1 || times[pathOf("f0")] != 0 {
		t.Errorf("%d times are kept, and %d for the field that stays", len(times), times[pathOf("stays")])
	}
}
