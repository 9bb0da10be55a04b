package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A Severity says how much a [Finding] matters.
type Severity string

// The severities.
const (
	SeverityOK      Severity = "ok"      // all is well
	SeverityWarning Severity = "warning" // memkeep works, but not as well as it could
	SeverityProblem Severity = "problem" // something does not work, or is exposed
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

// An examination is one run of the doctor.
type examination struct {
	*Workspace
	env      store.Env
	check    string
	findings []Finding
}

// Doctor looks for what keeps the workspace from working well. It changes nothing but local caches, and goes on past
// whatever is broken.
func (w *Workspace) Doctor(ctx context.Context) []Finding {
	quiet := *w
	quiet.access = w.access.Quiet() // what would be a warning becomes a finding
	e := &examination{Workspace: &quiet, env: store.Env{Config: schema.DefaultConfig(), Now: w.access.Now, Persona: w.access.Persona}}
	// A check reports what is wrong, and returns what to say if nothing is, or "" to say nothing.
	for _, c := range []struct {
		name string
		run  func(context.Context) string
	}{
		{"config", e.checkConfig}, // first, since the others use it
		{"files", e.checkFiles},
		{"secrets", e.checkSecrets},
		{"index", e.checkIndex},
		{"model", e.checkModel},
		{"watcher", e.checkWatcher},
		{"team", e.checkTeam},
		{"disk", e.checkDisk},
		{"git", e.checkGit},
	} {
		before := len(e.findings)
		e.check = c.name
		if fine := c.run(ctx); fine != "" && len(e.findings) == before {
			e.report(SeverityOK, "", "%s", fine)
		}
	}
	return e.findings
}

func (e *examination) report(severity Severity, fix, format string, args ...any) {
	e.findings = append(e.findings, Finding{e.check, severity, redact.Secrets(fmt.Sprintf(format, args...)), fix})
}

// look runs fn on the state, and reports whether it could. If not, checkFiles says why.
func (e *examination) look(fn func(*store.Tx)) bool {
	return e.access.Store.View(e.env, func(tx *store.Tx) error { fn(tx); return nil }) == nil
}

// shellPath returns one of the workspace's own paths as a fix names it, from the project's root.
func (e *examination) shellPath(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, e.access.Root)), "/")
}
