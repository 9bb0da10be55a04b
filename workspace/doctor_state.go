package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/indexing"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// This file holds the doctor's checks of what the workspace stores.

func (e *examination) checkConfig(context.Context) string {
	if _, err := evidence.ParseTTL(e.access.Getenv(evidence.TTLVariable)); err != nil {
		e.report(SeverityProblem, "unset "+evidence.TTLVariable, "%v", err)
	}
	path := e.shellPath(e.ConfigPath())
	config, err := e.Config()
	if err != nil {
		e.report(SeverityProblem, fmt.Sprintf("correct it, or fall back on the defaults: mv %s %s.broken", path, path), "%v", err)
		return ""
	}
	e.env.Config = config
	if _, err := os.Stat(e.ConfigPath()); err != nil {
		return "the defaults apply"
	}
	return path + " is valid"
}

func (e *examination) checkFiles(context.Context) string {
	var counts Counts
	before := len(e.findings)
	err := e.access.Store.View(e.env, func(tx *store.Tx) error {
		e.findings, counts = e.findings[:before], tx.Counts() // a view may run twice
		for _, warning := range tx.Warnings {
			e.reportUnreadable(warning)
		}
		if health := tx.Memory().Health(); health != "" {
			if _, err := schema.ParseHealth(health); err != nil {
				e.report(SeverityWarning, "memkeep state set health_status.overall HEALTHY", "health_status.overall: %v", err)
			}
		}
		if lock := lockState(tx.Memory().InfraLock()); lock.Locked && lock.ExpiresAt == nil {
			e.report(SeverityWarning, "memkeep lock release --force", "the infra lock is %.300s", lock)
		}
		if auditOverdue(tx) {
			e.report(SeverityWarning, "memkeep apply-policies", "the weekly policy run is overdue")
		}
		if edits := unauthorized(tx); len(edits) > 0 {
			e.report(SeverityWarning, "memkeep history", "direct edits that their persona had no right to make were kept; the last: %.300s", edits[len(edits)-1].Reason)
		}
		return nil
	})
	if err != nil {
		e.reportUnreadable(err)
	}
	if kept := e.access.Store.Quarantined(); len(kept) > 0 {
		e.report(SeverityWarning, "once you have looked: rm -r "+e.shellPath(e.access.Store.Local("quarantine")),
			"repairs have kept the bytes of broken files, the last in %s", e.shellPath(kept[len(kept)-1]))
	}
	return fmt.Sprintf("valid, with %d in L1, %d in L2 and %d in L3", counts.L1, counts.L2, counts.L3)
}

func (e *examination) reportUnreadable(err error) {
	fix := Hint(access.Explain(err))
	if invalid, ok := errors.AsType[*store.InvalidError](err); ok || errors.Is(err, store.ErrMissing) {
		if fix = "memkeep repair"; ok && invalid.Manual {
			fix = "correct it by hand, or salvage its whole learnings: memkeep repair"
		}
	}
	e.report(SeverityProblem, fix, "%v", err)
}

// checkSecrets reads every learning, since a forgotten one is still in the file that git commits.
func (e *examination) checkSecrets(context.Context) string {
	const most = 20
	before, more := len(e.findings), 0
	seen := e.look(func(tx *store.Tx) {
		e.findings, more = e.findings[:before], 0
		if kinds := access.SecretsIn(tx.Memory().Fields); kinds != "" {
			e.report(SeverityProblem, "rotate it, then overwrite it: memkeep state set PATH VALUE", "the state in %s holds a secret (%s); `memkeep state get` masks it", store.MemoryName, kinds)
		}
		for l := range tx.All() {
			switch kinds := access.SecretsIn(l.Value()); {
			case kinds == "":
			case len(e.findings)-before >= most:
				more++
			default:
				e.report(SeverityProblem, "rotate it, then: memkeep purge "+access.InCommand(l.ID())+" --yes", "%.100s holds a secret (%s)", l.ID(), kinds)
			}
		}
	})
	if more > 0 {
		e.report(SeverityProblem, "mend those above, then: memkeep doctor", "%d more learnings hold a secret", more)
	}
	if !seen {
		return ""
	}
	return "none in the state or the learnings"
}

// checkIndex brings the index up to date, as a search would, and then has it find an archived learning.
func (e *examination) checkIndex(ctx context.Context) string {
	var archived int
	var stale, blind error
	seen := e.look(func(tx *store.Tx) {
		archived = tx.Archive.Summary().L2 + tx.Archive.Summary().L3
		stale, blind = nil, nil
		if archived > 0 {
			stale = indexing.Update(ctx, e.access, tx, nil)
			blind = indexing.Probe(ctx, e.access, tx)
		}
	})
	rebuild := "rm -r " + e.shellPath(indexing.Dir(e.access))
	switch {
	case !seen:
		return ""
	case archived == 0:
		return "the archive is empty, so none is needed"
	case blind != nil:
		e.report(SeverityProblem, rebuild, "%v", blind)
	case stale != nil:
		e.report(SeverityWarning, rebuild, "%v; searches still answer, but slowly", stale)
	}
	return fmt.Sprintf("up to date, with %d archived", archived)
}

func (e *examination) checkModel(ctx context.Context) string {
	status := CheckModel(ctx, e.access.Getenv)
	files, _ := os.ReadDir(status.Path)
	switch {
	case status.Ready:
	case status.Endpoint == "" && len(files) == 0:
		return "none, so search goes by words; `memkeep model pull` adds search by meaning"
	case status.Endpoint == "":
		e.report(SeverityWarning, "memkeep model pull", "%s", status.Problem)
	default:
		e.report(SeverityWarning, "start the endpoint, then: memkeep model status", "%s", status.Problem)
	}
	return status.Model + " is ready"
}
