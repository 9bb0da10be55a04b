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
	title    string // "" unless it names a subject
	date     schema.Value
	kind     string
	markers  marker.Set
	archived bool // an entry of the decay archive
}

// notes reads a Markdown file of notes. Under a heading that names a subject,
// the prose is one learning and so is each item of a loose list. Elsewhere each
// paragraph and item is one, so what is appended to a daily note comes in alone.
func (s *Source) notes(text, name string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8 or UTF-16")
	}
	s.found(Notes)
	// What an editor or a web page leaves unseen must not make a note another one.
	lines := splitLines(strings.ReplaceAll(text, "\u00a0", " "))
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	header, start := frontMatter(lines)
	_, stem := cutDate(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	file := section{kind: kindOf(stem)}
	file.date, _ = cutDate(name)
	file = file.below(0, cmp.Or(header["title"], header["description"], header["name"]))
	if date := schema.String(cmp.Or(header["date"], header["created"])); !date.Time().IsZero() {
		file.date = rfc3339(date)
	}
	var tags schema.Value
	if list := strings.FieldsFunc(header["tags"], func(r rune) bool { return strings.ContainsRune(`[], "'#`, r) }); len(list) > 0 {
		tags = schema.Strings(list)
	}

	before := len(s.Items)
	blocks := placeMarkers(outline(lines, start))
	if strings.EqualFold(stem, "memory") && len(blocks) > 0 && blocks[0].level == 1 {
		blocks[0].lines = nil // the file's title, whatever its words, is no subject
	}
	for _, n := range gather(blocks, file) {
		where := name + ":" + strconv.Itoa(n.first+1)
		if l, ok := n.learning(where, tags); ok {
			s.add(where, l)
		}
	}
	if len(s.Items) == before {
		s.skip(name, reasonEmpty)
	}
	return nil
}

// below returns the section that a heading opens inside s.
func (s section) below(level int, heading string) section {
	date, title := cutDate(heading)
	underHeading := s.title != "" && s.level > 0
	s.level, s.date, s.kind = level, cmp.Or(date, s.date), cmp.Or(kindOf(title), s.kind)
	switch s.archived = strings.HasPrefix(heading, "Archived:"); {
	case s.archived || isGeneric(title):
	case underHeading: // "Retries" says little without the heading above it
		s.title = clip(s.title) + ": " + clip(title)
	default:
		s.title = clip(title)
	}
	return s
}

// clip bounds a title, which is repeated in every note under it.
func clip(title string) string { return strings.ToValidUTF8(title[:min(len(title), 1000)], "") }

// placeMarkers gives each marker that has a line of its own to the block that it
// touches, the one above first, or else to the next block of its section.
func placeMarkers(blocks []block) []block {
	var placed []block
	var waiting marker.Set
	for i, b := range blocks {
		if b.kind != markerBlock {
			b.markers.Add(waiting)
			placed, waiting = append(placed, b), marker.Set{}
			continue
		}
		endsSection := i+1 == len(blocks) || blocks[i+1].kind == headingBlock && blocks[i+1].first > b.last+1
		if n := len(placed) - 1; n >= 0 && (placed[n].last+1 == b.first || endsSection) {
			placed[n].markers.Add(b.markers)
			placed[n].markers.Add(waiting)
			placed[n].last, waiting = b.last, marker.Set{}
		} else {
			waiting.Add(b.markers)
		}
	}
	return placed
}

// A note is the blocks that make one learning.
type note struct {
	block
	section section
	tail    blockKind // of the last block
	listed  bool      // it has taken in a list
}

// gather groups blocks into notes.
func gather(blocks []block, file section) []note {
	sections := []section{file}
	var notes []note
	open := false
	for i, b := range blocks {
		current := sections[len(sections)-1]
		if b.kind == headingBlock && current.title != "" && b.level > current.level && isLabel(b.text()+":") {
			b.kind, b.lines = paragraphBlock, []string{b.text() + ":"} // Problem, Cause and Fix are parts of one note
		}
		switch {
		case b.kind == headingBlock:
			sections = slices.DeleteFunc(sections, func(s section) bool { return s.level >= b.level })
			current = sections[len(sections)-1].below(b.level, b.text())
			current.markers.Add(b.markers)
			sections, open = append(sections, current), false
			// A heading with nothing under it is a note by itself.
			if _, title := cutDate(b.text()); !isGeneric(title) && (i+1 == len(blocks) || blocks[i+1].kind == headingBlock && blocks[i+1].level <= b.level) {
				notes = append(notes, note{block: block{first: b.first}, section: current})
			}
		case open && notes[len(notes)-1].takes(b):
			n := &notes[len(notes)-1]
			n.extend(b)
			n.tail, n.listed = b.kind, n.listed || b.kind == itemBlock
		default:
			notes, open = append(notes, note{block: b, section: current, tail: b.kind}), true
		}
	}
	return notes
}

// takes reports whether b, the next block of n's section, belongs to n.
func (n note) takes(b block) bool {
	line := b.lines[0]
	text := line[bulletLen(line):]
	titled := n.section.title != ""
	switch _, promoted := promotedNote(line); {
	case promoted:
		return false
	case n.section.archived, b.kind == codeBlock:
		return true
	case isLabel(text):
		return !opensNote(text) || titled && n.kind != itemBlock && !opensNote(n.lines[0])
	case b.kind == paragraphBlock:
		return titled && (n.kind != itemBlock || n.listed) || n.tail == paragraphBlock && n.announces()
	case n.tail == itemBlock && n.listed && n.kind != itemBlock:
		return true
	}
	isStep := strings.ContainsAny(line[:bulletLen(line)], ".)")
	return n.kind != itemBlock && n.announces() || titled && isStep
}

// announces reports whether n ends in a colon.
func (n note) announces() bool {
	return strings.HasSuffix(strings.TrimRight(n.lines[len(n.lines)-1], "* "), ":")
}

// body is the text of n, without the bullet of a lone item.
func (n note) body() string {
	if n.kind != itemBlock || n.listed {
		return n.text()
	}
	width := bulletLen(n.lines[0])
	lines := []string{n.lines[0][width:]}
	for _, line := range n.lines[1:] {
		lines = append(lines, line[min(width, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (n note) learning(source string, tags schema.Value) (schema.Learning, bool) {
	pattern, resolution := n.section.title, n.body()
	date, reason, id := n.section.date, "", ""
	if own, _ := cutDate(resolution[:min(len(resolution), len("**2006-01-02"))]); own != "" {
		date = own
	}
	switch original, promoted := promotedNote(n.text()); {
	case promoted:
		id, pattern, resolution = original.ID(), original.Pattern(), original.Resolution()
	case n.section.archived:
		pattern, resolution, source, reason = archivedEntry(resolution, source)
	case pattern == "":
		pattern, resolution = splitNote(resolution)
	}
	n.markers.Add(n.section.markers)
	fields := []schema.Member{
		textField(schema.FieldID, id), field(schema.FieldTimestamp, date), textField(schema.FieldKind, n.section.kind), field(schema.FieldTags, tags),
		textField(schema.FieldSource, source), textField(schema.FieldArchiveReason, reason),
	}
	return learning(pattern, resolution, append(fields, markerFields(n.markers)...)...), pattern+resolution != ""
}

// markerFields are the markers as a learning keeps them. ACTIVE has true for its time,
// which the importer fills in.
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
