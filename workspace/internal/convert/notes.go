package convert

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/memkeep/memkeep/internal/marker"
	"github.com/memkeep/memkeep/schema"
)

// A section is what a heading, or the file itself, says about the notes under it.
type section struct {
	level    int
	heading  string // as written, without its date
	title    string // the subject, with those of the headings above; "" if none names one
	date     schema.Value
	kind     string
	tags     schema.Value
	markers  marker.Set
	archived bool // an entry of the decay archive
	problems bool // it is, or is inside, a collection of problems such as "Troubleshooting"
}

// notes reads a Markdown file of notes.
func (s *Source) notes(text, name string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8 or UTF-16")
	}
	if max(strings.Count(text, "\n"), strings.Count(text, "\r")) > maxNoteLines {
		return errTooManyLines
	}
	s.found(Notes)
	// What an editor or a web page leaves unseen must not make a note another one.
	lines := strings.Split(withNewlines(strings.ReplaceAll(text, "\u00a0", " ")), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	header, start := frontMatter(lines)
	_, stem := cutDate(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	blocks := placeMarkers(outline(lines, start))
	if strings.EqualFold(stem, "memory") && len(blocks) > 0 && blocks[0].level == 1 {
		blocks[0].lines = []string{""} // the file's title, whatever its words, is no subject
	}

	before := len(s.Items) + len(s.Skipped)
	for _, n := range fileSection(name, stem, header).notes(blocks) {
		where := name + ":" + strconv.Itoa(n.first+1)
		if reason := n.whyNoLearning(); reason != "" {
			s.skip(where, reason)
		} else if l := n.learning(where); l.Pattern()+l.Resolution() != "" {
			s.addTracked(where, l)
		}
	}
	if len(s.Items)+len(s.Skipped) == before {
		s.skip(name, reasonEmpty)
	}
	return nil
}

// fileSection is what a file's name and front matter say.
func fileSection(name, stem string, header map[string]string) section {
	file := section{kind: kindOf(stem), problems: isCollection(stem), tags: tagsOf(header["tags"])}
	file.date, _ = cutDate(name)
	file = file.below(0, cmp.Or(header["title"], header["description"], header["name"]))
	if date := schema.String(cmp.Or(header["date"], header["created"])); !date.Time().IsZero() {
		file.date = rfc3339(date)
	}
	return file
}

// below returns the section that a heading opens inside s.
func (s section) below(level int, heading string) section {
	const longestTitle = 1000 // it is repeated in every note under it
	date, title := cutDate(heading)
	underHeading := s.title != "" && s.level > 0 && !s.problems
	s.level = level
	s.heading = cutAt(title, longestTitle)
	s.date = cmp.Or(date, dateOfID(title), s.date)
	s.kind = cmp.Or(kindOf(title), s.kind)
	s.archived = strings.HasPrefix(heading, "Archived:")
	switch {
	case isCollection(title):
		s.problems = true
		s.title = ""
	case s.archived || isGeneric(title) || headingRole(title).statesProblem():
	case underHeading: // "Retries" says little without the heading above it
		s.title = cutAt(s.title, longestTitle) + ": " + s.heading
	default:
		s.title = s.heading
	}
	return s
}

// notes returns the notes in the blocks under the section's heading.
func (s section) notes(blocks []block) []note {
	if s.isEntry(blocks) {
		return s.entryNotes(blocks)
	}
	if s.problems && s.level < boldLevel {
		blocks = withBoldHeadings(blocks)
	}
	own := ownBlocks(blocks)
	notes := s.gather(own, len(own) < len(blocks))
	for rest := blocks[len(own):]; len(rest) > 0; {
		heading, under := rest[0], extent(rest)
		rest = rest[1+len(under):]
		child := s.below(heading.level, heading.text())
		child.markers.Add(heading.markers)
		switch {
		case len(under) > 0 && headingRole(heading.text()).statesProblem():
			child.title = "" // "Problem" is no subject, and the heading above it stands over several
			notes = append(notes, child.entryNotes(append([]block{heading}, under...))...)
		case len(under) > 0:
			notes = append(notes, child.notes(under)...)
		case child.title != "" && !isGeneric(child.heading): // a heading with nothing under it is a note by itself
			notes = append(notes, note{block: block{first: heading.first, lines: []string{""}}, section: child})
		}
	}
	return notes
}

func isHeading(b block) bool { return b.kind == headingBlock }

// ownBlocks returns the blocks before the first heading.
func ownBlocks(blocks []block) []block {
	if i := slices.IndexFunc(blocks, isHeading); i >= 0 {
		return blocks[:i]
	}
	return blocks
}

// extent returns the blocks under the heading blocks[0]. A heading such as "Solution" belongs to the one before it,
// even at the same level.
func extent(blocks []block) []block {
	for i, b := range blocks[1:] {
		if !isHeading(b) || b.level > blocks[0].level {
			continue
		}
		r := headingRole(b.text())
		continues := r == fixRole || r == causeRole
		if b.level < blocks[0].level || !continues {
			return blocks[1 : 1+i]
		}
	}
	return blocks[1:]
}

// withBoldHeadings makes a heading of each line in bold that opens a paragraph and is no label.
func withBoldHeadings(blocks []block) []block {
	own := ownBlocks(blocks)
	var out []block
	for _, b := range own {
		title, isBold := boldText(b.lines[0])
		if b.kind != paragraphBlock || !isBold || headingRole(title) != noRole {
			out = append(out, b)
			continue
		}
		out = append(out, block{kind: headingBlock, first: b.first, last: b.first, level: boldLevel, lines: []string{title}, markers: b.markers})
		if len(b.lines) > 1 {
			b.first++
			b.lines = b.lines[1:]
			out = append(out, b)
		}
	}
	return append(out, blocks[len(own):]...)
}

// namesProblem reports whether the heading states a problem, and not a topic such as "Docker".
func (s section) namesProblem() bool {
	if !s.problems || s.title != s.heading || s.level < 2 {
		return false
	}
	all := words(s.heading)
	if _, quotes := quotedError(s.heading); quotes || len(all) == 0 {
		return quotes
	}
	return !isProblemsWord(all[len(all)-1]) && (len(all) >= 4 || saysFailure(s.heading))
}

// isEntry reports whether all the blocks under the section's heading are the account of one problem.
func (s section) isEntry(blocks []block) bool {
	own := ownBlocks(blocks)
	switch {
	case s.archived:
		return false
	case dateOfID(s.heading) != "":
		return true
	case len(own) < len(blocks) && hasPartHeadings(blocks[len(own):]):
		return true
	case s.title == "" || s.title != s.heading && isGeneric(s.heading):
		return false
	case slices.ContainsFunc(own, func(b block) bool { return tableRows(b) != nil }):
		return false
	}
	loose := looseItems(own)
	if len(loose) < 2 && entryOf(linesOf(own)).isOneAccount() {
		return len(own) == len(blocks) || s.level > 1 && !entryOf(linesOf(blocks[len(own):])).isOneAccount()
	}
	isList := len(loose) >= 2 && !slices.ContainsFunc(loose, func(b block) bool { return !opensWithProblem(b) })
	return s.namesProblem() && len(own) == len(blocks) && !isList
}

// opensWithProblem reports whether an item states a problem, and is not one step of a fix.
func opensWithProblem(item block) bool {
	_, quotes := quotedError(item.lead())
	return quotes || isCondition(item.lead())
}

// hasPartHeadings reports whether most headings at the top of blocks name the parts of one account.
func hasPartHeadings(blocks []block) bool {
	var parts entry
	level := blocks[0].level
	for _, b := range blocks {
		if isHeading(b) && b.level <= level {
			level = b.level
			parts = append(parts, part{role: headingRole(b.text())})
		}
	}
	isEssential := slices.ContainsFunc(parts, func(p part) bool { return p.role.isEssential() })
	isSummarised := parts.count(summaryRole) == 1 && parts.count(noRole) == 0 && len(parts) >= 2
	isRepeated := parts.count(problemRole) > 1 || parts.count(errorRole) > 1
	isOneAccount := (isEssential || isSummarised) && !isRepeated
	return isOneAccount && parts.count(noRole)*2 <= len(parts)
}

// looseItems returns the list items before the first label.
func looseItems(blocks []block) []block {
	var items []block
	for _, b := range blocks {
		if lineRole(b.lines[0]) != noRole {
			break
		}
		if b.kind == itemBlock {
			items = append(items, b)
		}
	}
	return items
}

// linesOf returns the lines of blocks, with each heading as a label.
func linesOf(blocks []block) []string { return joined(blocks).lines }

func joined(blocks []block) block {
	var all block
	for i, b := range blocks {
		if isHeading(b) && !strings.Contains(b.text(), ":") {
			b.lines = []string{b.text() + ":"}
		}
		if i == 0 {
			all = block{kind: paragraphBlock, first: b.first, last: b.first}
		}
		all.extend(b)
	}
	return all
}

// entryNotes returns the blocks as one note. What memkeep itself appended to the file is no part of it.
func (s section) entryNotes(blocks []block) []note {
	var own []block
	var appended []note
	for _, b := range blocks {
		if _, promoted := promotedNote(b.lines[0]); promoted || b.kind == ruleBlock {
			appended = append(appended, note{block: b, section: s})
		} else {
			own = append(own, b)
		}
	}
	if len(own) == 0 {
		return appended
	}
	return append([]note{{block: joined(own), section: s, isEntry: true}}, appended...)
}
