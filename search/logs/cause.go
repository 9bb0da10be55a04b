package logs

import (
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/cluster"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Cause returns the error that the report leads with, which is the first of its Clusters. It returns nil if the log
// tells of no failure, if the exit code is 0, or if a failed command printed nothing.
func (r *Report) Cause() *Cluster {
	if len(r.Clusters) == 0 || r.Clusters[0].counted.Level < line.Error {
		return nil
	}
	return &r.Clusters[0]
}

// applyExitCode leaves a command that passed with no error, and one that failed with at least one.
func applyExitCode(code int, all []*cluster.Cluster, kept []excerpt.Line) {
	found := false
	for _, c := range all {
		if c.Level >= line.Error && code == 0 {
			c.Level = line.Warn
		}
		found = found || c.Level >= line.Error
	}
	if code == 0 || found {
		return
	}
	for i := len(kept) - 1; i >= 0; i-- {
		if l := kept[i]; l.Headline {
			l.Cluster.Level, l.Strength = line.Error, line.Likely
			return
		}
	}
}

// describe sets the message and the pattern of a cluster that tells of trouble.
func (r *Report) describe(c *Cluster) {
	if c.counted.Level < line.Warn || c.counted.Rest {
		return
	}
	words := r.options.Redact(c.counted.Words)
	c.Message = words[strings.LastIndexByte(words, '\n')+1:]
	c.Pattern = text.Squeeze(line.WithoutPlace(c.Message))
}
