package line

import "strings"

// maxField bounds the search for a closing bracket.
const maxField = 256

// What the bytes of a field are.
const (
	hasLower = 1 << iota
	hasUpper
	hasDigit
	hasColon
	hasDot
	hasOther
	parts // whitespace or a bar
)

var byteKinds = func() (k [256]uint8) {
	for i := range k {
		switch c := byte(i); {
		case isLower(c), c >= 0x80:
			k[c] = hasLower
		case isUpper(c):
			k[c] = hasUpper
		case isDigit(c):
			k[c] = hasDigit
		default:
			k[c] = hasOther
		}
	}
	k[':'] = hasColon
	k['.'] = hasDot
	for _, c := range " \t|" {
		k[c] = parts
	}
	return k
}()

// field is one column of a header: a run without spaces, or a group in square brackets.
type field struct {
	text      string // without the brackets
	end       int
	has       uint8 // not set for a group
	bracketed bool
}

// nextField returns the field at or after i. Its end is 0 if there is none.
func nextField(s string, i int) field {
	for i < len(s) && byteKinds[s[i]] == parts {
		i++
	}
	if i == len(s) {
		return field{}
	}
	if s[i] == '[' {
		if n := groupLen(s[i:min(len(s), i+maxField)]); n > 0 {
			return field{text: s[i+1 : i+n-1], end: i + n, bracketed: true}
		}
	}
	var has uint8
	end := i
	for ; end < len(s); end++ {
		kind := byteKinds[s[end]]
		if kind == parts {
			break
		}
		has |= kind
	}
	return field{text: s[i:end], end: end, has: has}
}

// groupLen measures the group in square brackets that s starts with, or returns 0 if it does not close.
func groupLen(s string) int {
	for end, depth := 0, 0; ; {
		n := strings.IndexByte(s[end:], ']')
		if n < 0 {
			return 0
		}
		depth += strings.Count(s[end:end+n], "[") - 1
		end += n + 1
		if depth <= 0 {
			return end
		}
	}
}

// isClock reports whether the field holds a time of day, or seconds since boot.
func (f *field) isClock() bool {
	s := f.text
	if f.bracketed {
		s = strings.TrimLeft(s, " ")
		if n := digits(s); n > 0 && len(s) == n+7 && Fits(s[n:], ".999999") {
			return true
		}
		if s == "" || !isDigit(s[0]) && !isCalendar(s[:min(3, len(s))]) {
			return false
		}
	} else if f.has&hasDigit == 0 || !isDigit(s[0]) {
		return false
	}
	i := strings.IndexByte(s, ':')
	if i < 1 {
		return Fits(s, "9999-99-99-99.99.99")
	}
	n := digits(s[i+1:])
	hasThreeParts := isDigit(s[i-1]) && n > 0 && Fits(s[i+1+n:], ":9")
	return hasThreeParts && strings.Count(s[:i], ".") < 3 // or it is an address
}

// levelInClock finds a level that shares the field of the time, as in "[time LEVEL module]" and
// "time:LEVEL:message", and returns where the two end.
func (f *field) levelInClock() (Level, int) {
	for i := 1; i < len(f.text); i++ {
		if f.text[i-1] != ' ' && f.text[i-1] != ':' || f.text[i] < 'A' {
			continue
		}
		name := f.text[i:]
		if n := strings.IndexAny(name, " :/"); n >= 0 {
			name = name[:n]
		}
		level := levelNamed(name)
		if level != None && f.bracketed {
			return level, f.end
		}
		if level != None {
			return level, min(f.end, f.end-len(f.text)+i+len(name)+1)
		}
	}
	return None, f.end
}

// isEpoch reports whether the field is a Unix time in seconds or milliseconds.
func (f *field) isEpoch() bool {
	n := digits(f.text)
	if n != 10 && n != 13 {
		return false
	}
	return n == len(f.text) || f.text[n] == '.' && f.has == hasDigit|hasDot
}

// isNoWord reports whether the field is a group, punctuation, a number or an id.
func (f *field) isNoWord() bool {
	isID := f.has&hasDigit != 0 && !strings.HasSuffix(f.text, ":")
	return f.bracketed || f.has&(hasLower|hasUpper) == 0 || isID
}

func isCalendar(word string) bool {
	switch word {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		return true
	}
	return false
}

// isSeparator reports whether the field is punctuation between columns.
func (f *field) isSeparator() bool {
	return !f.bracketed && len(f.text) <= 3 && strings.Trim(f.text, "-:") == ""
}
