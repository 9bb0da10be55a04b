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

// fixes writes the known fixes, the draft and the related learnings of a cluster, each in full once.
func (p *page) fixes(c *Cluster) {
	for _, fix := range c.Fixes {
		p.fix(knownFixHeading, fix)
	}
	if c.Draft != nil {
		p.printf("%s:\n  %s\n", c.Draft.heading(), oneLine(c.Draft.Text, p.resolutionRoom()))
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
	width := p.resolutionRoom()
	p.printf(" %s\n  %s\n", oneLine(fix.Pattern, min(width, templateWidth)), oneLine(fix.Resolution, width))
}

func (p *page) resolutionRoom() int { return min(resolutionWidth, max(p.limit/5, leastWidth)) }

// heading gives a draft's record and its caution, which so stay when a small budget cuts its text.
func (d *Draft) heading() string {
	record := text.TrackRecord(d.Worked, d.Failed)
	if d.Destructive {
		record += "; destructive, so check it first"
	}
	return "What worked last time (" + record + ")"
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
// pattern, since that fix would come back for every failure that ends the same way. Nor is a bare "AssertionError",
// which says too little for any log to match it.
func (r *Report) addCommand() (what, command string) {
	cause := r.Cause()
	if cause.Draft != nil {
		return "that, if it helped", "memkeep accept " + shellQuote(oneLine(cause.Draft.ErrorID, templateWidth))
	}
	what, pattern := "it", cause.Pattern
	isSummary := r.cause != nil && r.cause.Says == line.Summary && pattern == text.Squeeze(cause.Message)
	if isSummary || !NewMatcher(nil).IsSpecific(pattern) {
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
