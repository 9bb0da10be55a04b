package logs

import (
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// shortLines is the length of a log that its reader has already seen whole.
const shortLines = 10

func (p *page) isShort() bool {
	isOneWholeInput := len(p.Files) == 1 && p.Files[0].Notice == ""
	return isOneWholeInput && p.Lines <= shortLines && !p.options.All
}

// renderShort writes the cause with its fix or one hint, and then only what else has a reason or a fix of its own.
func (p *page) renderShort() string {
	p.reset()
	if p.errors == 0 {
		p.summary()
	}
	for i := range p.Clusters {
		c := &p.Clusters[i]
		lead := p.headline(c)
		isWarning := p.errors == 0 && c.counted.Level == line.Warn
		switch {
		case lead == nil:
		case c == p.Cause():
			p.shortEvent(lead)
			p.fixesOrHint(c)
		case len(c.Fixes) > 0, p.standsAlone(c), isWarning:
			p.line(lead)
			p.fixes(c)
		}
	}
	return p.out.String()
}

// fixesOrHint writes the known fixes of the cause. With none, its hint is the draft and what is related, or else how
// to record a fix.
func (p *page) fixesOrHint(c *Cluster) {
	switch {
	case c.Draft != nil, len(c.Related) > 0:
		p.printf("No known fix. ")
	case p.needsAdvice():
		what, command := p.addCommand()
		p.printf("No known fix. Once it is solved, record %s: %s\n", what, command)
	}
	p.fixes(c)
}

// shortEvent writes the event of a headline, without its frames.
func (p *page) shortEvent(headline *excerpt.Line) {
	for _, l := range p.eventOf(headline) {
		switch l.Shape {
		case line.Blank, line.Frame, line.Traceback, line.Stack, line.Rule, line.BoxTop, line.BoxBottom:
			if l != headline {
				continue
			}
		}
		p.line(l)
	}
}
