package logs

import (
	"fmt"
	"unicode/utf8"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// noiseCount is how often an ordinary line must repeat to be worth a count.
const noiseCount = 5

// counts lists the clusters that no excerpt accounts for, and returns how many it had to leave out.
func (p *page) counts(room int) (left int) {
	listed := 0
	for _, c := range p.listing {
		if p.shown[c.counted] {
			continue
		}
		if room <= 0 || !p.isWorthCounting(c, listed) {
			left++
			continue
		}
		entry := p.count(c)
		room -= utf8.RuneCountInString(entry)
		if room < 0 {
			left++
			continue
		}
		if listed == 0 {
			p.printf("\n== counts\n")
		}
		listed++
		p.printf("%s", entry)
		p.fixes(c)
	}
	return left
}

// isWorthCounting reports whether a cluster is listed after as many others. Of many kinds, those that are neither noise
// nor trouble are only listed on request.
func (p *page) isWorthCounting(c *Cluster, listed int) bool {
	asked := p.options.All || p.limit == unlimited
	if asked || len(c.Fixes) > 0 || c.counted.Level >= line.Error {
		return true
	}
	isNoise := c.Count >= noiseCount && c.Template != mask.Wildcard
	isDull := c.counted.Level == line.None && !isNoise && len(p.Clusters) > usualCounts
	return listed < usualCounts && !isDull
}

func (p *page) count(c *Cluster) string {
	level := c.Level + " "
	if c.counted.Level == line.None {
		level = ""
	}
	return fmt.Sprintf("%s× %sat %s: %s\n", text.Number(c.Count), level, p.place(c.FirstLine), text.ClipWords(c.Template, templateWidth))
}

func (p *page) omissions(chosen []int, kinds int) {
	lines := p.Lines - len(chosen)
	for _, l := range p.kept {
		if l.Shape == line.Blank {
			lines--
		}
	}
	if lines == 0 {
		return
	}
	p.printf("\nNot shown: %s.", text.Plural(lines, "line"))
	if p.limit >= terseBelow {
		p.waysToSeeMore(kinds)
	}
	p.printf("\n")
}

func (p *page) waysToSeeMore(kinds int) {
	if kinds > 0 {
		p.printf(" --budget 0 adds %s of event.", text.Plural(kinds, "kind"))
	}
	if p.hidden.clusters > 0 {
		p.printf(" --all adds %s of info and debug (%s).", text.Plural(p.hidden.clusters, "kind"), text.Plural(p.hidden.lines, "line"))
	}
	if kinds == 0 && p.hidden.clusters == 0 {
		p.printf(" --json --line-numbers places each of them.")
	}
}
