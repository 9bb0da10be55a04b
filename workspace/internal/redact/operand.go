package redact

import "strings"

// sampleLen is how much of a value is read to judge it.
const sampleLen = 128

// An operand is the place of the value that follows a key.
type operand struct {
	from  int
	quote byte // that opens it, or 0
	sign  byte // the first byte of what stands between key and value, or a space
}

// signs can stand between a key and its value. A sign comes before those that it starts with.
var signs = [...]string{":-", ":=", "=>", "==", "?=", "=", ":", "：", ">", "|", ",", "is ", "was ", "to ", "by ", "BY "}

// operandAfter passes what stands between a key that ends at text[i] and its value.
func operandAfter(text string, i int) operand {
	s := head(text[i:], 64)
	rest := strings.TrimLeft(s, "\\\"'`*]")
	rest = strings.TrimLeft(rest, " \t")
	o := operand{sign: ' '}
	for _, sign := range signs {
		if after, ok := strings.CutPrefix(rest, sign); ok {
			rest, o.sign = after, sign[0]
			break
		}
	}
	if o.sign >= 0x80 {
		o.sign = ':'
	}
	if o.sign == ':' {
		rest = skipAfterColon(rest)
	}
	rest = strings.TrimLeft(rest, " \t")
	if isOneOf(byteAt(rest, 0), "brNE@") && isOneOf(byteAt(rest, 1), `"'`) { // the prefix of a string in Python, SQL or C#
		rest = rest[1:]
	}
	rest, o.quote = cutQuote(rest)
	o.from = i + len(s) - len(rest)
	return o
}

// skipAfterColon passes the end of a bold label, a type as in `password: str = ...`, or the head of a YAML block.
func skipAfterColon(s string) string {
	for _, filler := range [...]string{"** ", " str =", " string =", " String ="} {
		if after, ok := strings.CutPrefix(s, filler); ok {
			return after
		}
	}
	if strings.HasPrefix(s, " |") || strings.HasPrefix(s, " >") {
		if after, ok := strings.CutPrefix(strings.TrimLeft(s[2:], "-\r"), "\n"); ok {
			return after
		}
	}
	return s
}

// operandAt is the operand that starts at text[i], or after a quote there.
func operandAt(text string, i int) operand {
	rest, quote := cutQuote(text[i:])
	return operand{from: len(text) - len(rest), quote: quote, sign: ' '}
}

// cutQuote removes a leading quote, which may be escaped.
func cutQuote(s string) (rest string, quote byte) {
	if t := strings.TrimPrefix(s, `\`); isOneOf(byteAt(t, 0), "\"'`") {
		return t[1:], t[0]
	}
	return s, 0
}

// isString reports whether the value is quoted as a string, and not as Markdown's code.
func (o operand) isString() bool { return o.quote == '"' || o.quote == '\'' }

// sample returns the start of the value, which is enough to judge it.
func (o operand) sample(text string) string {
	s := head(text[o.from:], sampleLen)
	return s[:valueLen(s, o.quote)]
}

// secret returns the whole value as a secret.
func (o operand) secret(text, kind string) secret {
	end := o.from + valueLen(text[o.from:], o.quote)
	if end == o.from {
		return secret{}
	}
	return secret{o.from, end, kind}
}

// valueLen is the length of the value that opens s.
func valueLen(s string, quote byte) int {
	if quote != 0 {
		n := 0
		for n < len(s) && s[n] != quote && !isOneOf(s[n], "\r\n") {
			n++
		}
		return len(strings.TrimSuffix(s[:n], `\`))
	}
	n := 0
	for n < len(s) && !endsValue(s[n:]) {
		n++
	}
	if strings.HasSuffix(s[:n], "...") {
		return n
	}
	return len(strings.TrimRight(s[:n], ".,;:)]}>|"))
}

// endsValue reports whether an unquoted value ends where rest starts. A password may hold any sign, so & ; and ,
// end it only where another setting or command follows.
func endsValue(rest string) bool {
	switch rest[0] {
	case '"', '\'', '`', '\\':
		return true
	case ']':
		return byteAt(rest, 1) == '('
	case '<':
		return byteAt(rest, 1) == '/'
	case '&', ';', ',':
		return strings.HasPrefix(rest, "&&") && !is(byteAt(rest, 2), alnum) || opensSetting(head(rest[1:], 40))
	}
	return rest[0] <= ' ' || strings.HasPrefix(rest, "。") || strings.HasPrefix(rest, "，")
}

// opensSetting reports whether s starts with a name and an equals sign.
func opensSetting(s string) bool {
	end := skip(s, 0, word|dot)
	if end > 0 && byteAt(s, end) == ' ' && is(byteAt(s, end+1), upper) { // ;User Id=
		end = skip(s, end+1, word)
	}
	return end > 0 && byteAt(s, end) == '=' && isName(s[:skip(s, 0, word|dot)])
}

// isCall reports whether s starts with code such as os.getenv("X") or config[name].
func isCall(s string) bool {
	end := skip(s, 0, word|dot)
	if end < 3 || !isOneOf(byteAt(s, end), "([") || !isName(s[:end]) {
		return false
	}
	return isOneOf(byteAt(s, end+1), "\"'`\\\n") || strings.ContainsAny(s[end:], ")]")
}
