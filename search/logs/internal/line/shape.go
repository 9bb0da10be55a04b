package line

import (
	"strings"
	"unicode"

	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// Shape is the part that a line can play in an event of many lines.
type Shape uint8

// The shapes.
const (
	Plain     Shape = iota
	Blank           // nothing to show
	Command         // a shell's echo of what it runs
	Frame           // a call in a stack trace
	Traceback       // opens a trace that names its exception last
	Thrown          // names an exception
	Chain           // leads on to a further exception
	Nested          // has the arrow that sets a reason under a failure
	Panic           // opens a crash of Go or Rust
	Stack           // heads the frames of one thread
	Located         // starts with a file and a line
	Quote           // source, a caret or a note under a diagnostic
	BoxTop          // opens a boxed error
	BoxSide         // is inside one
	BoxBottom       // closes one
	Test            // heads a failed test, whose details are indented
	Banner          // heads a failed test, whose details run to the next rule
	Detail          // pytest's mark on the lines of the error
	Passage         // one of a run of lines that a tool labels alike, and that are one message
	Rule            // a line of dashes or the like, perhaps with a title
	KeyBegin        // opens a private key
	KeyEnd          // closes one
)

// opener gives a shape to the messages that start with its prefix, and that pass its test if it has one.
type opener struct {
	prefix string
	shape  Shape
	test   func(s string, indented bool) bool
}

var openers = []opener{
	{"$ ", Command, isCommand},
	{"+ ", Command, isCommand},
	{"++ ", Command, isCommand},
	{"##[group]Run ", Command, nil},

	{"at ", Frame, isCall},
	{"❯ ", Frame, func(s string, indented bool) bool { return indented && strings.Contains(s, ":") }},
	{"by 0x", Frame, isIndented},
	{`File "`, Frame, nil},
	{"from ", Frame, func(s string, indented bool) bool { return indented && strings.Contains(s, ":in ") }},
	{"... ", Frame, func(s string, indented bool) bool { return indented && Fits(s, "... 9") }},
	{"#", Frame, isNumberedCall},
	{"Traceback (most", Traceback, nil},
	{"The above exception was", Chain, nil},
	{"During handling of the above", Chain, nil},
	{"Caused by:", Chain, nil},
	{"Suppressed: ", Chain, nil},
	{"Stack trace:", Stack, nil},
	{"Stack backtrace:", Stack, nil},
	{"stack backtrace:", Stack, nil},
	{"goroutine ", Stack, func(s string, _ bool) bool { return Fits(s, "goroutine 9") && strings.HasSuffix(s, ":") }},

	{"Error: ", Thrown, nil},
	{"Exception: ", Thrown, nil},
	{"Exception in thread ", Thrown, nil},
	{"Uncaught ", Thrown, nil},
	{"Unhandled exception", Thrown, nil},
	{"panic: ", Panic, nil},
	{"fatal error: ", Panic, func(_ string, indented bool) bool { return !indented }},
	{"thread '", Panic, func(s string, _ bool) bool { return strings.Contains(s, " panicked at ") }},

	{"FAIL: ", Test, nil},
	{"--- FAIL", Test, nil},
	{"not ok ", Test, nil},
	{"● ", Test, func(s string, _ bool) bool { return !strings.Contains(s, ".service") && s != "● Console" }},
	{"__", Banner, isUnderlinedTitle},
	{"---- ", Banner, func(s string, _ bool) bool { return strings.HasSuffix(s, " stdout ----") }},
	{"E", Detail, func(s string, _ bool) bool { return s == "E" || strings.HasPrefix(s, "E  ") }},

	{"note: ", Quote, nil},
	{"help: ", Quote, nil},
	{"hint: ", Quote, nil},
	{"= note", Quote, nil},
	{"= help", Quote, nil},
	{"--> ", Quote, nil},
	{"|", Quote, nil},
	{"^", Quote, isUnderline},
	{"~", Quote, isUnderline},
	{"> ", Nested, nil},
	{"╰─> ", Nested, nil},
	{"╰─▶ ", Nested, nil},
	{"├─▶ ", Nested, nil},
	{"╷", BoxTop, isOneCharacter},
	{"╵", BoxBottom, isOneCharacter},
	{"│", BoxSide, nil},

	{"-----BEGIN", KeyBegin, func(s string, _ bool) bool { return opensKey(s) }},
	{"-----END", KeyEnd, nil},
	{"---", Rule, isRule},
	{"===", Rule, isRule},
	{"___", Rule, isRule},
	{"***", Rule, isRule},
}

// openersByByte lists the openers, in order, under their first byte.
var openersByByte = func() (table [256][]opener) {
	for _, o := range openers {
		table[o.prefix[0]] = append(table[o.prefix[0]], o)
	}
	return table
}()

func isIndented(_ string, indented bool) bool { return indented }
func isUnderline(s string, _ bool) bool       { return strings.Trim(s, "^~ ") == "" }
func isOneCharacter(s string, _ bool) bool    { return len(s) == len("╷") }
func isRule(s string, _ bool) bool            { return len(s) >= 8 && s[len(s)-1] == s[0] }

func isCommand(s string, indented bool) bool { return !indented && len(s) > 2 && s[2] != ' ' }

func isCall(s string, indented bool) bool {
	return indented && strings.ContainsAny(s, ":(") || strings.HasSuffix(s, ")")
}

// isNumberedCall knows the frames of PHP, debuggers and RSpec.
func isNumberedCall(s string, _ bool) bool {
	numbered := Fits(s, "#9") && strings.Contains(s, "(") && strings.Contains(s, ":")
	return numbered || strings.Contains(s, ":in ")
}

func isUnderlinedTitle(s string, _ bool) bool {
	return strings.HasSuffix(s, "__") && strings.Contains(s, "_ ") && strings.ContainsFunc(s, unicode.IsLetter)
}

func opensKey(s string) bool {
	return strings.Contains(s, "-----BEGIN") && strings.Contains(s, "PRIVATE KEY") && !strings.Contains(s, "-----END")
}

func shapeOf(s string, indent uint8) Shape {
	if s == "" {
		return Plain
	}
	if shape := shapeByStart(s, indent > 0); shape != Plain {
		return shape
	}
	word, rest, _ := strings.Cut(s, " ")
	switch {
	case namesException(word, rest):
		return Thrown
	case isPlace(word):
		return Located
	case strings.HasSuffix(s, "PRIVATE KEY-----") && opensKey(s):
		return KeyBegin
	}
	return Plain
}

// namesException reports whether the first word of a message is an exception's type, and labels the rest.
func namesException(word, rest string) bool {
	name, hasColon := strings.CutSuffix(word, ":")
	if !mask.IsException(name) || name == "Failure/Error" {
		return false
	}
	return hasColon || rest == "" || rest[0] == '['
}

func shapeByStart(s string, indented bool) Shape {
	if isDigit(s[0]) {
		return shapeAfterNumber(s, indented)
	}
	candidates := openersByByte[s[0]]
	for i := range candidates {
		o := &candidates[i]
		if strings.HasPrefix(s, o.prefix) && (o.test == nil || o.test(s, indented)) {
			return o.shape
		}
	}
	return Plain
}

// shapeAfterNumber knows numbered tests, lines of source and frames.
func shapeAfterNumber(s string, indented bool) Shape {
	n := digits(s)
	rest := s[n:]
	switch {
	case n < 4 && (rest == ")" || strings.HasPrefix(rest, ") ")):
		return Test
	case StartsWithAny(rest, " |", "  |"):
		return Quote
	case indented && strings.HasPrefix(rest, ": ") && ContainsAny(s, "::", ": 0x"):
		return Frame
	}
	return Plain
}

// isUnittestName knows "test_total (tests.CartTest)", which Python's unittest puts after "ERROR:".
func isUnittestName(s string) bool {
	name, rest, _ := strings.Cut(s, " ")
	class, _, closed := strings.Cut(rest, ")")
	isClass := strings.HasPrefix(class, "(") && strings.Contains(class, ".") && !strings.Contains(class, " ")
	return closed && isClass && !strings.ContainsAny(name, ":(")
}
