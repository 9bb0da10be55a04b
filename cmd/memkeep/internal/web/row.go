package web

import (
	"fmt"
	"slices"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// A row is a learning in a list.
type row struct {
	ID, URL             string
	Tier                schema.Tier
	Pattern, Resolution []workspace.Piece
	Created             moment
	Open                bool
	Pinned, Hidden      bool
	// Decay says how long it has left, if that is not long.
	Decay string
	// Confidence is set for a search result.
	Confidence string
	Confident  bool
}

func (r *pageBuilder) row(l schema.Learning) row {
	row := row{
		ID: line(l.ID(), shortLine), URL: r.at.Open(l.ID()), Tier: l.Tier(), Created: momentOf(l.Created(), r.now),
		Pattern: unmarked(l.Pattern()), Resolution: unmarked(l.Resolution()),
		Open: l.ID() == r.at.ID, Pinned: l.Pinned(), Hidden: l.Hidden(),
	}
	if i := slices.IndexFunc(r.decaying, func(s workspace.Shown) bool { return s.Learning.ID() == l.ID() }); i >= 0 {
		row.Decay = timeLeft(r.decaying[i].Retention)
	}
	return row
}

func (r *pageBuilder) resultRow(result workspace.Result) row {
	row := r.row(result.Learning)
	row.Pattern, row.Resolution = result.Pattern.Pieces, result.Resolution.Pieces
	row.Confidence = fmt.Sprintf("%.2f", result.Confidence)
	row.Confident = result.Confidence >= workspace.Confident
	return row
}

func unmarked(stored string) []workspace.Piece {
	shown := line(stored, rowLine)
	if shown == "" {
		return nil
	}
	return []workspace.Piece{{Text: shown}}
}

func timeLeft(r workspace.Retention) string {
	switch {
	case r.CandidateSince != nil:
		return "flagged"
	case *r.Score <= 0:
		return "due"
	}
	return text.Plural(*r.Score, "day") + " left"
}
