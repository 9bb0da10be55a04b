package convert

import (
	"slices"
	"strings"
	"unicode"
)

// separators stand between a problem and its fix.
const separators = ":：,→—–-=>"

// longestError bounds the message that becomes a pattern.
const longestError = 500

var (
	failureEndings = []string{"error", "errors", "exception", "backoff", "n't"}
	failureWords   = []string{
		"err", "fatal", "panic", "fail", "fails", "failed", "failure", "denied", "refused", "rejected", "forbidden", "unauthorized",
		"cannot", "unable", "not", "no", "invalid", "unknown", "unexpected", "unrecognized", "undefined", "unsupported",
		"unresolved", "missing", "timeout", "timed", "exceeded", "expired", "already", "killed", "oomkilled", "fault", "conflict",
		"mismatch", "aborted", "too", "illegal", "unreachable", "unavailable", "deadlock", "enoent", "eacces", "eperm", "eresolve",
		"eaddrinuse", "econnrefused", "econnreset", "etimedout", "enospc", "emfile",
	}
)

// saysFailure reports whether text has a word that error messages have. Flags and paths do not count.
func saysFailure(text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(text[:min(len(text), longestError)])) {
		if word[0] == '-' || strings.Contains(word, "/") {
			continue
		}
		word, _, _ = strings.Cut(strings.TrimLeft(word, "[(*`\"'"), "[") // error[E0382]
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		hasEnding := slices.ContainsFunc(failureEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
		if hasEnding || slices.Contains(failureWords, word) {
			return true
		}
	}
	return false
}

// A quotation is a span of a line in backticks or quotes.
type quotation struct{ before, text, after string }

// quotations returns the first few quotations of a line.
func quotations(line string) []quotation {
	var found []quotation
	start := line[:min(len(line), 4*longestError)]
	for from := 0; len(found) < 8 && from < len(start); {
		open := strings.IndexAny(start[from:], "`\"“")
		if open < 0 {
			break
		}
		open += from
		inside, closer := line[open+1:], line[open:open+1]
		if rest, ok := strings.CutPrefix(line[open:], "“"); ok {
			inside, closer = rest, "”"
		} else if rest, ok := strings.CutPrefix(line[open:], "``"); ok {
			inside, closer = rest, "``"
		}
		text, after, closed := strings.Cut(inside, closer)
		if !closed {
			break
		}
		found = append(found, quotation{line[:open], strings.TrimSpace(text), after})
		from = len(line) - len(after)
	}
	return found
}

// opensLine reports whether nothing but markup, or words such as "If you see", stand before the quotation.
func (q quotation) opensLine() bool {
	cues := []string{"if", "when", "you", "see", "seeing", "get", "getting", "hit", "encounter", "on", "the", "an", "error", "message", "problem", "issue"}
	return !slices.ContainsFunc(words(q.before), func(w string) bool { return !slices.Contains(cues, w) })
}

// endsClause reports whether a separator or the end of the line follows the quotation.
func (q quotation) endsClause() bool {
	after := strings.TrimLeft(q.after, "* ")
	return after == "" || after != strings.TrimLeft(after, separators)
}

// isError reports whether the quotation is an error message, by its words or by its place in the line.
func (q quotation) isError() bool {
	before := words(q.before)
	isCommand := len(before) > 0 && slices.Contains([]string{"run", "use", "try", "set", "add", "pass"}, before[len(before)-1])
	if len(q.text) < 6 || len(q.text) > longestError || isCommand {
		return false
	}
	isSeen := slices.ContainsFunc(before, func(w string) bool { return w == "see" || w == "get" || w == "error" })
	isMessage := isSeen || len(words(q.text)) >= 4
	standsAlone := q.opensLine() && q.endsClause()
	return standsAlone && isMessage || saysFailure(q.text)
}

// quotedError returns the error that a line quotes. Of several, it takes the first with more than one word.
func quotedError(line string) (quotation, bool) {
	all := slices.DeleteFunc(quotations(line), func(q quotation) bool { return !q.isError() })
	if len(all) == 0 {
		return quotation{}, false
	}
	return all[max(0, slices.IndexFunc(all, func(q quotation) bool { return strings.Contains(q.text, " ") }))], true
}

