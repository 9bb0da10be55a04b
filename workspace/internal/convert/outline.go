package convert

import (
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
	markerBlock // comments on a line of their own
)

type block struct {
	kind        blockKind
	first, last int      // lines, from 0
	level       int      // of a heading
	lines       []string // without markers
	markers     marker.Set
}

func (b block) text() string { return strings.TrimSpace(strings.Join(b.lines, "\n")) }

// outline splits the lines from start on into blocks.
func outline(lines []string, start int) []block {
	var blocks []block
	for i := start; i < len(lines); i++ {
		line, marks := marker.Cut(lines[i]) // so that marking a note does not make it another one
		b := block{kind: paragraphBlock, first: i, last: i, lines: []string{line}, markers: marks}
		previous := &block{kind: headingBlock}
		if len(blocks) > 0 {
			previous = &blocks[len(blocks)-1]
		}
		switch level, title := atxHeading(line); {
		case line == "" && marks == marker.Set{}:
			continue
		case line == "":
			b.kind = markerBlock
		case fenceOf(line) != "":
			i = min(closingFence(lines, i), len(lines)-1)
			b.kind, b.last, b.lines = codeBlock, i, lines[b.first:i+1:i+1]
		case isRule(line):
			if previous.kind == paragraphBlock && previous.first == i-1 && line[0] != '*' {
				previous.kind, previous.last, previous.level = headingBlock, i, 1+strings.Count(line[:1], "-")
			}
			continue
		case level > 0:
			b.kind, b.level, b.lines = headingBlock, level, []string{title}
		case bulletLen(line) > 0:
			b.kind = itemBlock
		case strings.HasPrefix(line, "<!--") && strings.Index(line, commentClose) == len(line)-len(commentClose):
			continue
		}
		if !previous.continues(b) {
			blocks = append(blocks, b)
			continue
		}
		previous.extend(b)
	}
	return blocks
}

// continues reports whether next, which is one line or a code block, is part of b.
func (b *block) continues(next block) bool {
	adjacent := next.first == b.last+1
	switch {
	case next.kind == headingBlock || next.kind == markerBlock:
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
	b.lines, b.last = append(b.lines, next.lines...), next.last
	b.markers.Add(next.markers)
}

// indent counts a tab as four spaces. It stops far beyond any real depth, since an item's is asked for on each of its lines.
func indent(line string) int {
	line = line[:min(len(line), 100)]
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(lead) + 3*strings.Count(lead, "\t")
}

func atxHeading(line string) (level int, title string) {
	text := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(text, "#")
	if level = len(text) - len(rest); level == 0 || level > 6 || indent(line) > 3 || rest != "" && indent(rest) == 0 {
		return 0, ""
	}
	if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") { // but not the # of C#
		rest = open
	}
	return level, strings.TrimSpace(rest)
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.ContainsAny(line[:1], "-=*_") && strings.Trim(line, line[:1]+" ") == ""
}

// bulletLen is the length of the bullet or number that opens a list item, with the space around it.
func bulletLen(line string) int {
	text := strings.TrimLeft(line, " \t")
	rest := strings.TrimLeft(text, "0123456789")
	signs := []string{"-", "*", "+", "•"}
	if rest != text {
		signs = []string{".", ")"}
	}
	for _, sign := range signs {
		if after, ok := strings.CutPrefix(rest, sign); ok && (indent(after) > 0 || after == "" && rest == text) {
			return len(line) - len(strings.TrimLeft(after, " \t"))
		}
	}
	return 0
}

// frontMatter reads the simple keys of a YAML header, and returns the line after it.
func frontMatter(lines []string) (keys map[string]string, end int) {
	if strings.TrimSpace(lines[0]) != "---" {
		return nil, 0
	}
	keys, last := map[string]string{}, ""
	var listed []string
	for i, line := range lines[1:] {
		key, value, isKey := strings.Cut(line, ":")
		switch {
		case strings.TrimSpace(line) == "---" && last != "":
			keys["tags"] += strings.Join(listed, ",")
			return keys, i + 2
		case bulletLen(line) > 0 && last != "":
			if last == "tags" {
				listed = append(listed, line[bulletLen(line):])
			}
		case isKey && !strings.ContainsAny(key, " \t#"):
			last = strings.ToLower(key)
			keys[last] = strings.Trim(value, " \t\"'")
		case indent(line) == 0 && line != "": // the dashes were a rule
			return nil, 0
		}
	}
	return nil, 0
}
