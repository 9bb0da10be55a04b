package mask

import "strings"

// endsScheme reports whether the word that ends at end is the scheme of a URL or the letter of a drive.
func endsScheme(s string, end int) bool {
	if byteAt(s, end) != ':' || end+2 >= len(s) {
		return false
	}
	return s[end+1] == '\\' || s[end+1:end+3] == "//"
}

// isPath tells a path from a pair of words such as "read/write".
func isPath(word string, seen byteKind) bool {
	if seen&(digit|dot|joiner|at) != 0 {
		return true
	}
	i := strings.IndexByte(word, '/')
	return i <= 0 || i == len(word)-1 || strings.LastIndexByte(word, '/') != i
}

// pathEnd extends a path or a URL over its query and other punctuation.
func pathEnd(s string, end int) int {
	switch byteAt(s, end) {
	case '?', '#', '*':
	case ':':
		if kindAt(s, end+1) != slash {
			return end
		}
	default:
		return end
	}
	stop := len(s)
	if i := strings.IndexAny(s[end:], " \t\"'<>)]"); i >= 0 {
		stop = end + i
	}
	return end + len(strings.TrimRight(s[end:stop], ".,:;"))
}

// isAddress reports whether a dotted name is a host, a file, a package or a class.
// Settings and constants, such as "pool.size" and "State.OPEN", are not.
func isAddress(word, after string) bool {
	i := strings.LastIndexByte(word, '.')
	last := word[i+1:]
	hasPort := byteAt(after, 0) == ':' && kindAt(after, 1) == digit
	if isAddressEnd(last) || hasPort && kindAt(last, 0)&lower != 0 {
		return true
	}
	if strings.IndexByte(word, '.') == i || last == strings.ToUpper(last) {
		return false
	}
	return kinds[last[0]]&upper != 0 || isReversedDomain(word)
}

// isReversedDomain knows the names of packages and apps, such as "com.example.mail".
func isReversedDomain(word string) bool {
	first, _, _ := strings.Cut(word, ".")
	return first == "com" || first == "org" || first == "io"
}

// isHex reports whether a word of the letters a to f is a number: a long one, or part of an address.
func isHex(s string, start, end int) bool {
	n := end - start
	if n != 2 && n != 4 {
		return n >= 8
	}
	colonFollows := byteAt(s, end) == ':' && end+1 < len(s) && s[end+1] != ' '
	return byteAt(s, start-1) == ':' || colonFollows
}
