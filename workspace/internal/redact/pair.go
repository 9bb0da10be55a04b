package redact

import "strings"

// isValueLabel reports whether a word introduces the value of a setting whose name is given beside it.
func isValueLabel(w string) bool {
	switch w {
	case "value", "Value", "--value", "ParameterValue", "default", "Default", "--body":
		return true
	}
	return false
}

var nameLabels = wordList{"name", "--name", "key", "--key", "ParameterKey", "variable", "set"}

// pairedKey returns the key that is named beside the value label text[start:end], as in
// "name: DB_PASSWORD, value: ..." and `variable "db_password" { default = ... }`.
func pairedKey(text string, start, end int) key {
	const reach = 160
	before := strings.TrimRight(tail(text[:start], 4), " \"")
	opensItem := text[start:end] != "default" && isOneOf(byteAt(before, len(before)-1), "-{")
	if opensItem { // so the name follows
		item := head(text[end:], reach)
		if n := strings.IndexByte(item, '}'); n >= 0 {
			item = item[:n]
		}
		item, _, _ = strings.Cut(item, " - ")
		item, _, _ = strings.Cut(item, "\n-")
		return lastNamedKey(item, 0, len(item))
	}
	return lastNamedKey(text, max(0, start-reach), start)
}

// lastNamedKey returns the key that the last name label in text[from:to] gives, unless a value follows it there.
func lastNamedKey(text string, from, to int) key {
	var k key
	for start := from; start < to; start++ {
		end := skip(text[:to], start, word)
		w := text[start:end]
		switch {
		case isOneOf(byteAt(text, start-1), "/."): // a closing tag, or a part of a name
		case nameLabels.has(w):
			name := head(text[operandAfter(text, end).from:], 64)
			k = keyOf(name[:skip(name, 0, word|dot|base64Sign)])
		case isValueLabel(w), w == "valueFrom":
			k = key{}
		}
		start = end
	}
	return keyUnless(k.kind == sessionKind, k)
}

// tableCell matches a cell of a Markdown table that starts at text[start], if the heading of its column names a secret.
func tableCell(text string, start int) secret {
	before := strings.TrimSuffix(text[:start], "`")
	if !strings.HasSuffix(before, "| ") {
		return secret{}
	}
	o := operand{from: start}
	value := o.sample(text)
	if !mixesLetters(value) {
		return secret{}
	}
	k := keyOf(columnHeading(tail(before, 2048)))
	if k.kind == "" || k.doubt != noDoubt || !k.holds(value, assigned) {
		return secret{}
	}
	return o.secret(text, k.kind)
}

// columnHeading returns the heading of the column in which a text ends, or "" if it does not end inside a table.
func columnHeading(text string) string {
	rule := max(strings.LastIndex(text, "-|\n"), strings.LastIndex(text, "- |\n"), strings.LastIndex(text, "-|\r"))
	if rule < 0 || strings.Contains(text[rule:], "\n\n") {
		return ""
	}
	headings := lineBefore(text, max(0, strings.LastIndexByte(text[:rule], '\n')))
	for range strings.Count(lineBefore(text, len(text)), "|") {
		_, headings, _ = strings.Cut(headings, "|")
	}
	heading, _, _ := strings.Cut(headings, "|")
	return heading
}
