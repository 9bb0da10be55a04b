package cause

import (
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// patternWidth is the length past which a pattern leaves out its last sentences.
const patternWidth = 200

// trim leaves of a message what another run would say again: no marks, no place, and no more sentences than fit.
func trim(message string) string {
	message = text.Squeeze(lastColumn(message))
	if _, afterCut, wasCut := strings.Cut(message, "… "); wasCut { // the start of a very long line
		message = afterCut
	}
	message = withoutOrigin(line.WithoutPlace(message))
	message = strings.TrimRight(strings.TrimLeft(message, "-*!×✖✘❌ "), ":, ")
	return wholeSentences(message)
}

// lastColumn returns the sentence that ends a row of a table, or the whole of any other message.
func lastColumn(message string) string {
	const leastColumns, leastWords = 4, 3
	for _, separator := range []string{" | ", "  "} {
		var columns []string
		for column := range strings.SplitSeq(message, separator) {
			if strings.TrimSpace(column) != "" {
				columns = append(columns, column)
			}
		}
		if len(columns) >= leastColumns && len(strings.Fields(columns[len(columns)-1])) >= leastWords {
			return columns[len(columns)-1]
		}
	}
	return message
}

// withoutOrigin removes from the start of a message the program, script, stage or test that it came from.
func withoutOrigin(message string) string {
	origin, said, _ := strings.Cut(message, ": ")
	number, afterNumber, _ := strings.Cut(strings.TrimPrefix(said, "line "), ": ")
	isOneWord := !strings.Contains(origin, " ")
	switch {
	case line.StartsWithAny(message, "FAILED ", "ERROR ") && strings.Contains(message, "::") && strings.Contains(message, " - "): // pytest
		_, said, _ = strings.Cut(message, " - ")
	case isOneWord && strings.HasPrefix(said, "line ") && line.Fits(number, "9"): // a shell
		said = afterNumber
	case isOneWord && (endsInLineNumber(origin) || line.ContainsAny(origin, "/bin/", ":(.text")):
	case strings.HasPrefix(origin, "thread '"), line.Fits(origin, "#9") && strings.HasSuffix(origin, " ERROR"):
	default:
		return message
	}
	if strings.Count(said, " ") < 1 || strings.Contains(origin, "/bin/") && !namesSubject(said) {
		return message
	}
	return said
}

// endsInLineNumber knows "psql:a.sql:2" and "BUILD:1:10".
func endsInLineNumber(origin string) bool {
	name := strings.TrimRight(origin, "0123456789:")
	return strings.Count(origin, ":") >= 2 && len(name) < len(origin)
}

// namesSubject tells what a program says of something else from what a shell says of the program.
func namesSubject(said string) bool {
	return !line.StartsWithAny(strings.ToLower(said), "no such file", "permission denied", "not found", "cannot execute", "exec format")
}

// wholeSentences shortens a long message at the end of a sentence, or else of a clause. If there is none, it stays long.
func wholeSentences(message string) string {
	if len(message) <= patternWidth {
		return message
	}
	const least = patternWidth / 5
	for _, ending := range []string{". ", "? ", " (", "; "} {
		if i := strings.LastIndex(message[:patternWidth], ending); i >= least {
			return strings.TrimRight(message[:i+1], "; ")
		}
	}
	if i := strings.Index(message[patternWidth:], ". "); i >= 0 {
		return message[:patternWidth+i+1]
	}
	return message
}
