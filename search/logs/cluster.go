package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/cause"
	"github.com/memkeep/memkeep/search/logs/internal/cluster"
	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// Cluster is one kind of event.
type Cluster struct {
	// Template is the message, with <*> wherever it varies.
	Template string
	// Count counts events, of which one may span many lines.
	Count int
	// Level is "fatal", "error", "warn", "info", "debug" or "none". Where the
	// log gives none, the words of the event may.
	Level string
	// Sample is the first event as the log has it, shortened if it is long.
	Sample    string
	FirstLine int
	// Message is the line of the first event that says what went wrong, whole, without its header or its frames.
	// Pattern is the part of that worth recording in a learning. Only errors and warnings have them.
	Message, Pattern string
	// LineNumbers lists every line of every event, if Options asked for it.
	LineNumbers []int
	// Fixes is filled by Report.FindFixes, best first.
	Fixes []Fix
	// Related has learnings that may be about a cause with no known fix. Report.Recall fills it, best first.
	Related []Fix
	// Draft is what has cleared a cause with no known fix, or nil. The caller sets it.
	Draft *Draft

	counted *cluster.Cluster
}

// fill ranks what the analysis kept, and lists its clusters.
func (r *Report) fill(a *analysis) {
	counted := a.table.Finish()
	r.Lines = a.lines
	r.kept = a.keeper.Lines(a.held...)
	counted = r.rank(counted)
	sortClusters(counted, r.kept)
	masker, describer := mask.New(), cause.NewDescriber()
	for _, c := range counted {
		if c.Level.Quiet() && !r.options.All {
			r.hidden.clusters++
			r.hidden.lines += c.Lines
			continue
		}
		listed := Cluster{
			Template: r.template(masker, c), Count: c.Count, Level: c.Level.String(),
			Sample: r.options.Redact(c.Sample), FirstLine: c.First, LineNumbers: c.Numbers, counted: c,
		}
		if c.Level >= line.Warn && !c.Rest {
			wording := describer.Describe(r.options.Redact(c.Words), listed.Sample)
			listed.Message, listed.Pattern = wording.Message, wording.Pattern
		}
		r.Clusters = append(r.Clusters, listed)
	}
}

// keptFrom returns the index of the first line that has the number or a higher one.
func keptFrom(kept []excerpt.Line, number int) int {
	i, _ := slices.BinarySearchFunc(kept, number, func(l excerpt.Line, number int) int { return cmp.Compare(l.Number, number) })
	return i
}

// template masks the message once it is redacted, as masking would hide from the redactor what it looks for.
func (r *Report) template(masker *mask.Masker, c *cluster.Cluster) string {
	if c.Rest {
		return mask.Wildcard + " (rare events of many kinds)"
	}
	c.Configure(masker)
	var parts []string
	for part := range strings.SplitSeq(r.options.Redact(c.Message), "\n") {
		parts = append(parts, masker.Template(part))
	}
	return strings.Join(parts, event.CauseMark)
}

// sortClusters puts errors first, by how well they would open the report, and the rest by level and count.
func sortClusters(all []*cluster.Cluster, kept []excerpt.Line) {
	leads := map[*cluster.Cluster]float64{}
	for _, l := range kept {
		if l.Lead > 0 && l.Cluster.Level >= line.Error && !l.Cluster.Rest {
			leads[l.Cluster] = max(leads[l.Cluster], l.Lead)
		}
	}
	place := [...]int{line.Fatal: 0, line.Error: 0, line.Warn: 1, line.None: 2, line.Info: 3, line.Debug: 4}
	slices.SortFunc(all, func(a, b *cluster.Cluster) int {
		if order := cmp.Compare(place[a.Level], place[b.Level]); order != 0 {
			return order
		}
		if a.Level >= line.Error && leads[a] != leads[b] {
			return cmp.Compare(leads[b], leads[a])
		}
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.First, b.First))
	})
}
