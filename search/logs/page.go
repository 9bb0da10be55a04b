package logs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/cluster"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/input"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Widths, in bytes, at which text is cut.
const (
	failureWidth    = 500
	contextWidth    = 200
	templateWidth   = 140
	resolutionWidth = 700
	// terseBelow is the limit under which the advice is left out.
	terseBelow = 900
)

// page writes a report as text. Report.Text has it try several selections, to find the largest that fits.
type page struct {
	*Report
	limit            int
	errors, warnings int // kinds of each; the errors are the first of Clusters
	clusters         map[*cluster.Cluster]*Cluster
	leads            map[*cluster.Cluster]int // the kept line that best shows each
	redacted         map[*excerpt.Line]string
	advice           string
	listing          []*Cluster // those with a fix first

	out   strings.Builder
	shown map[*cluster.Cluster]bool
	told  map[string]bool // the fixes that stand in full, by id
}

func newPage(r *Report, limit int) *page {
	p := &page{Report: r, limit: limit, clusters: map[*cluster.Cluster]*Cluster{}, leads: map[*cluster.Cluster]int{}, redacted: map[*excerpt.Line]string{}}
	for i := range r.Clusters {
		c := &r.Clusters[i]
		p.clusters[c.counted] = c
		p.listing = append(p.listing, c)
		if c.counted.Level >= line.Error {
			p.errors++
		} else if c.counted.Level == line.Warn {
			p.warnings++
		}
	}
	slices.SortStableFunc(p.listing, func(a, b *Cluster) int { return min(1, len(b.Fixes)) - min(1, len(a.Fixes)) })
	for i, l := range r.kept {
		if best, ok := p.leads[l.Cluster]; l.Lead > 0 && (!ok || l.Lead > r.kept[best].Lead) {
			p.leads[l.Cluster] = i
		}
	}
	if p.errors > 0 && len(r.Clusters[0].Fixes) == 0 && !r.Clusters[0].counted.Rest && limit >= terseBelow {
		p.advice = p.advise(&r.Clusters[0])
	}
	return p
}

// advise says how to record a fix for c. A summary such as "2 errors" is not offered as the pattern, since that fix
// would come back for every failure that ends the same way.
func (p *page) advise(c *Cluster) string {
	what, pattern := "it", c.Pattern
	if at, ok := p.leads[c.counted]; ok && p.kept[at].Summary || pattern == "" {
		what, pattern = "it under the line that names the cause", blank
	}
	return fmt.Sprintf("No known fix. Once it is solved, record %s:\n  memkeep add --pattern %s --resolution %s\n", what, shellQuote(pattern), shellQuote(blank))
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.out, format, args...) }

// render writes the chosen lines, and counts in up to room characters.
func (p *page) render(chosen []int, room int) string {
	p.out.Reset()
	p.shown, p.told = map[*cluster.Cluster]bool{}, map[string]bool{}
	p.summary()
	sameInput := func(a, b int) bool {
		_, at := p.locate(b)
		return b-a < at
	}
	for i, e := range excerpt.Gather(p.kept, chosen, sameInput) {
		if p.excerpt(e); i == 0 {
			p.printf("%s", p.advice)
		}
	}
	p.omissions(chosen, p.counts(room))
	return p.out.String()
}

func (p *page) summary() {
	for _, f := range p.Files {
		if f.Notice != "" {
			p.printf("%s: %s\n", input.Clean(f.label()), f.Notice)
		}
	}
	if p.Lines == 0 {
		if p.out.Len() == 0 {
			p.printf("The log is empty.\n")
		}
		return
	}
	p.printf("%s", plural(p.Lines, "line"))
	if len(p.Files) > 1 {
		p.printf(" in %d files", len(p.Files))
	}
	if p.errors == 0 {
		p.printf(": no errors found")
	} else {
		p.printf(": %s of error", plural(p.errors, "kind"))
	}
	if p.warnings > 0 {
		p.printf(", %s of warning", plural(p.warnings, "kind"))
	}
	p.printf(".\n")
}

