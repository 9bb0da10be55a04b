// Package health reads the checks in health_status.details, for the front ends that show them. It does no I/O.
package health

import (
	"strings"
	"unicode"

	"github.com/memkeep/memkeep/schema"
)

// A Verdict is what a check says of its subject.
type Verdict int

// The verdicts, from the least urgent.
const (
	None Verdict = iota
	Passing
	Doubtful
	Failing
)

// VerdictOf reads a check's first word, as in "DOWN (timeout)" or {"status": "DOWN"}.
func VerdictOf(check schema.Value) Verdict {
	if check.IsObject() {
		check = check.Get("status")
	}
	words := strings.FieldsFunc(strings.ToLower(check.Text()), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return None
	}
	switch words[0] {
	case "up", "ok", "healthy", "ready", "running", "pass", "passing", "green":
		return Passing
	case "degraded", "warn", "warning", "slow", "unknown", "yellow":
		return Doubtful
	case "down", "critical", "error", "fail", "failed", "failing", "unhealthy", "unreachable", "unavailable", "offline", "red":
		return Failing
	}
	return None
}

// FailingChecks names the checks of a health report that fail.
func FailingChecks(report schema.Value) (names []string) {
	for _, check := range report.Get("details").Members() {
		if VerdictOf(check.Value) == Failing {
			names = append(names, check.Name)
		}
	}
	return names
}
