package convert

import (
	"slices"
	"strings"
)

// gather groups the blocks that stand right under a heading into notes. Under a heading that names a subject, the prose
// is one note and so is each item of a loose list. Elsewhere each paragraph and item is one, so what is appended to a
// daily note comes in alone.
func (s section) gather(blocks []block, hasSubsections bool) []note {
	var notes []note
	open := false // the last note may take more blocks
	for _, b := range blocks {
		if rows := tableRows(b); rows != nil {
			for _, row := range rows {
				notes = append(notes, note{block: row, section: s.below(s.level, "Errors"), isEntry: true})
			}
			open = false
			continue
		}
		if open && notes[len(notes)-1].takes(b) {
			notes[len(notes)-1].take(b)
			continue
		}
		notes = append(notes, note{block: b, section: s, tail: b.kind, lastRole: lineRole(b.lines[0])})
		open = b.kind != ruleBlock
	}
	if s.problems {
		markIntroduction(notes, hasSubsections)
	}
	return notes
}

// markIntroduction marks the paragraphs that open a collection of problems and state none.
func markIntroduction(notes []note, hasSubsections bool) {
	for i := range notes {
		n := &notes[i]
		hasCode := slices.ContainsFunc(n.lines, func(line string) bool { return strings.Contains(line, "`") })
		isAdvice := hasCode || isCondition(n.lines[0]) || n.lastRole.isEssential()
		if n.kind != paragraphBlock || isAdvice {
			return
		}
		isFollowed := hasSubsections || notes[len(notes)-1].kind == itemBlock || notes[len(notes)-1].isEntry
		n.isIntroduction = isFollowed && !n.isEntry
	}
}

func (n *note) take(b block) {
	n.extend(b)
	n.tail = b.kind
	n.listed = n.listed || b.kind == itemBlock
	if r := lineRole(b.lines[0]); r.isEssential() && b.kind != codeBlock {
		n.lastRole = r
	}
}

// takes reports whether b, the next block of n's section, belongs to n.
func (n note) takes(b block) bool {
	if _, promoted := promotedNote(b.lines[0]); promoted || b.kind == ruleBlock {
		return false
	}
	switch r := lineRole(b.lines[0]); {
	case n.section.archived, b.kind == codeBlock:
		return true
	case r.isEssential() || r != noRole && n.lastRole != noRole:
		return n.takesPart(r)
	case b.kind == paragraphBlock:
		return n.takesParagraph(b)
	}
	return n.takesItem(b)
}

// takesPart reports whether a labelled block goes on with n, rather than opening the next account.
func (n note) takesPart(r role) bool {
	switch {
	case r == dateRole:
		return lineRole(n.lines[0]) != dateRole
	case !r.statesProblem():
		return true
	case n.lastRole != noRole:
		return n.lastRole != fixRole && n.lastRole != r
	}
	return n.hasSubject() && n.kind != itemBlock
}

func (n note) takesParagraph(b block) bool {
	if n.tail == paragraphBlock && n.announces() {
		return true
	}
	if n.section.problems { // the words around a code block or after a label are about the same problem
		_, quotes := quotedError(b.lines[0])
		isNext := quotes || isCondition(b.lines[0])
		return !isNext && (n.tail == codeBlock || n.lastRole != noRole)
	}
	return n.hasSubject() && (n.kind != itemBlock || n.listed)
}

func (n note) takesItem(b block) bool {
	isNumbered := strings.ContainsAny(b.lines[0][:bulletLen(b.lines[0])], ".)")
	isStep := isNumbered && n.hasSubject()
	if n.kind == itemBlock {
		return isStep
	}
	statesProblem := n.lastRole != noRole || opensWithProblem(n.block)
	if n.section.problems && !statesProblem {
		return false // each item is a problem of its own
	}
	return n.tail == itemBlock || n.announces() || isStep
}

// hasSubject reports whether a heading says what the note is about. Among problems, a heading over several is only their topic.
func (n note) hasSubject() bool { return n.section.title != "" && !n.section.problems }

// announces reports whether n ends in a colon.
func (n note) announces() bool {
	return strings.HasSuffix(strings.TrimRight(n.lines[len(n.lines)-1], "* "), ":")
}
