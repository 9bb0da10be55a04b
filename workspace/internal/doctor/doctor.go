// Package doctor looks for what keeps a workspace from working, and words the fix for each finding. It reads every
// file of the workspace, and changes nothing but local caches and a scratch folder among them.
package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A Severity says how much a [Finding] matters.
type Severity string

// The severities.
const (
	OK      Severity = "ok"
	Warning Severity = "warning"
	Problem Severity = "problem"
)

// A Finding is one result of a [Check], which it names.
type Finding struct {
	Check        string
	Severity     Severity
	Message, Fix string
}

// A Check reports to the exam what is wrong. It returns what to say if it has reported nothing, or "" to say nothing.
type Check func(ctx context.Context, e *Exam) (fine string)

// An Exam is one run of the doctor.
type Exam struct {
	// Access drops its warnings, since what would be one becomes a finding.
	Access   *access.Handle
	Findings []Finding

	env     store.Env // with the default config, until the workspace's own has loaded
	running string    // the name of the check
}

// New starts an exam of a workspace.
func New(h *access.Handle) *Exam {
	return &Exam{Access: h.Quiet(), env: store.Env{Config: schema.DefaultConfig(), Now: h.Now, Persona: h.Persona}}
}

// Run makes one check.
func (e *Exam) Run(ctx context.Context, name string, check Check) {
	before := len(e.Findings)
	e.running = name
	fine := check(ctx, e)
	if fine != "" && len(e.Findings) == before {
		e.Report(OK, "", "%s", fine)
	}
}

// Report adds a finding to the check that is running.
func (e *Exam) Report(severity Severity, fix, format string, args ...any) {
	e.Findings = append(e.Findings, Finding{e.running, severity, redact.Secrets(fmt.Sprintf(format, args...)), redact.Secrets(fix)})
}

// View runs fn on the state. If fn has to run again, what it reported before is dropped. A check may ignore the error,
// which [Files] reports.
func (e *Exam) View(fn func(*store.Tx)) error {
	before := len(e.Findings)
	return e.Access.Store.View(e.env, func(tx *store.Tx) error {
		e.Findings = e.Findings[:before]
		fn(tx)
		return nil
	})
}

// shellPath returns one of the workspace's own paths as a fix names it, from the project's root.
func (e *Exam) shellPath(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, e.Access.Root)), "/")
}
