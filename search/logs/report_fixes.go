package logs

import (
	"fmt"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/input"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Headings of the two levels at which a learning is offered.
const (
	knownFixHeading = "Known fix"
	relatedHeading  = "Related"
)

// fixes writes the known fixes and the related learnings of a cluster, each in full once.
func (p *page) fixes(c *Cluster) {
	for _, fix := range c.Fixes {
		p.fix(knownFixHeading, fix)
	}
	for _, fix := range c.Related {
		p.fix(relatedHeading, fix)
	}
}

func (p *page) fix(heading string, fix Fix) {
	p.printf("%s: %s (confidence %.2f)", heading, oneLine(fix.ID, templateWidth), fix.Confidence)
	if p.told[fix.ID] {
		p.printf(", as above\n")
		return
	}
	p.told[fix.ID] = true
	width := min(resolutionWidth, max(p.limit/5, leastWidth))
	p.printf(" %s\n  %s\n", oneLine(fix.Pattern, min(width, templateWidth)), oneLine(fix.Resolution, width))
}

// needsAdvice reports whether the page says how to record a fix for its cause.
func (p *page) needsAdvice() bool {
	c := p.Cause()
	if c == nil || p.limit < terseBelow {
		return false
	}
	return len(c.Fixes) == 0 && !c.counted.Rest
}

// advice says how to record a fix for the cause, if it has none.
func (p *page) advice() string {
	if !p.needsAdvice() {
		return ""
	}
	what, command := p.addCommand()
	return fmt.Sprintf("No known fix. Once it is solved, record %s:\n  %s\n", what, command)
}

// addCommand returns the command that records a fix for the cause. A summary such as "2 errors" is not offered as the
// pattern, since that fix would come back for every failure that ends the same way.
func (r *Report) addCommand() (what, command string) {
	what, pattern := "it", r.Cause().Pattern
	if r.cause != nil && r.cause.Says == line.Summary && pattern == text.Squeeze(r.Cause().Message) {
		what, pattern = "it under the line that names the cause", blank
	}
	return what, fmt.Sprintf("memkeep add --pattern %s --resolution %s", shellQuote(pattern), shellQuote(blank))
}

// shellQuote makes one word of s, in which a POSIX shell expands nothing.
func shellQuote(s string) string {
	if strings.Contains(s, "'") && !strings.ContainsAny(s, "\"$`\\!") {
		return `"` + s + `"`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// oneLine makes text from outside the log safe for a terminal and for the layout.
func oneLine(s string, width int) string {
	return text.ClipWords(input.Clean(text.Squeeze(s)), width)
}
