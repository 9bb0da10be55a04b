package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/marker"
	"github.com/memkeep/memkeep/schema"
)

// A note is the blocks that make one learning.
type note struct {
	block
	section        section
	tail           blockKind // of the last block
	lastRole       role      // of its first label, or of the last essential one
	listed         bool      // it has taken in a list
	isEntry        bool      // it is all that stands under its heading, or a row of a table
	isIntroduction bool
}

// whyNoLearning says why a note is passed over, or returns "".
func (n note) whyNoLearning() string {
	switch {
	case n.kind == ruleBlock:
		return "it is memkeep's own rule"
	case n.isIndex():
		return "it only links to other pages"
	case n.isIntroduction:
		return "it only introduces the entries below it"
	case n.isTemplate():
		return "it is a template for entries"
	}
	return ""
}

// isIndex reports whether the note is links, with at most a line that announces them or the head of a table.
func (n note) isIndex() bool {
	lines := slices.DeleteFunc(slices.Clone(n.lines), func(line string) bool { return line == "" })
	switch {
	case len(lines) > 2 && isTableRule(lines[1]):
		lines = lines[2:]
	case len(lines) > 1 && strings.HasSuffix(strings.TrimRight(lines[0], "*"), ":") && !opensWithProblem(n.block):
		lines = lines[1:]
	}
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !isLinkLine(line) })
}

func (n note) isTemplate() bool {
	heading := words(n.section.heading)
	isShort := len(heading) > 0 && len(heading) <= 3
	isNamedSo := isShort && slices.Contains([]string{"format", "template"}, heading[len(heading)-1])
	hasBlankDate := strings.Contains(n.section.heading, "YYYY") || strings.HasPrefix(entryOf(n.lines).firstLine(dateRole), "YYYY")
	isForEntries := n.section.problems || strings.Contains(n.text(), "YYYY")
	return hasBlankDate || isNamedSo && isForEntries
}

// body is the text of n, without the bullet of a lone item.
func (n note) body() string {
	if n.kind != itemBlock || n.listed {
		return n.text()
	}
	width := bulletLen(n.lines[0])
	lines := []string{n.lead()}
	for _, line := range n.lines[1:] {
		lines = append(lines, line[min(width, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (n note) learning(source string) schema.Learning {
	body := n.body()
	parts := entryOf(strings.Split(body, "\n"))
	var pattern, resolution, id, reason string
	switch original, promoted := promotedNote(n.text()); {
	case promoted:
		id = original.ID()
		pattern = original.Pattern()
		resolution = original.Resolution()
	case n.section.archived:
		pattern, resolution, source, reason = archivedEntry(body, source)
	default:
		pattern, resolution = n.split(body, parts)
	}
	leadingDate, _ := cutDate(body[:min(len(body), len("**2006-01-02"))])
	n.markers.Add(n.section.markers)
	fields := []schema.Member{
		textField(schema.FieldID, id),
		field(schema.FieldTimestamp, cmp.Or(parts.date(), leadingDate, n.section.date)),
		textField(schema.FieldKind, n.section.kind),
		field(schema.FieldTags, cmp.Or(tagsOf(parts.firstLine(tagsRole)), n.section.tags)),
		textField(schema.FieldSource, source),
		textField(schema.FieldArchiveReason, reason),
	}
	l := learning(pattern, resolution, append(fields, markerFields(n.markers)...)...)
	if message := n.otherError(parts); message != "" && !strings.Contains(pattern, message) {
		l, _ = l.WithError(message)
	}
	return l
}

// split finds the pattern and the resolution of a note.
func (n note) split(body string, parts entry) (pattern, resolution string) {
	s := n.section
	title := ""
	if n.isEntry || n.hasSubject() {
		title = s.title
	}
	message := parts.message()
	if message == "" && s.problems && n.isEntry {
		if q, quotes := quotedError(s.heading); quotes {
			if q.opensLine() && q.endsClause() && len(words(q.after)) == 0 {
				title = "" // it says no more than the error
			}
			return q.text, parts.fixFirst(title, q.text)
		}
		if !saysFailure(title) {
			message = errorIn(parts.content(noRole))
		}
	}
	titleSaysNothing := title == "" || dateOfID(s.heading) != ""
	if message == "" && n.isEntry && titleSaysNothing {
		message = cmp.Or(parts.firstLine(summaryRole), parts.firstLine(problemRole), parts.firstLine(errorRole))
	}
	switch {
	case message != "":
		return message, parts.fixFirst(title, message)
	case title != "":
		return title, body
	case s.problems:
		return splitProblem(body)
	}
	return splitNote(body)
}

// otherError returns an error that the note quotes besides its pattern, by which a log can find it too.
func (n note) otherError(parts entry) string {
	if q, quotes := quotedError(n.section.heading); quotes && n.isEntry {
		return q.text
	}
	if message := errorIn(parts.content(noRole)); len(words(message)) >= 3 {
		return message
	}
	return ""
}

// markerFields are the markers as a learning keeps them. ACTIVE has true for its time, which the importer fills in.
func markerFields(m marker.Set) []schema.Member {
	var fields []schema.Member
	if m.Retain {
		fields = append(fields, field(schema.FieldRetain, schema.True), textField("retain_reason", m.Reason))
	}
	if m.Promote {
		fields = append(fields, field(schema.FieldPromote, schema.True))
	}
	if m.Active > 0 {
		fields = append(fields, field(schema.FieldActiveAt, schema.True))
	}
	return fields
}
