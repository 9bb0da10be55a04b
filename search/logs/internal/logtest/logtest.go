// Package logtest runs the early stages of an analysis on a small log, for the tests of the later ones. It does no I/O.
package logtest

import (
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/event"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// Lines parses a log and groups it into events, each of which gets a cluster of its own.
func Lines(log string) []*event.Line {
	parser := line.NewParser()
	var lines []*event.Line
	for i, raw := range strings.Split(log, "\n") {
		l := &event.Line{Number: i + 1}
		parser.Parse(&l.Line, raw)
		if i > 0 {
			event.LookAhead(lines[i-1], l)
		}
		lines = append(lines, l)
	}
	grouper := event.Grouper{Emit: func(e *event.Event) {
		c := e.NewCluster()
		c.Count = 1
		c.Lines = len(e.Lines)
		e.Assign(c)
	}}
	for _, l := range lines {
		grouper.Add(l)
	}
	grouper.Flush(len(lines))
	return lines
}