// firstOutput returns the lines of the first code block in lines that may be a command's output. People also mark
// output as shell or Python, so those count, but may be source code.
func firstOutput(lines []string) (output []string, mayBeSource bool) {
	for i := 0; i < len(lines); i++ {
		fence := fenceOf(lines[i])
		if fence == "" {
			continue
		}
		end := closingFence(lines, i)
		switch strings.ToLower(strings.TrimSpace(lines[i])[len(fence):]) {
		case "", "text", "txt", "plain", "plaintext", "log", "console", "output", "pytb":
			return lines[i+1 : end], false
		case "shell", "bash", "sh", "zsh", "powershell", "python", "java", "json":
			return lines[i+1 : end], true
		}
		i = end
	}
	return nil, false
}

// errorLine chooses the line of a command's output that says what went wrong. It reports whether that line has the
// words of an error; if none has, it returns the first.
func errorLine(output []string) (best string, isFailure bool) {
	bestScore, inTraceback := 0, false
	for _, raw := range output {
		line := strings.TrimSpace(raw)
		score := 1
		switch first, _, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "Traceback (most recent"):
			inTraceback = true
			continue
		case len(words(line)) == 0, slices.Contains([]string{"$", "#", ">", "//", "at", "File"}, first):
			continue
		case inTraceback && indent(raw) <= indent(output[0]) && strings.HasSuffix(first, ":"):
			score = bestScore + 5 // Python prints the exception last
		case saysFailure(line):
			score = 3
		}
		if score == 3 && len(words(line)) >= 5 && !strings.HasSuffix(line, ":") {
			score++ // a short line, or one that announces the next, is often a wrapper
		}
		if score > bestScore {
			best, bestScore = line, score
		}
	}
	return cutAt(best, longestError), bestScore >= 3
}

// errorIn returns the error that lines show in a code block or quote in their first line, or "".
func errorIn(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	if q, ok := quotedError(lines[0]); ok && fenceOf(lines[0]) == "" {
		return q.text
	}
	output, mayBeSource := firstOutput(lines)
	line, isFailure := errorLine(output)
	if !isFailure || mayBeSource && !strings.Contains(line, ": ") {
		return ""
	}
	return line
}

// unwrapped returns text with its first paragraph on one line.
func unwrapped(text string) string {
	lines := strings.Split(text, "\n")
	end := slices.IndexFunc(lines[1:], func(line string) bool {
		opensBlock := bulletLen(line) > 0 || fenceOf(line) != "" || lineRole(line) != noRole
		return line == "" || opensBlock
	}) + 1
	if end == 0 {
		end = len(lines)
	}
	if fenceOf(lines[0]) != "" || strings.HasPrefix(text, "|") {
		return text
	}
	return strings.Join(append([]string{strings.Join(lines[:end], " ")}, lines[end:]...), "\n")
}

// splitProblem finds the problem and its fix in an item of a troubleshooting list.
func splitProblem(text string) (pattern, resolution string) {
	text = unwrapped(text)
	first, rest, _ := strings.Cut(text, "\n")
	join := func(start string) string {
		return strings.TrimSpace(strings.TrimLeft(strings.TrimLeft(start, "* "), separators) + "\n" + rest)
	}
	if q, ok := quotedError(first); ok && q.opensLine() && q.endsClause() {
		return q.text, join(q.after)
	}
	if message := errorIn(strings.Split(text, "\n")); message != "" {
		return message, text
	}
	pattern, resolution = splitNote(text)
	if pattern != first {
		return pattern, resolution
	}
	for _, separator := range []string{": ", " — ", " – ", " - ", "? ", ". "} {
		if before, after, ok := cutOutsideCode(first, separator); ok && !isCondition(before) {
			return before, join(after)
		}
	}
	if condition, after, ok := cutOutsideCode(first, ", "); ok && isCondition(first) {
		_, condition, _ = strings.Cut(condition, " ")
		return condition, join(after)
	}
	return pattern, resolution
}

// isCondition reports whether text reads "If this, that".
func isCondition(text string) bool {
	return (strings.HasPrefix(text, "If ") || strings.HasPrefix(text, "When ")) && strings.Contains(text, ", ")
}

// cutOutsideCode is strings.Cut at the first separator that is in no code span.
func cutOutsideCode(line, separator string) (before, after string, found bool) {
	inCode := false
	for i := range len(line) {
		if line[i] == '`' {
			inCode = !inCode
		}
		if !inCode && strings.HasPrefix(line[i:], separator) {
			return line[:i], line[i+len(separator):], true
		}
	}
	return line, "", false
}