func (p *page) excerpt(e excerpt.Excerpt) {
	p.heading(e)
	for i, l := range e.Lines {
		mark := ' '
		if l.Strength >= line.Likely {
			mark = '>'
		}
		_, number := p.locate(l.Number)
		p.printf("%d%c %s\n", number, mark, p.lineText(l, p.width(l)))
		if i+1 == len(e.Lines) || e.Lines[i+1].Event != l.Event {
			p.endEvent(e, l)
		}
	}
}

// width gives more room to the line that best shows its kind.
func (p *page) width(l *excerpt.Line) int {
	if p.limit == math.MaxInt || l.Lead > 0 && &p.kept[p.leads[l.Cluster]] == l {
		return failureWidth
	}
	return contextWidth
}

// endEvent prints the fixes of the event that ends at l, the first time that its kind is shown.
func (p *page) endEvent(e excerpt.Excerpt, l *excerpt.Line) {
	c := p.clusters[l.Cluster]
	if c == nil || p.shown[l.Cluster] {
		return
	}
	// A cluster that repeats still needs its count, unless the heading gave it.
	p.shown[l.Cluster] = c.Count == 1 || l.Cluster == e.Lead.Cluster && e.Lead.Lead > 0 || len(c.Fixes) > 0
	p.fixes(c)
}

// heading names the failure, and quotes it if context would come before it.
func (p *page) heading(e excerpt.Excerpt) {
	c := e.Lead.Cluster
	if e.Lead.Lead == 0 || c.Level < line.Warn {
		if last := e.Lines[len(e.Lines)-1]; p.isEnding(last) {
			p.printf("\n== end of %s\n", p.inputName(last.Number))
		} else {
			p.printf("\n== %s\n", p.place(e.Lines[0].Number))
		}
		return
	}
	p.printf("\n== %s at %s", c.Level, p.place(e.Lead.Number))
	if c.Count > 1 && !c.Rest {
		p.printf(", %s times, last at %s", grouped(c.Count), p.place(c.Last))
	}
	if listed := p.clusters[c]; listed != nil && e.Lead.Record && len(e.Lead.Text) > failureWidth { // its message may be cut off
		p.printf(": %s", input.Clip(listed.Template, templateWidth))
	} else if slices.Index(e.Lines, e.Lead) > 2 && len(p.shown) == 0 {
		p.printf(": %s", strings.TrimSpace(p.lineText(e.Lead, templateWidth)))
	}
	p.printf("\n")
}

func (p *page) isEnding(l *excerpt.Line) bool {
	f, number := p.locate(l.Number)
	return f.Lines-number < 3
}

func (p *page) inputName(number int) string {
	if f, _ := p.locate(number); len(p.Files) > 1 {
		return input.Clean(f.label())
	}
	return "the log"
}

// lineText redacts a line before it is cut, so that no secret is cut out of recognition.
func (p *page) lineText(l *excerpt.Line, width int) string {
	text, ok := p.redacted[l]
	if !ok {
		text = p.options.Redact(input.Cut(l.Text, 16*failureWidth))
		p.redacted[l] = text
	}
	return input.Clip(text, min(width, max(p.limit/4, 60)))
}

func (p *page) fixes(c *Cluster) {
	for _, fix := range c.Fixes {
		p.printf("Known fix: %s (confidence %.2f)", oneLine(fix.ID, templateWidth), fix.Confidence)
		if p.told[fix.ID] {
			p.printf(", as above\n")
			continue
		}
		p.told[fix.ID] = true
		width := min(resolutionWidth, max(p.limit/5, 60))
		p.printf(" %s\n  %s\n", oneLine(fix.Pattern, min(width, templateWidth)), oneLine(fix.Resolution, width))
	}
}

func (p *page) place(number int) string {
	f, at := p.locate(number)
	if len(p.Files) > 1 {
		return input.Clean(f.label()) + ":" + strconv.Itoa(at)
	}
	return "line " + strconv.Itoa(at)
}

// oneLine makes text from outside the log safe for a terminal and for the layout.
func oneLine(s string, width int) string {
	return input.Cut(input.Clean(strings.Join(strings.Fields(s), " ")), width)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(n) + " " + noun + "s"
}

// grouped writes 12345 as 12,345.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// shellQuote makes one word of s, in which a POSIX shell expands nothing.
func shellQuote(s string) string {
	if strings.Contains(s, "'") && !strings.ContainsAny(s, "\"$`\\!") {
		return `"` + s + `"`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
