package statepath

import (
	"errors"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
)

func TestSet(t *testing.T) {
	const stored = `{"health_status":{"overall":"HEALTHY"},"context_handoff":{"hosts":["a"],"infra_lock":{"locked":true}},"recent_learnings":[]}`
	before, err := schema.ParseMemory(stored)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ path, text, query, want, refusal string }{
		{path: "context_handoff.vpc", text: "vpc-1", query: "context_handoff.vpc", want: `"vpc-1"`},
		{path: "context_handoff.hosts.-1", text: "b", query: "context_handoff.hosts.1", want: `"b"`},
		{path: `context_handoff.a\.b`, text: "3", query: `context_handoff.a\.b`, want: "3"},
		{path: "health_status.overall", text: "degraded", query: "health_status.overall", want: `"DEGRADED"`},
		{path: "health_status", text: `{"overall":"critical"}`, query: "health_status.overall", want: `"CRITICAL"`},
		{path: "context_handoff", text: "{}", query: "context_handoff.infra_lock.locked", want: "true"},
		{path: "health_status.overall", text: "fine", refusal: "health_status.overall"},
		{path: "health_status", text: "3", refusal: "health_status.overall"},
		{path: "context_handoff", text: "3", refusal: "must be an object"},
		{path: "context_handoff.infra_lock.locked", text: "false", refusal: "would change the infra lock"},
		{path: "context_handoff.hosts.999999999", text: "b", refusal: "past the end"},
		{path: "context_handoff.*", text: "b", refusal: "names and indexes"},
		{path: "recentLearnings.0", text: "b", refusal: "learnings are not set this way"},
		{path: "revision", text: "b", refusal: "keeps that field itself"},
	} {
		value, err := ParseValue(c.path, c.text)
		if err != nil {
			t.Fatal(err)
		}
		after, err := Set(before, c.path, value)
		if c.refusal != "" {
			if !errors.Is(err, access.ErrBadRequest) || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("set %s to %s: got %v, want a refusal with %q", c.path, c.text, err, c.refusal)
			}
		} else if got := Get(after.Fields, c.query); err != nil || string(got) != c.want {
			t.Errorf("set %s to %s: %s is %s (%v), want %s", c.path, c.text, c.query, got, err, c.want)
		}
	}
}

func TestCheckQuery(t *testing.T) {
	for path, allowed := range map[string]bool{
		"recent_learnings.#.id":       true,
		"[a,b].@flatten":              true,
		strings.Repeat("[@this].", 4): false,
		strings.Repeat("a,", 19):      false,
		strings.Repeat("a", 1025):     false,
	} {
		if err := CheckQuery(path); (err == nil) != allowed {
			t.Errorf("%.30s: got %v", path, err)
		}
	}
}
