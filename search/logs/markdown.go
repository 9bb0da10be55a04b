package logs

import (
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/input"
)

// maxSummaryErrors is how many errors a summary spells out.
const maxSummaryErrors = 5

// Markdown returns a summary for a job or a comment: the cause with its fixes, the other errors that have a reason or a
// fix of their own, and the report of Text within the budget, folded. Whatever comes from a log or a learning is set as
// code, so that none of it becomes a link, a mention or markup.
func (r *Report) Markdown(budget int) string {
	p := newPage(r, unlimited)
	if r.failedSilently() {
		p.printf("### %s\n\n", silentFailure)
	} else if r.Cause() == nil {
		p.printf("### No errors found\n\n")
	}
	for i, c := range p.mainErrors(maxSummaryErrors) {
		heading := "#### Another error"
		if i == 0 {
			heading = "### Cause"
		}
		p.printf("%s\n\n%s\n", heading, codeBlock(text.ClipWords(c.Message, failureWidth)))
		p.markdownFixes(knownFixHeading, c.Fixes)
		if c.Draft != nil {
			p.printf("**%s:**\n\n%s\n", c.Draft.heading(), codeBlock(oneLine(c.Draft.Text, 4*resolutionWidth)))
		}
		p.markdownFixes(relatedHeading, c.Related)
		if i == 0 && p.needsAdvice() {
			what, command := r.addCommand()
			p.printf("No known fix. Once it is solved, record %s:\n\n%s\n", what, codeBlock(command))
		}
	}
	p.printf("<details><summary>%s</summary>\n\n%s\n</details>\n", p.totals(), codeBlock(r.Text(budget)))
	return p.out.String()
}

func (p *page) markdownFixes(heading string, fixes []Fix) {
	for _, fix := range fixes {
		var lines []string
		for l := range strings.Lines(text.ClipWords(fix.Resolution, 4*resolutionWidth)) {
			lines = append(lines, input.Clean(strings.TrimSuffix(l, "\n")))
		}
		id, pattern := codeSpan(oneLine(fix.ID, templateWidth)), codeSpan(oneLine(fix.Pattern, templateWidth))
		p.printf("**%s:** %s (confidence %.2f) %s\n\n%s\n", heading, id, fix.Confidence, pattern, codeBlock(strings.Join(lines, "\n")))
	}
}

func codeBlock(s string) string {
	fence := fenceFor(s, 3)
	return fence + "text\n" + strings.TrimSuffix(s, "\n") + "\n" + fence + "\n"
}

// codeSpan sets one line as code.
func codeSpan(s string) string {
	fence := fenceFor(s, 1)
	if s == "" || len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// fenceFor returns more backticks than s has in a row, and at least the given number.
func fenceFor(s string, least int) string {
	run := 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
