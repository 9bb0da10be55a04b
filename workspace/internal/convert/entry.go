package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
)

// A part is a labelled stretch of an entry, or the text before the first label.
type part struct {
	role  role
	lines []string // the first has the label
}

// content is the lines of the part without the label.
func (p part) content() []string {
	lines := slices.Clone(p.lines)
	if p.role != noRole {
		_, lines[0] = cutLabel(lines[0][bulletLen(lines[0]):])
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if len(lines) > 0 {
		lines[0] = lines[0][bulletLen(lines[0]):]
	}
	return lines
}

// An entry is the account of one problem, in parts.
type entry []part

// entryOf splits lines at their labels.
func entryOf(lines []string) entry {
	var e entry
	for i := 0; i < len(lines); i++ {
		r, end := lineRole(lines[i]), i
		if fenceOf(lines[i]) != "" {
			r = noRole
			end = min(closingFence(lines, i), len(lines)-1)
		}
		if r == detailRole && bulletLen(lines[i]) > 0 && e.endsInFixSection() {
			r = noRole
		}
		if r != noRole || len(e) == 0 {
			e = append(e, part{role: r})
		}
		last := &e[len(e)-1]
		last.lines = append(last.lines, lines[i:end+1]...)
		i = end
	}
	return e
}

// endsInFixSection reports whether the last part is a fix that is no list item, so that the items under it are its own.
func (e entry) endsInFixSection() bool {
	return len(e) > 0 && e[len(e)-1].role == fixRole && bulletLen(e[len(e)-1].lines[0]) == 0
}

// count is how many parts have the role.
func (e entry) count(r role) int {
	n := 0
	for _, p := range e {
		if p.role == r {
			n++
		}
	}
	return n
}

// isOneAccount reports whether the labels are those of one account: neither a stray one, nor those of several.
func (e entry) isOneAccount() bool {
	labels := len(e) - e.count(noRole)
	problems := max(e.count(errorRole), e.count(problemRole))
	if problems > 1 && e.count(fixRole) > 1 {
		return false
	}
	isEssential := slices.ContainsFunc(e, func(p part) bool { return p.role.isEssential() })
	hasEnoughLabels := labels >= 3 || isEssential && labels == 2
	return hasEnoughLabels || e.count(fixRole) > 0
}

// content is that of the first part with the role.
func (e entry) content(r role) []string {
	if i := slices.IndexFunc(e, func(p part) bool { return p.role == r }); i >= 0 {
		return e[i].content()
	}
	return nil
}

func (e entry) firstLine(r role) string {
	if lines := e.content(r); len(lines) > 0 && fenceOf(lines[0]) == "" {
		return lines[0]
	}
	return ""
}

// message returns the error that the entry is about, or "".
func (e entry) message() string {
	for i, p := range e {
		if p.role != errorRole {
			continue
		}
		lines := e[i].content()
		output, _ := firstOutput(lines)
		if line, _ := errorLine(output); line != "" {
			return line
		}
		if message := cmp.Or(errorIn(lines), wholeQuotation(lines)); message != "" {
			return message
		}
	}
	if line := e.firstLine(errorRole); len(words(line)) > 2 {
		return cutAt(line, longestError)
	}
	problem := e.content(problemRole)
	for i := range problem[:min(len(problem), 4)] { // symptoms come in short lists
		if fenceOf(problem[i]) != "" {
			break
		}
		if q, ok := quotedError(problem[i]); ok {
			return q.text
		}
	}
	return errorIn(problem)
}

// wholeQuotation returns the quotation that lines open with, if it is most of its line.
func wholeQuotation(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	if all := quotations(lines[0]); len(all) > 0 && all[0].before == "" && len(all[0].text) > len(all[0].after) {
		return all[0].text
	}
	return ""
}

func (e entry) date() schema.Value {
	line := strings.Trim(e.firstLine(dateRole), "`* ")
	if t := schema.String(line).Time(); !t.IsZero() && len(line) >= len("2006-01-02") {
		return schema.Time(t)
	}
	date, _ := cutDate(line)
	return date
}

// fixFirst returns the text of the entry with its fix at the top, since an agent may be shown only the start.
// The title follows the fix. A part that only repeats the pattern is left out.
func (e entry) fixFirst(title, pattern string) string {
	var fixes, others []string
	for _, p := range e {
		content := slices.DeleteFunc(p.content(), func(line string) bool { return fenceOf(line) != "" })
		switch {
		case p.role == fixRole && len(fixes) == 0:
			_, first := cutLabel(p.lines[0][bulletLen(p.lines[0]):])
			fixes = append([]string{first}, p.lines[1:]...)
		case p.role == fixRole:
			fixes = append(fixes, p.lines...)
		case len(content) == 1 && strings.Trim(content[0], "`\" ") == pattern:
		default:
			others = append(others, p.lines...)
		}
	}
	paragraphs := []string{strings.Join(fixes, "\n"), title, strings.Join(others, "\n")}
	for i := range paragraphs {
		paragraphs[i] = strings.TrimSpace(paragraphs[i])
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}

// tableRows returns a note for each row of a table that has a column for the problem and one for the fix, with the
// headings of the columns as labels. For any other block it returns nothing.
func tableRows(b block) []block {
	if b.kind != paragraphBlock || len(b.lines) < 3 || !isTableRule(b.lines[1]) {
		return nil
	}
	headings := cellsOf(b.lines[0])
	hasProblem := slices.ContainsFunc(headings, func(h string) bool { return headingRole(h).statesProblem() })
	if !hasProblem || !slices.ContainsFunc(headings, func(h string) bool { return headingRole(h) == fixRole }) {
		return nil
	}
	var rows []block
	for i, line := range b.lines[2:] {
		row := block{kind: paragraphBlock, first: b.first + 2 + i, markers: b.markers}
		for column, cell := range cellsOf(line) {
			if cell != "" && column < len(headings) {
				row.lines = append(row.lines, strings.Trim(headings[column], "*")+": "+cell)
			}
		}
		if len(row.lines) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
}

func cellsOf(row string) []string {
	const escaped = "\x00"
	cells := strings.Split(strings.ReplaceAll(strings.Trim(strings.TrimSpace(row), "|"), `\|`, escaped), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, escaped, "|"))
	}
	return cells
}
