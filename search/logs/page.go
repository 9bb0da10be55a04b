package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/cluster"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/input"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Widths, in characters, at which text is cut.
const (
	failureWidth    = 500
	contextWidth    = 200
	templateWidth   = 140
	resolutionWidth = 700
	leastWidth      = 60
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
	listing          []*Cluster // those with a fix first

	out   strings.Builder
	shown map[*cluster.Cluster]bool
	told  map[string]bool // the fixes that stand in full, by id
}

func newPage(r *Report, limit int) *page {
	p := &page{
		Report: r, limit: limit,
		clusters: map[*cluster.Cluster]*Cluster{}, leads: map[*cluster.Cluster]int{}, redacted: map[*excerpt.Line]string{},
	}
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
	slices.SortStableFunc(p.listing, func(a, b *Cluster) int { return cmp.Compare(min(1, len(b.Fixes)), min(1, len(a.Fixes))) })
	for i, l := range r.kept {
		best, seen := p.leads[l.Cluster]
		if l.Lead > 0 && (!seen || l.Lead > r.kept[best].Lead) {
			p.leads[l.Cluster] = i
		}
	}
	return p
}

// headline returns the kept line that best shows a cluster, or nil.
func (p *page) headline(c *Cluster) *excerpt.Line {
	if at, ok := p.leads[c.counted]; ok {
		return &p.kept[at]
	}
	for i := keptFrom(p.kept, c.FirstLine); i < len(p.kept) && p.kept[i].Event == c.FirstLine; i++ {
		if p.kept[i].Headline {
			return &p.kept[i]
		}
	}
	return nil
}

// standsAlone reports whether a cluster is an error that does more than wrap or sum up another.
func (p *page) standsAlone(c *Cluster) bool {
	if c.counted.Level < line.Error {
		return false
	}
	l := p.headline(c)
	if l == nil {
		return false
	}
	isServiceError := l.Logged && l.Declared
	return isServiceError || l.Says == line.Specific
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.out, format, args...) }

func (p *page) reset() {
	p.out.Reset()
	p.shown = map[*cluster.Cluster]bool{}
	p.told = map[string]bool{}
}

// render writes the chosen lines, and counts in up to room characters.
func (p *page) render(chosen []int, room int) string {
	p.reset()
	p.summary()
	sameInput := func(a, b int) bool {
		_, at := p.locate(b)
		return b-a < at
	}
	for i, e := range excerpt.Gather(p.kept, chosen, sameInput) {
		p.excerpt(e)
		if i == 0 {
			p.printf("%s", p.advice())
		}
	}
	left := p.counts(room)
	p.omissions(chosen, left)
	return p.out.String()
}

func (p *page) summary() {
	for _, f := range p.Files {
		if f.Notice != "" {
			p.printf("%s: %s\n", input.Clean(f.label()), f.Notice)
		}
	}
	if p.Lines > 0 {
		p.printf("%s\n", p.totals())
	} else if p.out.Len() == 0 {
		p.printf("The log is empty.\n")
	}
}

// totals says in one sentence how long the log is, and how many kinds of error and warning it has.
func (p *page) totals() string {
	totals := text.Plural(p.Lines, "line")
	if len(p.Files) > 1 {
		totals += fmt.Sprintf(" in %d files", len(p.Files))
	}
	if p.errors == 0 {
		totals += ": no errors found"
	} else {
		totals += ": " + text.Plural(p.errors, "kind") + " of error"
	}
	if p.warnings > 0 {
		totals += ", " + text.Plural(p.warnings, "kind") + " of warning"
	}
	return totals + "."
}

func (p *page) excerpt(e excerpt.Excerpt) {
	p.heading(e)
	for i, l := range e.Lines {
		p.line(l)
		if i+1 == len(e.Lines) || e.Lines[i+1].Event != l.Event {
			p.endEvent(e, l)
		}
	}
}

func (p *page) line(l *excerpt.Line) {
	mark := ' '
	if l.Strength >= line.Likely && !l.Role.Excused() {
		mark = '>'
	}
	_, number := p.locate(l.Number)
	p.printf("%d%c %s\n", number, mark, p.lineText(l, p.width(l)))
}

// width gives more room to the line that best shows its kind.
func (p *page) width(l *excerpt.Line) int {
	if p.limit == unlimited || l.Lead > 0 && &p.kept[p.leads[l.Cluster]] == l {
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
	headed := l.Cluster == e.Lead.Cluster && e.Lead.Lead > 0
	hasOffer := len(c.Fixes)+len(c.Related) > 0 || c.Draft != nil
	p.shown[l.Cluster] = c.Count == 1 || headed || hasOffer
	p.fixes(c)
}

// heading names the failure, and quotes it if context would come before it.
func (p *page) heading(e excerpt.Excerpt) {
	c := e.Lead.Cluster
	if e.Lead.Lead == 0 || c.Level < line.Warn {
		p.contextHeading(e)
		return
	}
	p.printf("\n== %s at %s", c.Level, p.place(e.Lead.Number))
	if c.Count > 1 && !c.Rest {
		p.printf(", %s times, last at %s", text.Number(c.Count), p.place(c.Last))
	}
	mayBeCutOff := e.Lead.Record && len(e.Lead.Text) > failureWidth
	if listed := p.clusters[c]; listed != nil && mayBeCutOff {
		p.printf(": %s", text.Clip(listed.Template, templateWidth))
	} else if len(p.shown) == 0 && followsOtherLines(e) {
		p.printf(": %s", strings.TrimSpace(p.lineText(e.Lead, templateWidth)))
	}
	p.printf("\n")
}

// followsOtherLines reports whether a reader would meet several lines, or another error, before the lead of an excerpt.
func followsOtherLines(e excerpt.Excerpt) bool {
	before := e.Lines[:slices.Index(e.Lines, e.Lead)]
	return len(before) > 2 || slices.ContainsFunc(before, func(l *excerpt.Line) bool { return l.Strength >= line.Likely })
}

func (p *page) contextHeading(e excerpt.Excerpt) {
	f, number := p.locate(e.Lines[len(e.Lines)-1].Number)
	switch {
	case f.Lines-number >= cleanEnding:
		p.printf("\n== %s\n", p.place(e.Lines[0].Number))
	case len(p.Files) > 1:
		p.printf("\n== end of %s\n", input.Clean(f.label()))
	default:
		p.printf("\n== end of the log\n")
	}
}

// lineText redacts a line before it is cut, so that no secret is cut out of recognition.
func (p *page) lineText(l *excerpt.Line, width int) string {
	redacted, ok := p.redacted[l]
	if !ok {
		redacted = p.options.Redact(text.ClipWords(l.Text, 16*failureWidth))
		p.redacted[l] = redacted
	}
	return text.Clip(redacted, min(width, max(p.limit/4, leastWidth)))
}

func (p *page) place(number int) string {
	f, at := p.locate(number)
	if len(p.Files) > 1 {
		return input.Clean(f.label()) + ":" + strconv.Itoa(at)
	}
	return "line " + strconv.Itoa(at)
}
