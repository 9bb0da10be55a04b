package workspace

import (
	"context"

	"github.com/memkeep/memkeep/workspace/internal/doctor"
)

// A Severity says how much a [Finding] matters.
type Severity string

// The severities.
const (
	SeverityOK      = Severity(doctor.OK)      // all is well
	SeverityWarning = Severity(doctor.Warning) // memkeep works, but not as well as it could
	SeverityProblem = Severity(doctor.Problem) // something does not work, or is exposed
)

// A Finding is one result of [Workspace.Doctor].
type Finding struct {
	// Check names what was looked at, such as "files" or "index".
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Fix is the command that mends it, to run in the project's root, or what to do where no command can.
	Fix string `json:"fix,omitempty"`
}

// Doctor looks for what keeps the workspace from working well. It changes nothing but local caches, and goes on past
// whatever is broken.
func (w *Workspace) Doctor(ctx context.Context) []Finding {
	exam := doctor.New(w.access)
	exam.Run(ctx, "config", doctor.Config) // first, since the others use it
	exam.Run(ctx, "files", doctor.Files)
	exam.Run(ctx, "secrets", doctor.Secrets)
	exam.Run(ctx, "index", doctor.Index)
	exam.Run(ctx, "model", examineModel)
	exam.Run(ctx, "watcher", doctor.Watcher)
	exam.Run(ctx, "team", w.examineTeam)
	exam.Run(ctx, "disk", doctor.Disk)
	exam.Run(ctx, "git", doctor.Git)
	findings := make([]Finding, len(exam.Findings))
	for i, f := range exam.Findings {
		findings[i] = Finding{Check: f.Check, Severity: Severity(f.Severity), Message: f.Message, Fix: f.Fix}
	}
	return findings
}
