package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/workspace"
)

// print writes a result: as JSON with --json, and otherwise by calling text.
func (a *app) print(result any, text func()) error {
	if a.json {
		return a.printJSON(result)
	}
	text()
	return nil
}

// printJSON writes one object. It escapes the control characters that JSON would leave raw.
func (a *app) printJSON(result any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if isTerminal(a.stdout) {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(result); err != nil {
		return err
	}
	text := encoded.Bytes()
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	_, err := a.stdout.Write(out)
	return err
}

// printf writes a result to stdout. Stored text may go in as it is: each argument is made printable unless it is styled.
func (a *app) printf(format string, args ...any) {
	if err := fprintSafely(a.stdout, format, args); err != nil && a.writeErr == nil {
		a.writeErr = err
	}
}

// notef is printf for messages, which go to stderr.
func (a *app) notef(format string, args ...any) { _ = fprintSafely(a.stderr, format, args) }

func (a *app) warnf(format string, args ...any) { a.notef("warning: "+format+"\n", args...) }

func fprintSafely(out io.Writer, format string, args []any) error {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			safe[i] = workspace.Printable(arg)
		case error:
			safe[i] = workspace.Printable(arg.Error())
		default:
			safe[i] = arg
		}
	}
	_, err := fmt.Fprintf(out, format, safe...) // a closed pipe ends the process by itself
	return err
}

// styled is text that is printable already, and may hold colour.
type styled string

// A style is the parameter of a terminal's colour sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// paint makes text printable, and colours it if stdout is a terminal.
func (a *app) paint(s style, text string) styled {
	text = workspace.Printable(text)
	if !usesColour(a.stdout) || text == "" {
		return styled(text)
	}
	return styled("\x1b[" + string(s) + "m" + text + "\x1b[0m")
}

func usesColour(out io.Writer) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// oneLine makes stored text printable, on one line of at most width characters.
func oneLine(stored string, width int) string {
	return text.OneLine(workspace.Printable(stored), width)
}

// indented keeps the later lines of a text under its first, so that none can pass for a line of ours.
func indented(text, indent string) string {
	return strings.ReplaceAll(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n", "\n"+indent)
}

// age says in one short word how long ago t was: "5m", "3d", "2y". It is "-" for the zero time.
func (a *app) age(t time.Time) string {
	const day = 24 * time.Hour
	switch d := a.now().Sub(t); {
	case t.IsZero():
		return "-"
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < 2*365*day:
		return fmt.Sprintf("%dd", d/day)
	default:
		return fmt.Sprintf("%dy", d/(365*day))
	}
}

// plural returns "1 learning" or "3 learnings".
var plural = text.Plural
