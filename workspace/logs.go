package workspace

import (
	"context"

	"github.com/memkeep/memkeep/search/logs"
	"github.com/memkeep/memkeep/workspace/internal/recall"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// LogInput is one log: a name, which is empty for a stream, and a function that opens it when its turn comes.
type LogInput = logs.Input

// LogText makes an input of a log that is in memory.
func LogText(text string) LogInput { return logs.TextInput(text) }

// LogOptions adjusts an analysis of logs.
type LogOptions struct {
	// All lists info and debug clusters too.
	All bool
	// LineNumbers fills LogCluster.LineNumbers.
	LineNumbers bool
	// ExitCode is that of the command that wrote the log, or nil if it is not known. A command that passed has no
	// errors, and one that failed has a cause unless it printed nothing.
	ExitCode *int
}

// LogReport is what some logs hold, with secrets redacted. Its line numbers run on from one input to the next.
type LogReport struct {
	Lines int       `json:"lines"`
	Files []LogFile `json:"files"`
	// Clusters has errors first, the likeliest cause of the failure at the front.
	Clusters []LogCluster `json:"clusters"`

	report *logs.Report
}

// LogFile is what was read of one input.
type LogFile struct {
	Name      string `json:"name"`
	FirstLine int    `json:"first_line"`
	Lines     int    `json:"lines"`
	// Notice says why the input was skipped or read only in part.
	Notice string `json:"notice,omitempty"`
}

// LogCluster is one kind of event. Its fields are those of [logs.Cluster].
type LogCluster struct {
	Template   string     `json:"template"`
	Count      int        `json:"count"`
	Level      string     `json:"level"`
	Sample     string     `json:"sample"`
	FirstLine  int        `json:"first_line"`
	KnownFixes []KnownFix `json:"known_fixes"`
	// Related has learnings that may be about a cause with no known fix.
	Related []KnownFix `json:"related"`
	// Draft is what has cleared a cause with no known fix, or nil.
	Draft       *logs.Draft `json:"draft,omitempty"`
	LineNumbers []int       `json:"line_numbers,omitempty"`
	// Message and SuggestedPattern are the Message and Pattern of [logs.Cluster].
	Message          string `json:"message,omitempty"`
	SuggestedPattern string `json:"suggested_pattern,omitempty"`
}

// Cause returns the error that the report leads with, or nil if it has none.
func (r *LogReport) Cause() *LogCluster {
	if r.report.Cause() == nil {
		return nil
	}
	return &r.Clusters[0]
}

// Text returns the report for a prompt or a terminal, within a budget of tokens. A budget of 0 lifts the limit.
func (r *LogReport) Text(budget int) string { return r.report.Text(budget) }

// Markdown returns a summary for a CI job or a comment. The budget is for the part of it that is Text.
func (r *LogReport) Markdown(budget int) string { return r.report.Markdown(budget) }

// Annotations returns the errors as workflow commands of GitHub Actions, with paths relative to the folder root.
func (r *LogReport) Annotations(root string) string { return r.report.Annotations(root) }

// AnalyzeLogs finds the failures in some logs. It needs no workspace, and so knows no fixes.
func AnalyzeLogs(ctx context.Context, inputs []LogInput, opts LogOptions) (*LogReport, error) {
	report, err := readLogs(ctx, inputs, opts)
	if err != nil {
		return nil, err
	}
	return presentLogs(report, nil), nil
}

// AnalyzeLogs finds the failures in some logs, each with its known fixes, which count as hits.
// The logs cannot be read twice, so a memory that cannot be searched is only a warning.
func (w *Workspace) AnalyzeLogs(ctx context.Context, inputs []LogInput, opts LogOptions) (*LogReport, error) {
	report, err := readLogs(ctx, inputs, opts)
	if err != nil {
		return nil, err
	}
	learnings, err := recall.Analyzed(ctx, w.access, report)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		w.access.Warnf("look up known fixes: %v", err)
	}
	return presentLogs(report, learnings), nil
}

func readLogs(ctx context.Context, inputs []LogInput, opts LogOptions) (*logs.Report, error) {
	return logs.Analyze(ctx, inputs, logs.Options{All: opts.All, LineNumbers: opts.LineNumbers, ExitCode: opts.ExitCode, Redact: redact.Secrets})
}

func presentLogs(report *logs.Report, learnings recall.Found) *LogReport {
	out := &LogReport{Lines: report.Lines, Files: []LogFile{}, Clusters: make([]LogCluster, len(report.Clusters)), report: report}
	for _, f := range report.Files {
		out.Files = append(out.Files, LogFile(f))
	}
	for i, c := range report.Clusters {
		out.Clusters[i] = LogCluster{
			Template: c.Template, Count: c.Count, Level: c.Level, Sample: c.Sample, FirstLine: c.FirstLine,
			KnownFixes: presentFixes(c.Fixes, learnings), Related: presentFixes(c.Related, learnings),
			Draft: c.Draft, LineNumbers: c.LineNumbers, Message: c.Message, SuggestedPattern: c.Pattern,
		}
	}
	return out
}
