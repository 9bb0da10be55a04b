package schema_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
)

func TestAnErrorIsAttachedUnlessTheFieldIsFullOrTheWritersOwn(t *testing.T) {
	for _, c := range []struct {
		stored, want schema.Value
		attached     bool
	}{
		{``, `["new"]`, true},
		{`["old"]`, `["old","new"]`, true},
		{`["new"]`, `["new"]`, true},
		{`["a","b","c","d","e","f"]`, `["a","b","c","d","e","f"]`, false},
		{`3`, `3`, false},
		{`null`, `null`, false},
		{`[{"code":7}]`, `[{"code":7}]`, false},
	} {
		l, attached := schema.NewLearning("p", "r").With(schema.FieldErrors, c.stored).WithError("new")
		if got := l.Get(schema.FieldErrors); got != c.want || attached != c.attached {
			t.Errorf("%s became %s, %v; want %s, %v", c.stored, got, attached, c.want, c.attached)
		}
		if slices.Contains(l.Errors(), "new") != c.attached || len(l.Errors()) > schema.MaxErrors {
			t.Errorf("%s: Errors() = %q", c.stored, l.Errors())
		}
	}
}

// tried gives a learning one outcome a minute: + worked, and - failed.
func tried(results string) schema.Learning {
	l := schema.NewLearning("p", "r")
	for i, result := range results {
		at := time.Date(2026, 1, 1, 0, i, 0, 0, time.UTC)
		l = l.WithOutcomes(schema.Outcome{ID: fmt.Sprint(i), At: at, Worked: result == '+', Of: l.ResolutionHash()})
	}
	return l
}

func TestAFixIsFailingAfterThreeFailuresInARow(t *testing.T) {
	for results, want := range map[string]schema.Record{
		"":      {},
		"--":    {Failed: 2},
		"+---":  {Worked: 1, Failed: 3, Failing: true},
		"---+":  {Worked: 1, Failed: 3},
		"--+--": {Worked: 1, Failed: 4},
	} {
		if got := tried(results).Record(); got != want {
			t.Errorf("%q: got %+v, want %+v", results, got, want)
		}
	}
	if tried("---").With(schema.FieldResolution, `"corrected"`).Record().Failing {
		t.Error("a corrected resolution is still failing")
	}
}

func TestAnOutcomeCountsOnceAndASuccessIsAReference(t *testing.T) {
	l := tried("-+-")
	if again := l.WithOutcomes(l.Outcomes()...); again.Value() != l.Value() {
		t.Errorf("the same outcomes changed the learning to %s", again.Value())
	}
	if got, want := l.Get(schema.FieldReferencedAt).Time(), l.Outcomes()[1].At; !got.Equal(want) {
		t.Errorf("referenced at %v, want %v", got, want)
	}
}
