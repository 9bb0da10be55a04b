package convert

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
)

// cutDate finds the first date in text, and returns it and the text around it.
// Dates that start with a number other than the year are ambiguous, and stay text.
func cutDate(text string) (date schema.Value, rest string) {
	const punctuation = " \t-–—:,()[]"
	for i := 0; i+len(time.DateOnly) <= len(text); i++ {
		sign := text[i+4]
		opensYear := text[i] == '1' || text[i] == '2'
		if !opensYear || sign != text[i+7] || strings.IndexByte("-/_.", sign) < 0 {
			continue
		}
		end := i + len(time.DateOnly)
		if t, err := time.Parse(time.DateOnly, strings.ReplaceAll(text[i:end], text[i+4:i+5], "-")); err == nil {
			return schema.Time(t), strings.TrimSpace(strings.TrimRight(text[:i], punctuation) + " " + strings.TrimLeft(text[end:], punctuation))
		}
	}
	for _, layout := range [...]string{"January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006"} {
		if t, err := time.Parse(layout, text); err == nil {
			return schema.Time(t), ""
		}
	}
	return "", text
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isGeneric reports whether a heading only sorts notes, as "Daily log" and
// "Decisions" do, and so would make a pattern that says nothing.
func isGeneric(title string) bool {
	const generic = " memory memories md long term daily day today log journal note notes key important misc other general " +
		"learning learnings lesson lessons learned fact facts decisions made meeting meetings research conversations contacts " +
		"summary for and the morning afternoon evening monday tuesday wednesday thursday friday saturday sunday "
	return !slices.ContainsFunc(words(title), func(w string) bool { return !strings.Contains(generic, " "+w+" ") })
}

// kindOf is the kind that a heading or a file name opens with. The kinds that
// last one session are never guessed, since those are hidden afterwards.
func kindOf(title string) string {
	for _, w := range words(title) {
		switch kind := strings.TrimSuffix(w, "s"); kind {
		case "decision", "meeting", "research", "conversation":
			return kind
		case "contact":
			if w != kind { // "Contact form" is no contact
				return kind
			}
			return ""
		case "key", "important":
		default:
			return ""
		}
	}
	return ""
}

// isCollection reports whether a heading or a file name stands over problems and their fixes, as "Troubleshooting",
// "Known issues" and "Error log" do.
func isCollection(title string) bool {
	all := words(title)
	if slices.Contains(all, "troubleshooting") {
		return len(all) <= 6
	}
	if len(all) == 0 || len(all) > 5 || strings.ContainsAny(title, "`\":") {
		return false
	}
	for len(all) > 1 && slices.Contains([]string{"md", "log", "and", "fixes", "solutions", "workarounds", "their"}, all[len(all)-1]) {
		all = all[:len(all)-1]
	}
	last := all[len(all)-1]
	if last == "error" || last == "bug" {
		return len(all) == 1 && len(words(title)) > 1
	}
	if slices.Contains([]string{"gotchas", "pitfalls", "faq"}, last) {
		return true
	}
	// "Permission errors" is a subject, and "Common errors" is not.
	qualifiers := []string{"common", "known", "frequent", "typical", "recurring", "resolved", "fixed", "open", "active", "past"}
	isQualified := len(all) == 1 || slices.ContainsFunc(all, func(w string) bool { return slices.Contains(qualifiers, w) })
	return isQualified && isProblemsWord(last)
}

func isProblemsWord(w string) bool {
	return slices.Contains([]string{"errors", "issues", "problems", "bugs", "failures", "mistakes"}, w)
}

// dateOfID returns the date in the id that a heading such as "[ERR-20260302-001] deploy" opens with.
func dateOfID(heading string) schema.Value {
	id, _, _ := strings.Cut(strings.TrimPrefix(heading, "["), " ")
	parts := strings.Split(id, "-")
	if len(parts) != 3 {
		return ""
	}
	t, err := time.Parse("20060102", parts[1])
	if err != nil {
		return ""
	}
	return schema.Time(t)
}

// tagsOf reads a list of tags, as YAML or a person writes it.
func tagsOf(list string) schema.Value {
	tags := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("[], \"'#`", r) })
	if len(tags) == 0 {
		return ""
	}
	return schema.Strings(tags)
}

// cutAt drops what follows the first limit bytes. It adds no ellipsis, which would be part of a pattern.
func cutAt(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.TrimSuffix(text.ClipBytes(s, limit), "…")
}

// splitNote finds a pattern and a resolution in a note with no title: the two
// sides of an arrow, a bold lead and what follows, or the first line and the rest.
func splitNote(text string) (pattern, resolution string) {
	first, rest, _ := strings.Cut(text, "\n")
	join := func(start string) string { return strings.TrimSpace(start + "\n" + rest) }
	if fenceOf(first) != "" || strings.HasPrefix(first, "|") {
		return text, ""
	}
	first = first[bulletLen(first):]
	if lineRole(first) == problemRole {
		if _, problem := cutLabel(first); problem != "" {
			return problem, join("")
		}
	}
	for _, arrow := range [...]string{" → ", " -> ", " => "} {
		if before, after, ok := strings.Cut(first, arrow); ok && strings.Count(before, "`")%2 == 0 {
			return before, join(after)
		}
	}
	if lead, after, ok := strings.Cut(strings.TrimPrefix(first, "**"), "**"); ok && strings.HasPrefix(first, "**") {
		if trimmed := strings.TrimLeft(after, " :–—"); strings.HasSuffix(lead, ":") || strings.TrimSpace(after) != trimmed {
			return strings.TrimSuffix(lead, ":"), join(trimmed)
		}
	}
	return first, join("")
}

// promotedNote reads the line that memkeep itself appends to MEMORY.md: "- **pattern**: resolution (LRN-n)".
func promotedNote(line string) (schema.Learning, bool) {
	line, opens := strings.CutPrefix(line, "- **")
	pattern, rest, _ := strings.Cut(line, "**: ")
	at := strings.LastIndex(rest, "(LRN-")
	endsInID := at >= 0 && strings.HasSuffix(rest, ")") && !strings.Contains(rest[at:], " ")
	if !opens || !endsInID || strings.Contains(line, "\n") {
		return schema.Learning{}, false
	}
	return learning(unescape(pattern), unescape(strings.TrimSpace(rest[:at])), textField(schema.FieldID, rest[at+1:len(rest)-1])), true
}

// unescape drops the backslashes that keep punctuation from being Markdown.
func unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(markup, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// archivedEntry reads the labelled lines under an "Archived: DATE" heading.
func archivedEntry(text, where string) (summary, content, source, reason string) {
	var body []string
	inContent := false
	for line := range strings.SplitSeq(text, "\n") {
		switch label, rest := cutLabel(line); {
		case inContent:
			body = append(body, line)
		case label == "summary":
			summary = rest
		case label == "source":
			source = rest
		case label == "reason":
			reason = rest
		case label == "full content":
			body = append(body, rest)
			inContent = true
		default:
			body = append(body, line)
		}
	}
	content = strings.TrimSpace(strings.Join(body, "\n"))
	if summary == "" {
		summary, content = splitNote(content)
	}
	return summary, content, cmp.Or(source, where), reason
}
