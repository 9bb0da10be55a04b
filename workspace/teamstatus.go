package workspace

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/doctor"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// TeamStatus is how this machine stands with its team. It is known without asking the database.
type TeamStatus struct {
	// Database is host, port and name, without user or password.
	Database  string `json:"database"`
	Workspace string `json:"workspace"`
	// SyncedAt is the time of the last complete exchange.
	SyncedAt time.Time `json:"synced_at,omitzero"`
	Waiting  Waiting   `json:"waiting"`
	// Problem says what is wrong with the settings, or why the last exchange failed.
	Problem string `json:"problem,omitempty"`
}

// Waiting is what this machine has yet to send to its team.
type Waiting struct {
	Learnings int  `json:"learnings"`
	Purges    int  `json:"purges"`
	State     bool `json:"state"`
	Evidence  int  `json:"evidence"`
	// Since is when the oldest of it happened. It is zero if nothing waits.
	Since time.Time `json:"since,omitzero"`
}

// String says in a few words what waits, and since when.
func (w Waiting) String() string {
	var parts []string
	count := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", n, many))
		}
	}
	count(w.Learnings, "learning", "learnings")
	count(w.Purges, "purge", "purges")
	count(w.Evidence, "piece of evidence", "pieces of evidence")
	if w.State {
		parts = append(parts, "health and handoff")
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", ") + ", since " + w.Since.Local().Format(time.DateTime)
}

// teamStatus returns nil if no database is configured.
func (w *Workspace) teamStatus() *TeamStatus {
	if !team.Configured(w.access) {
		return nil
	}
	r, err := team.Open(w.access, access.Anyone)
	if err != nil {
		return &TeamStatus{Problem: Printable(err.Error())}
	}
	found, err := r.Waiting()
	if err != nil {
		found.Problem = err.Error()
	}
	second := func(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
	return &TeamStatus{
		Database: r.Target.String(), Workspace: r.Target.Workspace, SyncedAt: second(found.SyncedAt), Problem: Printable(found.Problem),
		Waiting: Waiting{found.Learnings, found.Purges, found.State, found.Evidence, second(found.Since)},
	}
}

func (w *Workspace) examineTeam(ctx context.Context, e *doctor.Exam) string {
	status := w.teamStatus()
	if status == nil {
		if e.Access.Store.TeamNotes().Joined {
			return "this workspace has been part of a team, but " + db.URLVariable + " is not set here, so it works alone"
		}
		return ""
	}
	r, err := team.Open(e.Access, access.Anyone)
	if err != nil {
		e.Report(SeverityProblem, Hint(err), "%v", err)
		return ""
	}
	if err := team.Explain(r.CheckName(), ""); err != nil {
		e.Report(SeverityProblem, Hint(err), "%v", err)
		return ""
	}
	var lock db.Lock
	conn, err := r.Connect(ctx)
	if err == nil {
		defer conn.Close()
		lock, err = conn.Lock(ctx)
	}
	if err = team.Explain(err, "check the server and the network; until then the infra lock is refused, and changes wait"); err != nil {
		e.Report(SeverityProblem, Hint(err), "%v", err)
	} else if skew := lock.Seen.Sub(lock.ReadAt); skew.Abs() > time.Minute {
		e.Report(SeverityWarning, "set the clock that is wrong", "this machine's clock differs from the database's by %s, so learnings age wrongly; the infra lock is not affected", skew.Abs().Round(time.Second))
	}
	if since := status.Waiting.Since; !since.IsZero() && (err != nil || !w.Watched() || time.Since(since) > time.Minute) {
		e.Report(SeverityWarning, "memkeep sync", "waiting to be sent: %s", status.Waiting)
	}
	return fmt.Sprintf("%s at %s answers, and nothing is overdue to be sent", status.Workspace, status.Database)
}
