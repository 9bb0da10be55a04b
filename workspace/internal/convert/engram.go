package convert

import (
	"cmp"
	"strings"

	"github.com/memkeep/memkeep/schema"
)

// engram reads what `engram export` writes: sessions, observations and prompts,
// any of which may be null (Gentleman-Programming/engram, internal/store/store.go).
func (s *Source) engram(export schema.Learning, name string) {
	s.found(Engram)
	for where, observation := range s.numbered(export.Get("observations"), name+" observation") {
		s.observation(schema.LearningOf(observation), where)
	}
	for where, session := range s.numbered(export.Get("sessions"), name+" session") {
		if summary := session.Get("summary").Text(); strings.TrimSpace(summary) != "" {
			project := session.Get("project").Text()
			s.add(where, learning(strings.TrimSuffix("Session summary: "+project, ": "), summary,
				field(schema.FieldTimestamp, rfc3339(session.Get("started_at"))),
				textField(schema.FieldKind, "conversation"),
				projectTag(project),
				textField(schema.FieldSource, Engram+":"+session.Get("id").Text())))
		}
	}
	for where := range s.numbered(export.Get("prompts"), name+" prompt") {
		s.skip(where, "a prompt is not a learning")
	}
}

func (s *Source) observation(o schema.Learning, where string) {
	title := o.Get("title").Text()
	content := o.Get("content").Text()
	category := o.Get("type").Text()
	isPersonal := strings.EqualFold(strings.TrimSpace(o.Get("scope").Text()), "personal")
	switch {
	case o.Get("deleted_at").Text() != "":
		s.skip(where, "it was deleted in Engram")
		return
	case isPersonal && !s.opts.Personal:
		s.skip(where, "its scope is personal, and a project's memory is shared: --personal takes it in")
		return
	case strings.TrimSpace(title+content) == "":
		s.skip(where, reasonEmpty)
		return
	}
	fields := []schema.Member{
		field(schema.FieldTimestamp, rfc3339(o.Get("created_at"))),
		textField(schema.FieldCategory, category),
		textField(schema.FieldKind, engramKind(category)),
		projectTag(o.Get("project").Text()),
		textField(schema.FieldSource, Engram+":"+cmp.Or(o.Get("sync_id").Text(), o.ID())),
	}
	// Engram's own words for the rest could clash with ours, so they stay together.
	var rest []schema.Member
	for _, m := range o.Value().Members() {
		switch m.Name {
		case "title", "content", "type", "created_at":
		case "pinned":
			if m.Value.Bool() {
				fields = append(fields, field(schema.FieldPinned, schema.True), textField(schema.FieldTier, string(schema.L2)))
			}
		default:
			rest = append(rest, m)
		}
	}
	s.addTracked(where, learning(title, content, append(fields, field(Engram, schema.Object(rest...)))...))
}

func engramKind(category string) string {
	switch category {
	case "decision", "architecture":
		return "decision"
	case "config":
		return "config"
	case "session_summary":
		return "conversation"
	}
	return ""
}

func projectTag(project string) schema.Member {
	if project == "" {
		return field(schema.FieldTags, "")
	}
	return field(schema.FieldTags, schema.Strings([]string{project}))
}

// rfc3339 respells a time, such as SQLite's "2026-01-05 09:30:00" in UTC. What is no time stays as it is.
func rfc3339(v schema.Value) schema.Value {
	if t := v.Time(); !t.IsZero() {
		return schema.Time(t)
	}
	return v
}
