package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/memkeep/memkeep/schema"
)

// verdicts gives the tone of the words that agents and probes report a check with.
var verdicts = map[string]tone{
	"up": good, "ok": good, "healthy": good, "ready": good, "running": good, "pass": good, "passing": good, "green": good,
	"degraded": warning, "warn": warning, "warning": warning, "slow": warning, "unknown": warning, "yellow": warning,
	"down": bad, "critical": bad, "error": bad, "fail": bad, "failed": bad, "failing": bad, "unhealthy": bad,
	"unreachable": bad, "unavailable": bad, "offline": bad, "red": bad,
}

// toneOf reads a check's verdict from its first word, as in "DOWN (timeout)" or {"status": "DOWN"}. It may have none.
func toneOf(check schema.Value) tone {
	if check.IsObject() {
		check = check.Get("status")
	}
	words := strings.FieldsFunc(strings.ToLower(check.Text()), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return ""
	}
	return verdicts[words[0]]
}

func countFailing(report schema.Value) (n int) {
	for _, check := range report.Get("details").Members() {
		if toneOf(check.Value) == bad {
			n++
		}
	}
	return n
}

// healthChecks lists the details of a health report, the failing ones first, and then when it was made.
func (r *pageBuilder) healthChecks(report schema.Value, limit int) []fact {
	urgency := map[tone]int{bad: 2, warning: 1}
	checks := report.Get("details").Members()
	slices.SortStableFunc(checks, func(a, b schema.Member) int { return urgency[toneOf(b.Value)] - urgency[toneOf(a.Value)] })
	facts := r.facts(checks, limit)
	for i := range facts {
		facts[i].Tone = toneOf(facts[i].value)
	}
	return append(facts, r.facts([]schema.Member{{Name: "checked", Value: report.Get("last_check")}}, 1)...)
}
