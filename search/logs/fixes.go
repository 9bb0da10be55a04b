package logs

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
	"github.com/memkeep/memkeep/search/logs/internal/match"
)

const (
	// A fix is shown from this confidence, which is higher for what may be no error at all.
	sureOfError = 0.6
	sureOfOther = 0.8
	maxFixes    = 2
	// fewClusters is how short a log must be for even its untroubled lines to be looked up.
	fewClusters = 20
	// nearLines is how many lines on each side of an event may say what it leaves out.
	nearLines = 3
	// blank stands in a suggested command for what the reader is to fill in.
	blank = "..."
)

// Fix is a remembered resolution of an error.
type Fix struct {
	ID, Pattern, Resolution string
	// Confidence says how surely the pattern describes the cluster, from 0.6 to 1.
	Confidence float64
}

// FindFixes fills the Fixes of the first clusters that tell of trouble, in at most limit searches.
// The search is given an event's own words, redacted and without header or
// frames, and returns the nearest learnings. Of those, FindFixes keeps the ones
// whose pattern describes the event, and sets their confidence.
func (r *Report) FindFixes(limit int, search func(words string) ([]Fix, error)) error {
	for i := range r.Clusters {
		c := &r.Clusters[i]
		troubled := c.counted.Level >= line.Warn || c.counted.Level == line.None && (c.counted.Strength > 0 || len(r.Clusters) <= fewClusters)
		if !troubled || c.counted.Rest {
			continue
		}
		if limit--; limit < 0 {
			break
		}
		messages := r.messages(c)
		candidates, err := search(strings.Join(messages, "\n"))
		if err != nil {
			return err
		}
		if c.Fixes = nil; len(candidates) > 0 {
			c.Fixes = verify(c, match.NewEvent(messages, c.Sample, r.neighbours(c)), candidates)
		}
	}
	return nil
}

// verify returns the best candidate, if it is good enough, and any that are nearly as good. Beside a pattern that the
// event holds whole, one that it does not is about something else.
func verify(c *Cluster, event *match.Event, candidates []Fix) []Fix {
	sure := sureOfOther
	if c.counted.Level >= line.Error {
		sure = sureOfError
	}
	var fixes []Fix
	for _, fix := range candidates {
		fix.Confidence = math.Round(100*event.Confidence(fix.Pattern)) / 100
		if resolution := strings.TrimSpace(fix.Resolution); fix.Confidence >= sure && resolution != "" && resolution != blank {
			fixes = append(fixes, fix)
		}
	}
	slices.SortStableFunc(fixes, func(a, b Fix) int { return cmp.Compare(b.Confidence, a.Confidence) })
	fixes = slices.CompactFunc(fixes, func(a, b Fix) bool { return a.ID == b.ID })
	if len(fixes) == 0 {
		return nil
	}
	least := fixes[0].Confidence
	if least < 1 {
		least -= 0.1
	}
	return slices.DeleteFunc(fixes[:min(len(fixes), maxFixes)], func(fix Fix) bool { return fix.Confidence < least })
}

// messages returns what happened, and then why, if another line says so.
func (r *Report) messages(c *Cluster) []string {
	return strings.Split(r.options.Redact(c.counted.Words), "\n")
}

// neighbours returns the lines around the start of a cluster's first event, as far as they were kept.
func (r *Report) neighbours(c *Cluster) []string {
	file, _ := r.locate(c.FirstLine)
	from, to := max(c.FirstLine-nearLines, file.FirstLine), min(c.FirstLine+nearLines+1, file.FirstLine+file.Lines)
	var texts []string
	for _, l := range r.kept[keptFrom(r.kept, from):keptFrom(r.kept, to)] {
		texts = append(texts, r.options.Redact(text.ClipWords(l.Text, mask.MaxMessage)))
	}
	return texts
}
