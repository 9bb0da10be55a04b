package workspace

import (
	"context"

	"github.com/memkeep/memkeep/workspace/internal/doctor"
)

// A Severity says how much a [Finding] matters.
type Severity = doctor.Severity

// The severities.
const (
	SeverityOK      = doctor.OK      // all is well
	SeverityWarning = doctor.Warning // memkeep works, but not as well as it could
	SeverityProblem = doctor.Problem // something does not work, or is exposed
)

// A Finding is one result of [Workspace.Doctor]: the Check that was made, its Severity and Message, and the Fix to run
// in the project's root.
type Finding = doctor.Finding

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
	return exam.Findings
}
