package line

import "strings"

// maxHeaderFields bounds the search for a time and a level.
const maxHeaderFields = 12

// anchorSearch is what findAnchors has seen of a line.
type anchorSearch struct {
	header
	words    int  // since the time, or the start
	capitals int  // words in capitals, which may be the names of parts
	month    int  // the index of the field that names one
	numbered bool // the line starts with a number
}

// findAnchors finds the time and the level, and ends the header after the later of them.
func findAnchors(s string) header {
	a := anchorSearch{month: -maxHeaderFields}
	var f field
	for n := range maxHeaderFields {
		f = nextField(s, f.end)
		if f.end == 0 || !a.take(s, &f, n) {
			break
		}
	}
	return a.header
}

// take reads the nth field, and reports whether the header may go on after it.
func (a *anchorSearch) take(s string, f *field, n int) bool {
	if a.level == None && (a.timed || a.words+a.capitals == 0) {
		if level, end := a.levelIn(s, f); level != None {
			if !a.timed && n > 0 && f.has&hasColon != 0 { // "file.c:1: ERROR:" is all message
				return false
			}
			a.level, a.end = level, end
			return !a.timed && end == f.end
		}
	}
	switch {
	case !a.clock && f.isClock() && a.admitsClock(f, n):
		a.takeTime(f)
		a.clock = true
		a.bsd = a.month == n-2
		if a.level == None && (f.bracketed || f.has&hasUpper != 0) {
			a.level, a.end = f.levelInClock()
		}
		return a.level == None
	case a.admitsEpoch() && f.end < len(s) && f.isEpoch():
		a.takeTime(f)
	case f.isNoWord():
		isNumeric := f.has&(hasDigit|hasLower) == hasDigit
		a.numbered = a.numbered || n == 0 && isNumeric
	case isCalendar(strings.TrimSuffix(f.text, ",")):
		a.month = n
	case f.has&(hasLower|hasColon) == 0 && a.admitsCapitals(n):
		a.capitals++
	default:
		a.words++
		return f.has&hasColon == 0 && a.words <= a.mostWords()
	}
	return true
}

func (a *anchorSearch) takeTime(f *field) {
	a.end, a.timed = f.end, true
	a.words, a.capitals = 0, 0
}

func (a *anchorSearch) admitsClock(f *field, n int) bool {
	followsDate := a.month == n-2 && a.timed
	followsAddress := a.numbered && f.bracketed // as in an access log
	return a.words == 0 || followsDate || followsAddress
}

func (a *anchorSearch) admitsEpoch() bool { return !a.timed && (a.words == 0 || a.numbered) }

func (a *anchorSearch) admitsCapitals(n int) bool { return a.capitals < 4 && (a.timed || n == 0) }

// mostWords is how many ordinary words may stand before the next anchor.
func (a *anchorSearch) mostWords() int {
	switch {
	case a.timed:
		return 1
	case a.numbered:
		return 3
	}
	return 0
}

// levelIn reads the field as a level, and returns where that ends. A word that
// could also start the message must be in capitals or stand apart.
func (a *anchorSearch) levelIn(s string, f *field) (Level, int) {
	if f.bracketed {
		return f.levelInBrackets(s)
	}
	if f.has&(hasUpper|hasLower) == 0 {
		return None, 0
	}
	n := 0
	for n < len(f.text) && isUpper(f.text[n]) {
		n++
	}
	start := f.end - len(f.text)
	capitals, rest := f.text[:n], f.text[n:]
	followsTime := a.timed && a.words+a.capitals == 0
	mayBeLetter := n == 1 && a.clock && !a.bsd
	switch {
	case !a.timed && strings.HasPrefix(s[start:], "ERROR SUMMARY"): // of errors, of which there may be none
	case mayBeLetter && followsTime && endsLetterLevel(rest):
		return levelLettered(f.text[0]), start + min(2, len(f.text))
	case n > 1 && (rest == "" || rest == ":"):
		return levelNamed(capitals), f.end
	case n > 1 && rest[0] == '[':
		return levelNamed(capitals), start + n + groupLen(s[start+n:])
	case n > 1 && rest[0] == ':': // "ERROR:logger:message"
		return levelNamed(capitals), start + n + strings.IndexByte(rest[1:], ':') + 2
	case a.timed && f.has == hasLower|hasUpper|hasDot|hasColon && strings.HasSuffix(f.text, ":"): // "channel.ERROR:"
		if name := f.text[strings.LastIndexByte(f.text, '.')+1 : len(f.text)-1]; name == strings.ToUpper(name) {
			return levelNamed(name), f.end
		}
	case followsTime && f.standsApart(s):
		return levelNamed(strings.TrimSuffix(f.text, ":")), f.end
	}
	return None, 0
}

func endsLetterLevel(rest string) bool { return rest == "" || rest[0] == '/' }

// levelInBrackets reads "[error]", "[core:error]" and "[main/WARN]".
func (f *field) levelInBrackets(s string) (Level, int) {
	name := strings.TrimSpace(f.text[strings.LastIndexAny(f.text, ":/")+1:])
	level := levelNamed(name)
	if level == None {
		return None, 0
	}
	if isPath := strings.Contains(f.text, "/") && name != strings.ToUpper(name); isPath {
		return None, 0
	}
	if strings.HasPrefix(s[f.end:], ":") {
		return level, f.end + 1
	}
	return level, f.end
}

// standsApart reports whether a field in lower case is a column of its own, and not the first word of a sentence.
func (f *field) standsApart(s string) bool {
	return f.text == "info" || f.text == "info:" || StartsWithAny(s[f.end:], "  ", "\t", "|", " |", " [", " - ")
}
