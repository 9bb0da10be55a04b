package redact

import "strings"

// escapeLen is the length of the separator that opens s. An escape such as \n,
// %3D or a colour code ends in a letter, which must not join the next word.
func escapeLen(s string) int {
	switch {
	case s[0] == '\\' && isOneOf(byteAt(s, 1), "nrt"):
		return 2
	case s[0] == '%' && is(byteAt(s, 1), digit) && is(byteAt(s, 2), digit|upper):
		return 3
	case s[0] == 0x1b && byteAt(s, 1) == '[':
		if rest := strings.TrimLeft(s[2:], "0123456789;"); strings.HasPrefix(rest, "m") {
			return len(s) - len(rest) + 1
		}
	}
	return 1
}

// A class is a set of kinds of byte.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	joiner // - and _
	dot
	base64Sign // + / and =

	letter = lower | upper
	alnum  = letter | digit
	word   = alnum | joiner
)

var classes = [256]class{
	'a': lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	'n': lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	'A': upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	'N': upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'-': joiner, '_': joiner, '.': dot, '+': base64Sign, '/': base64Sign, '=': base64Sign,
}

func is(b byte, c class) bool { return classes[b]&c != 0 }

// skip returns the index of the first byte at or after i that is not in c.
func skip(s string, i int, c class) int {
	for i < len(s) && is(s[i], c) {
		i++
	}
	return i
}

// classesOf is the union of the classes of the bytes of s.
func classesOf(s string) class {
	var c class
	for i := range len(s) {
		c |= classes[s[i]]
	}
	return c
}

// head is at most the first n bytes of s.
func head(s string, n int) string { return s[:min(n, len(s))] }

// hasSuffixFold reports whether s ends in suffix, in any case.
func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// tail is at most the last n bytes of s.
func tail(s string, n int) string { return s[max(0, len(s)-n):] }

// byteAt is s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// isOneOf reports whether b is one of the bytes of set.
func isOneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

// consistsOf reports whether all bytes of s are in c.
func consistsOf(s string, c class) bool { return skip(s, 0, c) == len(s) }

// count is how many bytes of s are in c.
func count(s string, c class) int {
	n := 0
	for i := range len(s) {
		if is(s[i], c) {
			n++
		}
	}
	return n
}

// A wordList is searched regardless of case. Unlike a map, it costs nothing when the program starts.
type wordList []string

func (l wordList) has(w string) bool {
	for _, entry := range l {
		if len(entry) == len(w) && strings.EqualFold(entry, w) {
			return true
		}
	}
	return false
}

// ends reports whether s ends in one of the words.
func (l wordList) ends(s string) bool {
	for _, entry := range l {
		if hasSuffixFold(s, entry) {
			return true
		}
	}
	return false
}

// cutLastWord splits the last run of letters off a name in snake_case, kebab-case or camelCase.
func cutLastWord(name string) (before, last string) {
	end := len(name)
	for end > 0 && !is(name[end-1], letter) {
		end--
	}
	if end == 0 {
		return "", ""
	}
	start, letterCase := end-1, classes[name[end-1]]
	for start > 0 && is(name[start-1], letterCase) {
		start--
	}
	if letterCase == lower && is(byteAt(name, start-1), upper) {
		start--
	}
	return name[:start], name[start:end]
}

// lineBefore returns the line that ends at text[i], or its last 256 bytes. A backslash joins two lines.
func lineBefore(text string, i int) string {
	line := tail(text[:i], 256)
	for end := len(line); ; {
		end = strings.LastIndexByte(line[:end], '\n')
		if end < 0 || !strings.HasSuffix(strings.TrimSuffix(line[:end], "\r"), `\`) {
			return line[end+1:]
		}
	}
}
