package marker

import "strings"

// A codeFinder passes over the code spans and fenced blocks of a text, from left to right.
type codeFinder struct {
	text string
	// unclosedUntil says, for each length of a run of backticks, up to which offset no such run is left. It keeps a text
	// that is full of stray backticks from being searched once for each.
	unclosedUntil map[int]int
}

// skip returns the offset after the code that begins at an offset, or else after that one character or run.
func (f codeFinder) skip(at int) int {
	char := f.text[at]
	if char != '`' && char != '~' {
		return at + 1
	}
	after := f.endOfRun(at)
	switch {
	case f.opensFence(at, after):
		return f.endOfFence(f.text[at:after], after)
	case char == '`':
		return f.endOfSpan(after-at, after)
	}
	return after
}

func (f codeFinder) endOfRun(at int) int {
	return len(f.text) - len(strings.TrimLeft(f.text[at:], f.text[at:at+1]))
}

// opensFence reports whether a run is three or more at the start of a line, and is not closed on that line.
func (f codeFinder) opensFence(from, to int) bool {
	before := strings.TrimRight(f.text[:from], " \t")
	startsLine := before == "" || strings.HasSuffix(before, "\n")
	if to-from < 3 || !startsLine {
		return false
	}
	info, _, _ := strings.Cut(f.text[to:], "\n")
	return !strings.Contains(info, f.text[from:from+1])
}

// endOfFence returns the offset after the line that closes a fenced block. One that is never closed ends with the text.
func (f codeFinder) endOfFence(fence string, at int) int {
	for line := range strings.Lines(f.text[at:]) {
		at += len(line)
		if strings.HasPrefix(strings.TrimSpace(line), fence) {
			break
		}
	}
	return at
}

// endOfSpan returns the offset after the next run of as many backticks on the line. With none, the opening run is
// plain text, and the result is start.
func (f codeFinder) endOfSpan(length, start int) int {
	if start < f.unclosedUntil[length] {
		return start
	}
	at := start
	for at < len(f.text) && f.text[at] != '\n' {
		if f.text[at] != '`' {
			at++
			continue
		}
		end := f.endOfRun(at)
		if end-at == length {
			return end
		}
		at = end
	}
	f.unclosedUntil[length] = at
	return start
}
