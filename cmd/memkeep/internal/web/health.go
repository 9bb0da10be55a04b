package web

import (
	"cmp"
	"slices"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/health"
	"github.com/memkeep/memkeep/schema"
)

// toneOf is empty for a check that gives no verdict.
func toneOf(check schema.Value) tone {
	return map[health.Verdict]tone{health.Passing: good, health.Doubtful: warning, health.Failing: bad}[health.VerdictOf(check)]
}

// healthChecks lists the details of a health report, the failing ones first, and then when it was made.
func (r *pageBuilder) healthChecks(report schema.Value, limit int) []fact {
	urgency := func(check schema.Member) health.Verdict { return max(health.VerdictOf(check.Value), health.Passing) }
	checks := report.Get("details").Members()
	slices.SortStableFunc(checks, func(a, b schema.Member) int { return cmp.Compare(urgency(b), urgency(a)) })
	facts := r.facts(checks, limit)
	for i := range facts {
		facts[i].Tone = toneOf(facts[i].value)
	}
	return append(facts, r.facts([]schema.Member{{Name: "checked", Value: report.Get("last_check")}}, 1)...)
}
