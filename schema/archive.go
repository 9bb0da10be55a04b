package schema

import (
	"cmp"
	"iter"
	"strings"
	"time"
)

// NewArchive returns the text of an archive with one learning a line. Fields is an object of further top-level fields,
// or empty.
func NewArchive(now time.Time, fields Value, learnings []Learning) string {
	header := Object(Member{"version", `"1.0"`}, Member{"last_updated", Time(now)})
	for _, m := range fields.Members() {
		header = header.With(m.Name, m.Value)
	}
	var text strings.Builder
	text.WriteString(strings.TrimSuffix(style{spaced: true}.format(header, ""), "}") + `, "learnings": [`)
	for i, l := range learnings {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + string(l.Value()))
	}
	text.WriteString("\n]}\n")
	return text.String()
}

// Archive is the whole of archived_memory.json.
type Archive struct {
	// Text is the file as strict JSON. All offsets count from its start.
	Text   string
	Layout ArchiveLayout
}

// ArchiveLayout is what a writer needs to change an archive without reading all of it.
type ArchiveLayout struct {
	Start   int64  // the offset after the list's opening bracket
	Lead    string // the line break and indentation before each entry
	Indent  string // one level inside an entry; "" for one learning a line
	Updated Span   // the text of last_updated, if it comes before the list
}

// A Span is a range of bytes.
type Span struct{ Offset, Length int64 }

// End returns the offset after the span.
func (s Span) End() int64 { return s.Offset + s.Length }

// ParseArchive reads an archive in any form that [Decode] accepts: an object with a list of learnings, or the bare
// list. The error is a [*SyntaxError].
func ParseArchive(text string) (Archive, error) {
	text, err := Decode(text)
	if err != nil {
		return Archive{}, err
	}
	a := Archive{Text: text}
	start := skipSpace(text, 0)
	if text[start] == '{' {
		list, found := findList(text[start:], "learnings", "archived_learnings", "recent_learnings")
		hasNoList := !found && !strings.Contains(text, "[")
		if hasNoList || list.value == string(Null) {
			whole := compact(text).With(cmp.Or(list.name(), "learnings"), "[]")
			return ParseArchive(style{"  ", true}.format(whole, "\n") + "\n")
		}
		a.Layout.Updated = updatedSpan(text, start, list.offset)
		start += list.offset
	}
	if text[start] != '[' {
		return Archive{}, errorAt(text, start, `expected a list of learnings, or an object with one under "learnings"`)
	}
	a.Layout.Start = int64(start) + 1
	a.Layout.Lead = "\n"
	if strings.HasSuffix(text, "\r\n") || strings.Contains(text[:start], "\r\n") {
		a.Layout.Lead = "\r\n"
	}
	for first := range items(text[start:]) {
		a.Layout.Lead = cmp.Or(lineOf(first.lead), a.Layout.Lead)
		if first.value[0] == '{' && strings.Contains(first.value, "\n") {
			a.Layout.Indent = strings.TrimPrefix(styleOf(first.value).unit, indentOf(first.lead))
		}
		break
	}
	return a, nil
}

func updatedSpan(text string, start, before int) Span {
	for it := range items(text[start:]) {
		if it.offset >= before {
			break
		}
		if sameName(it.name(), "last_updated") && it.value[0] == '"' {
			return Span{int64(start + it.offset + 1), int64(len(it.value) - 2)}
		}
	}
	return Span{}
}

// All walks the learnings in order, with where each stands in Text.
func (a Archive) All() iter.Seq2[Span, Learning] {
	return func(yield func(Span, Learning) bool) {
		open := a.Layout.Start - 1
		for it := range items(a.Text[open:]) {
			if !yield(Span{open + int64(it.offset), int64(len(it.value))}, ArchiveEntry(it.value)) {
				return
			}
		}
	}
}

// ArchiveEntry reads the text of one span of [Archive.All]. It trusts that text to be valid.
func ArchiveEntry(text string) Learning { return LearningOf(compact(text)) }

// Format lays out a learning as the archive's other entries are.
func (a ArchiveLayout) Format(l Learning) string {
	if a.Indent == "" {
		return string(l.Value())
	}
	return style{a.Indent, true}.format(l.Value(), a.Lead)
}

// Stamp spells now in exactly the bytes that last_updated has, so that nothing after it moves. It gives "" if no
// spelling fits.
func (a ArchiveLayout) Stamp(now time.Time) string {
	full := now.UTC().Format("2006-01-02T15:04:05.000000000")
	switch n := int(a.Updated.Length); {
	case n == len(time.DateOnly), n == len(time.DateTime):
		return full[:n]
	case n == len(time.DateTime)+1:
		return full[:n-1] + "Z"
	case n == len(time.RFC3339):
		return full[:len(time.DateTime)] + "+00:00"
	case n > len(time.DateTime)+2 && n <= len(full)+1:
		return full[:n-1] + "Z"
	case n > len(full)+1 && n <= len(full)+len("+00:00"):
		return full[:n-len("+00:00")] + "+00:00"
	}
	return ""
}
