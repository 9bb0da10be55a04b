package schema

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// An item is one member of an object or one element of an array, cut so that
// lead + key + colon + value + trail gives back its text.
type item struct {
	lead, key, colon, value, trail string
	offset                         int // of value, within the container
}

func (it item) name() string { return unquote(it.key) }

// items walks the container that starts at text[0], which must be valid JSON.
func items(text string) iter.Seq[item] {
	return func(yield func(item) bool) {
		for i := 1; ; i++ {
			start := skipSpace(text, i)
			if text[start] == '}' || text[start] == ']' {
				return
			}
			it := item{lead: text[i:start], offset: start}
			if text[0] == '{' {
				keyEnd := skipString(text, start)
				it.offset = skipSpace(text, skipSpace(text, keyEnd)+1)
				it.key, it.colon = text[start:keyEnd], text[keyEnd:it.offset]
			}
			end := skipValue(text, it.offset, len(text))
			i = skipSpace(text, end)
			it.value, it.trail = text[it.offset:end], text[end:i]
			if !yield(it) || text[i] != ',' {
				return
			}
		}
	}
}

const whitespace = " \t\r\n"

func isSpace(c byte) bool {
	switch c {
	case ' ', '\n', '\t', '\r':
		return true
	}
	return false
}

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// skipString returns the offset after the string that opens at text[i], or len(text) if it never closes.
func skipString(text string, i int) int {
	for {
		n := strings.IndexByte(text[i+1:], '"')
		if n < 0 {
			return len(text)
		}
		i += n + 1
		slashes := 0
		for text[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

// skipValue returns the offset after the value at text[i]. A container that never closes, or that nests deeper than
// deepest, gives -1.
func skipValue(text string, i, deepest int) int {
	switch text[i] {
	case '"':
		return skipString(text, i)
	case '{', '[':
		return skipContainer(text, i, deepest)
	}
	if n := strings.IndexAny(text[i:], ",]}"+whitespace); n >= 0 {
		return i + n
	}
	return len(text)
}

func skipContainer(text string, i, deepest int) int {
	for depth := 0; i < len(text) && depth <= deepest; i++ {
		switch text[i] {
		case '"':
			i = skipString(text, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func unquote(quoted string) string {
	if len(quoted) >= 2 && strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return gjson.Parse(quoted).Str
}

// compact drops the white space between the tokens of valid JSON.
func compact(text string) Value {
	var out strings.Builder
	kept := 0
	for i := 0; i < len(text); {
		switch {
		case text[i] == '"':
			i = skipString(text, i)
		case isSpace(text[i]):
			out.Grow(len(text) - kept)
			out.WriteString(text[kept:i])
			i = skipSpace(text, i)
			kept = i
		default:
			i++
		}
	}
	if kept == 0 {
		return Value(text)
	}
	out.WriteString(text[kept:])
	return Value(out.String())
}
