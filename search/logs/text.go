package logs

import (
	"math"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

const (
	charsPerToken = 3.5
	// unlimited is the limit of a report with no budget.
	unlimited = math.MaxInt
	// Of the budget, counts are sure of one part in countsShare, or half with Options.All.
	countsShare = 20
	// usualCounts is how many counts are listed unless more are asked for.
	usualCounts = 10
	// cleanEnding is how many of its last lines a log without errors shows.
	cleanEnding = 3
	// lastExitCodes is how many of the exit codes that end a log are always shown.
	lastExitCodes = 2
)

// Text returns the report for a reader who can afford budget tokens, at 3.5 characters each; 0 means no limit. Failures
// come first, verbatim and with their fixes, then the rest as counts, then how much was left out. Of a short log it
// gives only the failures and their fixes, unless the budget is 0 or Options.All is set.
func (r *Report) Text(budget int) string {
	p := newPage(r, limitOf(budget))
	if p.limit == unlimited {
		return p.render(p.order(), unlimited)
	}
	if p.isShort() {
		if short := p.renderShort(); p.fits(short) {
			return short
		}
	}
	order := p.order()
	order = order[:min(len(order), p.limit/4)]
	countsRoom := p.limit / countsShare
	if r.options.All {
		countsRoom = p.limit / 2
	}
	lines := largest(len(order), func(n int) bool { return p.fits(p.render(order[:n], countsRoom)) })
	if lines == 0 && len(order) > 0 && p.fits(p.render(order[:1], 0)) {
		lines = 1
	}
	countsRoom = largest(p.limit, func(room int) bool { return p.fits(p.render(order[:lines], room)) })
	report := p.render(order[:lines], countsRoom)
	if !p.fits(report) { // the budget is too small even for the summary
		return text.Clip(strings.TrimSuffix(report, "\n"), p.limit-1) + "\n"
	}
	return report
}

// limitOf returns the characters that a budget of tokens allows.
func limitOf(budget int) int {
	if budget <= 0 || budget >= math.MaxInt32 {
		return unlimited
	}
	return int(float64(budget) * charsPerToken)
}

func (p *page) fits(report string) bool { return utf8.RuneCountInString(report) <= p.limit }

// largest returns the highest n up to most for which holds is true, or 0.
func largest(most int, holds func(n int) bool) int {
	if holds(most) {
		return most
	}
	return max(0, sort.Search(most, func(n int) bool { return !holds(n) })-1)
}

// order returns the kept lines that the page may show, the most valuable first.
func (p *page) order() []int {
	if p.errors == 0 {
		return p.ending()
	}
	order := p.essentials()
	listed := map[int]bool{}
	for _, i := range order {
		listed[i] = true
	}
	// A line that says just what another does comes last, and not at all if it is noise.
	var repeats []int
	said := map[string]bool{}
	for _, i := range excerpt.Order(p.kept) {
		switch l := p.kept[i]; {
		case listed[i]:
		case !said[l.Text]:
			order = append(order, i)
		case l.Cluster.Count <= usualCounts:
			repeats = append(repeats, i)
		}
		said[p.kept[i].Text] = true
	}
	return append(order, repeats...)
}

// ending returns the last lines of the log, from its end back to a record of info or debug.
func (p *page) ending() []int {
	var ending []int
	for i := len(p.kept) - 1; i >= 0 && len(ending) < cleanEnding; i-- {
		l := p.kept[i]
		if l.Shape == line.Blank {
			continue
		}
		if l.Record && l.Cluster.Level.Quiet() {
			break
		}
		ending = append(ending, i)
	}
	return ending
}

// essentials returns the lines that come whatever the budget: the cause, the errors with a fix, and the last exit codes.
func (p *page) essentials() []int {
	var lines []int
	listed := map[int]bool{}
	for i, c := range p.Clusters[:p.errors] {
		if at, kept := p.leads[c.counted]; kept && (i == 0 || len(c.Fixes) > 0) {
			lines = append(lines, at)
			listed[at] = true
		}
	}
	exitCodes := 0
	for i := len(p.kept) - 1; i >= 0 && exitCodes < lastExitCodes; i-- {
		l := p.kept[i]
		endsCommand := l.Verdict == line.Failed && l.Seed > 0 && !l.Logged
		if endsCommand && !listed[i] && l.Cluster.Count <= usualCounts {
			lines = append(lines, i)
			exitCodes++
		}
	}
	return lines
}
