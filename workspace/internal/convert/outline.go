package convert

import (
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/marker"
)

// An outline needs only where blocks begin and end, and their text as written.
// A full Markdown parser would add its start-up time to every command.

type blockKind int

const (
	headingBlock blockKind = iota
	paragraphBlock
	itemBlock // a top-level list item, with whatever is nested in it
	codeBlock
	markerBlock // markers on a line of their own
	ruleBlock   // the rule that `memkeep setup` writes into an agent's instructions
)

const (
	commentOpen = "<!--"
	ruleBegin   = "<!-- memkeep:begin"
	ruleEnd     = "<!-- memkeep:end -->"

	// The levels of what serves as a heading without being one.
	summaryLevel = 7 // the summary of a details element
	boldLevel    = 8 // a line in bold
)

type block struct {
	kind        blockKind
	first, last int      // lines, from 0
	level       int      // of a heading
	lines       []string // without markers
	markers     marker.Set
}

func (b block) text() string { return strings.TrimSpace(strings.Join(b.lines, "\n")) }

// lead is the first line of b, without its bullet.
func (b block) lead() string { return b.lines[0][bulletLen(b.lines[0]):] }

// outline splits the lines from start on into blocks.
func outline(lines []string, start int) []block {
	var blocks []block
	lastComment := lastLineWith(lines, commentClose)
	lastRule := lastLineWith(lines, ruleEnd)
	for i := start; i < len(lines); i++ {
		previous := &block{kind: headingBlock}
		if len(blocks) > 0 {
			previous = &blocks[len(blocks)-1]
		}
		b := blockAt(lines, i)
		line := strings.TrimSpace(b.lines[0])
		switch {
		case b.kind != paragraphBlock:
		case strings.HasPrefix(line, ruleBegin) && i < lastRule:
			b.kind = ruleBlock
			b.last = nextLineWith(lines, i, ruleEnd)
		case line == "", isHidden(b.lines[0]):
			continue
		case strings.HasPrefix(line, commentOpen) && !strings.Contains(line, commentClose) && i < lastComment:
			i = nextLineWith(lines, i, commentClose)
			continue
		}
		if isThematicBreak(b.lines[0]) {
			previous.underline(line, i)
			continue
		}
		i = b.last
		if previous.continues(b) {
			previous.extend(b)
		} else {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// blockAt returns the line at i as a block, or the code block that it opens.
func blockAt(lines []string, i int) block {
	line, markers := marker.Cut(lines[i]) // so that marking a note does not make it another one
	b := block{kind: paragraphBlock, first: i, last: i, lines: []string{line}, markers: markers}
	level, title := headingOf(line)
	switch {
	case line == "" && markers != marker.Set{}:
		b.kind = markerBlock
	case fenceOf(line) != "":
		b.kind = codeBlock
		b.last = min(closingFence(lines, i), len(lines)-1)
		b.lines = slices.Clip(lines[i : b.last+1])
	case level > 0:
		b.kind = headingBlock
		b.level = level
		b.lines = []string{title}
	case bulletLen(line) > 0:
		b.kind = itemBlock
	}
	return b
}

func lastLineWith(lines []string, part string) int {
	for i, line := range slices.Backward(lines) {
		if strings.Contains(line, part) {
			return i
		}
	}
	return -1
}

func nextLineWith(lines []string, from int, part string) int {
	return from + slices.IndexFunc(lines[from:], func(line string) bool { return strings.Contains(line, part) })
}

// isHidden reports whether a line shows nothing: it is one comment, or a tag of a details element.
func isHidden(line string) bool {
	isComment := strings.HasPrefix(line, commentOpen) && strings.Index(line, commentClose) == len(line)-len(commentClose)
	return isComment || line == "<details>" || line == "</details>"
}

// underline makes b a heading, if it is a paragraph and the line at i is the dashes or equals signs right under it.
func (b *block) underline(line string, i int) {
	if b.kind != paragraphBlock || b.first != i-1 || line[0] == '*' {
		return
	}
	b.kind = headingBlock
	b.last = i
	b.level = 1 + strings.Count(line[:1], "-")
}

// continues reports whether next, which is one line or a code block, is part of b.
func (b *block) continues(next block) bool {
	adjacent := next.first == b.last+1
	switch {
	case next.kind == headingBlock || next.kind == markerBlock || next.kind == ruleBlock:
		return false
	case b.kind == itemBlock:
		return indent(next.lines[0]) >= indent(b.lines[0])+2 || adjacent && next.kind == paragraphBlock
	}
	return b.kind == paragraphBlock && next.kind == paragraphBlock && adjacent
}

func (b *block) extend(next block) {
	if next.first > b.last+1 {
		b.lines = append(b.lines, "")
	}
	b.lines = append(b.lines, next.lines...)
	b.last = next.last
	b.markers.Add(next.markers)
}

// placeMarkers gives each marker that has a line of its own to the block that it
// touches, the one above first, or else to the next block of its section.
func placeMarkers(blocks []block) []block {
	var placed []block
	var waiting marker.Set
	for i, b := range blocks {
		if b.kind != markerBlock {
			b.markers.Add(waiting)
			placed = append(placed, b)
			waiting = marker.Set{}
			continue
		}
		waiting.Add(b.markers)
		endsSection := i+1 == len(blocks) || blocks[i+1].kind == headingBlock && blocks[i+1].first > b.last+1
		if n := len(placed) - 1; n >= 0 && (placed[n].last+1 == b.first || endsSection) {
			placed[n].markers.Add(waiting)
			placed[n].last = b.last
			waiting = marker.Set{}
		}
	}
	return placed
}
