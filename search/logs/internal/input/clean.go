package input

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const escape = 0x1b

// Clean returns what a terminal would show of a line, as valid UTF-8 with no
// control character but the tab: no colour, and no text that was drawn over.
// A byte that is not UTF-8 is read as Latin-1.
func Clean(s string) string {
	for len(s) > 0 && s[len(s)-1] == '\r' {
		s = s[:len(s)-1]
	}
	if plain := plainPrefix(s); plain < len(s) {
		return render(s, plain)
	}
	return s
}

// render does what a terminal would with s, whose first bytes are known to be plain.
func render(s string, plain int) string {
	out := append(make([]byte, 0, len(s)), s[:plain]...)
	returned := false // the cursor is back at the start, so the next text replaces the line
	for i := plain; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 {
			r = rune(s[i])
		}
		switch {
		case r == escape:
			size = escapeLen(s[i:])
			switch s[i+1 : i+size] {
			case "[G", "[0G", "[1G":
				returned = true
			case "[2K":
				out = out[:0]
			case "[K", "[0K":
				if returned {
					out = out[:0]
				}
			}
		case r == '\r':
			returned = true
		case r == '\b':
			_, last := utf8.DecodeLastRune(out)
			out = out[:len(out)-last]
		case visible(r):
			if returned {
				out, returned = out[:0], false
			}
			if r == '\u00a0' || r == '\u202f' {
				r = ' '
			}
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return string(out)
}

func visible(r rune) bool {
	switch r {
	case '\t':
		return true
	case '\ufeff', '\u200b', '\u2028', '\u2029':
		return false
	}
	if r < utf8.RuneSelf {
		return r >= ' ' && r != 0x7f
	}
	return r >= 0xa0 && !unicode.Is(unicode.Bidi_Control, r)
}

// plainPrefix measures the leading printable ASCII, eight bytes at a time.
func plainPrefix(s string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for i < len(s) {
		if i+8 <= len(s) {
			b := s[i : i+8]
			w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
				uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
			if ((w-ones*' ')|(w+ones)|w)&highs == 0 {
				i += 8
				continue
			}
		}
		if c := s[i]; c >= 0x7f || c < ' ' && c != '\t' {
			break
		}
		i++
	}
	return i
}

// escapeLen measures the ECMA-48 sequence that s starts with.
func escapeLen(s string) int {
	if len(s) < 2 {
		return 1
	}
	i, last := 1, byte('/') // the last byte that does not end the sequence
	switch s[1] {
	case ']', '_', 'P': // a string, such as a title or the address of a link
		if end := strings.IndexAny(s[2:], "\a\x1b"); end >= 0 {
			return 2 + end
		}
		return 2
	case '[':
		i, last = 2, '?'
	}
	for i < len(s) && s[i] >= ' ' && s[i] <= last {
		i++
	}
	if i < len(s) && s[i] > last && s[i] <= '~' {
		i++
	}
	return i
}
