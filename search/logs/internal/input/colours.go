package input

import "strings"

// writtenEscapes are the ways in which a pager, a CI service or a quoted string writes out the start of a colour code.
var writtenEscapes = []string{"^[[", "␛[", `\x1b[`, `\033[`, `\e[`, `\u001b[`, "#033[", "<ESC>[", "ESC[", "\ufffd["}

// WithoutWrittenColours removes the codes that set a colour or clear a line, where they are written out as in "^[[31m".
func WithoutWrittenColours(s string) string {
	var out []byte
	copied := 0
	for i := 0; ; {
		n := strings.IndexByte(s[i:], '[')
		if n < 0 {
			break
		}
		i += n + 1
		size := colourLen(s[i:])
		if size == 0 {
			continue
		}
		for _, written := range writtenEscapes {
			if before, found := strings.CutSuffix(s[copied:i], written); found {
				out = append(out, before...)
				i += size
				copied = i
				break
			}
		}
	}
	if copied == 0 {
		return s
	}
	return string(append(out, s[copied:]...))
}

// colourLen measures the "1;31m" or "K" that s starts with, or returns 0.
func colourLen(s string) int {
	for i := range len(s) {
		switch c := s[i]; {
		case c == 'm', c == 'K':
			return i + 1
		case c < '0', c > ';':
			return 0
		}
	}
	return 0
}
