// Package words cuts text into the terms that are indexed and searched for.
// Start at [Analyzer.Scan].
//
// It does no I/O. The terms and stems are stored in the index, so a change to them needs a new format number in
// package segments.
package words

import (
	"strings"
)

// maxWord is the longest term in bytes. A longer run of letters is a blob, and only its start is kept.
const maxWord = 64

// Shape says how a token relates to the text around it.
type Shape uint8

const (
	// Word stands between separators.
	Word Shape = iota
	// Part is a piece of an identifier (OOM and Killed of OOMKilled), or a character of a script without spaces.
	Part
	// Whole repeats the tokens before it as one: OOMKilled, 2.9.10, or a pair of such characters.
	Whole
)

// Token is one term and the place it came from.
type Token struct {
	Term       string // folded and stemmed
	Start, End int    // byte offsets in the text
	Shape      Shape
}

// Analyzer remembers the terms of the words it has seen. The zero value is
// ready for use by one goroutine.
type Analyzer struct {
	terms map[string]string
	cuts  []int
}

// Scan calls emit for each token of text. Any text is valid: punctuation only separates.
func (a *Analyzer) Scan(text string, emit func(Token)) {
	for i := 0; i < len(text); {
		c, size := classAt(text, i)
		switch c {
		case unspaced:
			i = scanUnspaced(text, i, emit)
		case separator, accent:
			i += max(size, colourCode(text[i:]))
		default:
			i = a.scanDotted(text, i, emit)
		}
	}
}

// scanDotted reads one word or, if it ends in a version or an address such as v2.9.10, all of that.
func (a *Analyzer) scanDotted(text string, start int, emit func(Token)) int {
	end := a.scanWord(text, start, emit)
	number := end
	for number > start && isDigit(text[number-1]) {
		number--
	}
	if number == end {
		return end
	}
	last := end + dottedNumbers(text[end:])
	if last == end {
		return end
	}
	at := end + 1
	for field := range strings.SplitSeq(text[at:last], ".") {
		emit(Token{a.term(field), at, at + len(field), Part})
		at += len(field) + 1
	}
	emit(Token{text[number:min(last, number+maxWord)], number, last, Whole})
	return last
}

// dottedNumbers is the length of the run such as ".9.10" at the start of rest.
func dottedNumbers(rest string) int {
	n := 0
	for n+1 < len(rest) && rest[n] == '.' && isDigit(rest[n+1]) {
		n++
		for n < len(rest) && isDigit(rest[n]) {
			n++
		}
	}
	return n
}

// scanWord reads one run of letters and digits, and cuts it where the case or the kind of character changes.
func (a *Analyzer) scanWord(text string, start int, emit func(Token)) int {
	end := a.cut(text, start)
	word := text[start:end]
	if len(a.cuts) == 0 || isNoise(word, len(a.cuts)+1) {
		emit(Token{a.term(word), start, end, Word})
		return end + possessive(text[end:])
	}
	from := start
	for _, to := range append(a.cuts, end) {
		emit(Token{a.term(text[from:to]), from, to, Part})
		from = to
	}
	emit(Token{a.term(word), start, end, Whole})
	return end + possessive(text[end:])
}

// cut finds the end of the word at start, and leaves the starts of its later parts in a.cuts.
func (a *Analyzer) cut(text string, start int) int {
	a.cuts = a.cuts[:0]
	partStart := start
	previous, previousAt := separator, start // the last character that was no accent
	i := start
	for i < len(text) {
		c, size := classAt(text, i)
		if c == separator || c == unspaced {
			break
		}
		if c != accent {
			digitsBeginOrEnd := (c == digit) != (previous == digit)
			afterAcronym := c == lower && previous == upper && previousAt > partStart
			switch {
			case i == start:
			case digitsBeginOrEnd, c == upper && previous == lower: // utf|8, null|Pointer
				partStart = i
				a.cuts = append(a.cuts, partStart)
			case afterAcronym && !isPlural(text, i): // OOM|Killed
				partStart = previousAt
				a.cuts = append(a.cuts, partStart)
			}
			previous, previousAt = c, i
		}
		i += size
	}
	return i
}

// isPlural reports whether the lower-case letter at i is the s of URLs or APIs.
func isPlural(text string, i int) bool {
	if text[i] != 's' {
		return false
	}
	if i+1 == len(text) {
		return true
	}
	next, _ := classAt(text, i+1)
	return next != lower
}

// isNoise reports whether a word is a hash or a random id, whose parts mean nothing.
func isNoise(word string, parts int) bool {
	manyTinyParts := parts > 3 && len(word) < 3*parts
	hexadecimal := len(word) > 6 && strings.Trim(word, "0123456789abcdefx") == ""
	return manyTinyParts || parts > 2 && hexadecimal
}

// possessive is the length of the 's at the start of rest, if there is one.
func possessive(rest string) int {
	for _, ending := range [...]string{"'s ", "’s "} {
		if strings.HasPrefix(rest, ending) {
			return len(ending)
		}
	}
	return 0
}

// scanUnspaced emits each character, and each pair of neighbours, of a script that has no spaces.
func scanUnspaced(text string, start int, emit func(Token)) int {
	previous := -1 // where the last character starts
	i := start
	for i < len(text) {
		c, size := classAt(text, i)
		if c != unspaced {
			break
		}
		end := i + size
		for end < len(text) && end-i < maxWord/2 {
			next, size := classAt(text, end)
			if next != accent {
				break
			}
			end += size
		}
		emit(Token{Fold(text[i:end]), i, end, Part})
		if previous >= 0 {
			emit(Token{Fold(text[previous:end]), previous, end, Whole})
		}
		previous, i = i, end
	}
	return i
}

// colourCode is the length of the terminal escape sequence at the start of s, or 0.
func colourCode(s string) int {
	if !strings.HasPrefix(s, "\x1b[") {
		return 0
	}
	return min(len(s), len(s)-len(strings.TrimLeft(s[2:], "0123456789;?"))+1)
}
