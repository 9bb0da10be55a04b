package mask

// byteKind says what a byte can be in a token. A byte of no kind parts tokens.
type byteKind uint16

const (
	lower byteKind = 1 << iota
	upper
	digit
	dot
	slash
	at
	joiner
	wide // starts a symbol or a word of a script without spaces
	notHex

	letter = lower | upper
)

// symbolLead is the first byte of the UTF-8 of arrows, ticks and boxes. Higher ones start Chinese, Japanese and Korean.
const symbolLead = 0xe2

var kinds = func() (table [256]byteKind) {
	for c := range table {
		switch {
		case c >= symbolLead:
			table[c] = wide
		case c >= 'a' && c <= 'z', c >= 0x80:
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		}
		if table[c]&letter != 0 && c|0x20 > 'f' {
			table[c] |= notHex
		}
	}
	table['.'] = dot
	table['/'] = slash
	table['\\'] = slash
	table['@'] = at
	for _, c := range "-_$~%+" {
		table[c] = joiner
	}
	return table
}()

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) { //nolint:gosec // a negative index becomes a large one
		return s[i]
	}
	return 0
}

// kindAt returns the kind of s[i], or none outside s.
func kindAt(s string, i int) byteKind { return kinds[byteAt(s, i)] }

func allDigits(s string) bool {
	for i := range len(s) {
		if kinds[s[i]] != digit {
			return false
		}
	}
	return true
}
