package redact

import "strings"

// privateKey matches the body of a PEM block whose label starts at text[from].
// The BEGIN and END lines stay, since errors quote them. A key that was cut
// short has no END line, so the body is told by its own look.
func privateKey(text string, from int) secret {
	label, _, ok := strings.Cut(head(text[from:], 48), "-----")
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return secret{}
	}
	found := secret{kind: "private key"}
	for i, headers := from+len(label)+len("-----"), 0; ; {
		i = skipLineBreaks(text, i)
		if n := pemHeaderLen(text[i:]); n > 0 && headers < 4 {
			i += n
			headers++
			continue
		}
		end := skip(text, i, alnum|base64Sign)
		isPadded := found.end > 0 && strings.HasSuffix(text[i:end], "=")
		isBody := end-i >= 16 || isPadded || closesPEM(text, end) // only the last line is short
		if end == i || !isBody {
			return found
		}
		if found.end == 0 {
			found.start = i
		}
		found.end, i = end, end
	}
}

// closesPEM reports whether an END line, or the checksum before PGP's, follows text[:i].
func closesPEM(text string, i int) bool {
	rest := text[skipLineBreaks(text, i):]
	return strings.HasPrefix(rest, "-----END") || strings.HasPrefix(rest, "=")
}

func pemHeaderLen(s string) int {
	for _, name := range [...]string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"} {
		if strings.HasPrefix(s, name) {
			return max(0, strings.IndexAny(head(s, 128), "\n\\"))
		}
	}
	return 0
}

// skipLineBreaks passes white space, also when it is escaped as in JSON.
func skipLineBreaks(text string, i int) int {
	for i < len(text) {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			i++
		case '\\':
			i += escapeLen(text[i:])
		default:
			return i
		}
	}
	return i
}
