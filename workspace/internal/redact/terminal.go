package redact

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Terminal returns text with everything that a terminal would act on written out as an escape such as \x1b or
// \u202e: control characters, which open every escape sequence, the characters that reorder or hide text, and bytes
// that are not UTF-8. Tabs and newlines stay, and CR LF becomes a newline.
func Terminal(text string) string {
	var out []byte
	done := 0
	for i := 0; i < len(text); {
		b := text[i]
		isPrintable := b >= ' ' && b < 0x7f
		if isPrintable || b == '\n' || b == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size > 1 && !isControl(r) {
			i += size
			continue
		}
		out = append(out, text[done:i]...)
		switch {
		case strings.HasPrefix(text[i:], "\r\n"):
		case size == 1:
			out = fmt.Appendf(out, `\x%02x`, b)
		case size == utf8.UTFMax:
			out = fmt.Appendf(out, `\U%08x`, r)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
		i += size
		done = i
	}
	if done == 0 {
		return text
	}
	return string(out) + text[done:]
}

// JSON returns JSON text with the same meaning, in which the characters that [Terminal] escapes, and all others that
// cannot be seen, are written as \u escapes.
func JSON(text string) string {
	isUnseen := func(r rune) bool { return r >= 0x7f && (isControl(r) || unicode.Is(unicode.Cf, r)) }
	if !strings.ContainsFunc(text, isUnseen) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if !isUnseen(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// isControl reports whether r, which is not printable ASCII, moves, reorders or hides text.
func isControl(r rune) bool {
	const lineSeparator, paragraphSeparator = 0x2028, 0x2029
	isTag := 0xe0000 <= r && r <= 0xe007f // unseen copies of ASCII, which a model still reads
	isBreak := r == lineSeparator || r == paragraphSeparator
	moves := isBreak || unicode.IsControl(r)
	return moves || isTag || unicode.Is(unicode.Bidi_Control, r)
}
