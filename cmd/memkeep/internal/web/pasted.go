package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/workspace"
)

const maxLogSize = 8 << 20

// A pastedLog is what the server keeps of a log: its errors, redacted, and none of its other text.
type pastedLog struct {
	lines  int
	cause  *workspace.LogCluster // nil if it has no error
	others []workspace.LogCluster
}

func errLongLog() error {
	return badRequest("give the file to `memkeep analyze-logs`, which takes any size", "the text is over the page's limit of %d MiB", maxLogSize>>20)
}

// analyze reads a log as analyze-logs does, which counts its known fixes as hits and notes its cause in the error log.
func (s *server) analyze(ctx context.Context, log string) (*pastedLog, error) {
	const mostOthers = 5
	if len(log) > maxLogSize {
		return nil, errLongLog()
	}
	report, err := s.workspace.AnalyzeLogs(ctx, []workspace.LogInput{workspace.LogText(log)}, workspace.LogOptions{})
	if err != nil {
		return nil, err
	}
	pasted := &pastedLog{lines: report.Lines}
	if report.Cause() != nil {
		pasted.cause = new(*report.Cause())
		others := slices.DeleteFunc(report.Clusters[1:], func(c workspace.LogCluster) bool { return c.Level != pasted.cause.Level })
		pasted.others = slices.Clone(window(others, 0, mostOthers))
	}
	return pasted, nil
}

// A logAnswer is the cause of a pasted log, and what is known about it.
type logAnswer struct {
	Lines          string
	Cause          *logError
	Fixes, Related []card
	Others         []logError
	// Drafted is the cause as the error log has it now, if it has a draft there.
	Drafted *errorRow
}

type logError struct {
	Text, Where string
	// Fix leads to its first known fix.
	Fix *link
}

func (r *pageBuilder) logAnswer(ctx context.Context) (*logAnswer, error) {
	if r.log == nil {
		return nil, &refusal{http.StatusNotFound, "the page holds that log no longer", "paste it again"}
	}
	answer := &logAnswer{Lines: text.Plural(r.log.lines, "line")}
	cause := r.log.cause
	if cause == nil {
		return answer, nil
	}
	answer.Cause = new(r.logError(*cause))
	answer.Fixes = r.cardsOf(ctx, cause.KnownFixes)
	answer.Related = r.cardsOf(ctx, cause.Related)
	for _, other := range r.log.others {
		answer.Others = append(answer.Others, r.logError(other))
	}
	if cause.Draft == nil {
		return answer, nil
	}
	unsolved, err := r.Errors(ctx, workspace.ErrorQuery{Unsolved: true})
	for _, logged := range unsolved {
		if logged.ID == cause.Draft.ErrorID && logged.Draft != nil {
			answer.Drafted = new(r.errorRow(logged))
		}
	}
	return answer, err
}

func (r *pageBuilder) logError(c workspace.LogCluster) logError {
	shown := logError{Text: whole(c.Sample), Where: "line " + text.Number(c.FirstLine)}
	if c.Count > 1 {
		shown.Where = fmt.Sprintf("%s times, from %s", text.Number(c.Count), shown.Where)
	}
	if len(c.KnownFixes) > 0 {
		id := c.KnownFixes[0].Learning.ID()
		shown.Fix = &link{line(id, shortLine), r.at.Open(id)}
	}
	return shown
}

// cardsOf shows fixes as they are now, and leaves out those that have been forgotten or purged since.
func (r *pageBuilder) cardsOf(ctx context.Context, fixes []workspace.KnownFix) []card {
	var cards []card
	for _, fix := range fixes {
		if c, ok := r.card(ctx, fix.Learning.ID()); ok {
			cards = append(cards, c)
		}
	}
	return cards
}
