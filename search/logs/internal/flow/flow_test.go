package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/flow"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/logtest"
)

func TestTheRoleOfAFailureFollowsFromWhatSurroundsIt(t *testing.T) {
	const (
		failure = "error: cannot open ledger.db"
		failed  = "##[error]Process completed with exit code 1."
	)
	step := func(command string) string { return "##[group]Run " + command + "\n##[endgroup]\n" }
	for _, c := range []struct {
		name, before, after string
		want                event.Role
	}{
		{"by itself", "building\n", "", event.Live},
		{"in the step that failed", step("make lint") + step("make test"), "\n" + failed, event.Live},
		{"in a step that passed", step("make lint"), "\n" + step("make test") + "panic: nil map\n" + failed, event.Tolerated},
		{"in a clean-up", step("make test") + "panic: nil map\n" + failed + "\nPost job cleanup.\n", "", event.Tolerated},
		{"ignored", "", "\n...ignoring", event.Tolerated},
		{"retried with success", "", "\nRetrying in 2 seconds\nconnected", event.Tolerated},
		{"retried in vain", "", "\nRetrying in 2 seconds\nfatal: giving up", event.Live},
		{"in a test that passed", "=== RUN   TestOpen\n", "\n--- PASS: TestOpen (0.01s)", event.Tolerated},
		{"in a diff", "--- a/want.txt\n+++ b/want.txt\n@@ -1,1 +1,2 @@\n start\n+", "", event.Shown},
		{"in an echoed script", "##[group]Run ./check\n", "\n##[endgroup]", event.Shown},
	} {
		lines := logtest.Lines(c.before + failure + c.after)
		flow.Read(lines, line.NoVerdict)
		i := slices.IndexFunc(lines, func(l *event.Line) bool { return strings.Contains(l.Text, failure) })
		if got := lines[i].Role; got != c.want {
			t.Errorf("%s: role %d, want %d", c.name, got, c.want)
		}
	}
}

func TestEachLineKnowsWhereItsStepStarts(t *testing.T) {
	lines := logtest.Lines("$ make deps\nfetched\n$ make test\ncompiled")
	flow.Read(lines, line.NoVerdict)
	for i, want := range []int{1, 1, 3, 3} {
		if l := lines[i]; l.Step != want || flow.IsLandmark(l) != (l.Number == want) {
			t.Errorf("line %d: step %d, want %d; landmark: %t", l.Number, l.Step, want, flow.IsLandmark(l))
		}
	}
}
