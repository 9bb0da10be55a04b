package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/audit"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/indexing"
	"github.com/memkeep/memkeep/workspace/internal/locks"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Config checks the config and the settings in the environment. The later checks use the config if it loads.
func Config(_ context.Context, e *Exam) string {
	if _, err := evidence.ParseTTL(e.Access.Getenv(evidence.TTLVariable)); err != nil {
		e.Report(Problem, "unset "+evidence.TTLVariable, "%v", err)
	}
	path := e.shellPath(e.Access.ConfigPath())
	config, err := e.Access.Config()
	if err != nil {
		e.Report(Problem, fmt.Sprintf("correct it, or fall back on the defaults: mv %s %s.broken", path, path), "%v", err)
		return ""
	}
	e.env.Config = config
	if _, err := os.Stat(e.Access.ConfigPath()); err != nil {
		return "the defaults apply"
	}
	return path + " is valid"
}

// Files checks that memory.json and the archive can be read, and that their state is sound.
func Files(_ context.Context, e *Exam) string {
	var counts store.Counts
	err := e.View(func(tx *store.Tx) {
		counts = tx.Counts()
		for _, warning := range tx.Warnings {
			e.reportUnreadable(warning)
		}
		e.reportState(tx)
	})
	if err != nil {
		e.reportUnreadable(err)
	}
	if _, err := locks.Granted(e.Access); err != nil {
		e.Report(Problem, access.Hint(err), "the locks cannot be read: %v", err)
	}
	if kept := e.Access.Store.Quarantined(); len(kept) > 0 {
		e.Report(Warning, "once you have looked: rm -r "+e.shellPath(e.Access.Store.Local("quarantine")),
			"repairs have kept the bytes of broken files, the last in %s", e.shellPath(kept[len(kept)-1]))
	}
	return fmt.Sprintf("valid, with %d in L1, %d in L2 and %d in L3", counts.L1, counts.L2, counts.L3)
}

func (e *Exam) reportState(tx *store.Tx) {
	if health := tx.Memory().Health(); health != "" {
		if _, err := schema.ParseHealth(health); err != nil {
			e.Report(Warning, "memkeep state set health_status.overall HEALTHY", "health_status.overall: %v", err)
		}
	}
	if lock := tx.Memory().InfraLock(); lock.Locked && lock.ExpiresAt.IsZero() {
		e.Report(Warning, "memkeep lock release --force", "the infra lock is %.300s", locks.Describe(lock))
	}
	if audit.Overdue(tx) {
		e.Report(Warning, "memkeep apply-policies", "the weekly policy run is overdue")
	}
	if edits := access.Unauthorized(tx); len(edits) > 0 {
		e.Report(Warning, "memkeep history", "direct edits that their persona had no right to make were kept; the last: %.300s", edits[len(edits)-1].Reason)
	}
}

func (e *Exam) reportUnreadable(err error) {
	fix := access.Hint(access.Explain(err))
	invalid, isInvalid := errors.AsType[*store.InvalidError](err)
	switch {
	case isInvalid && invalid.Manual:
		fix = "correct it by hand, or salvage its whole learnings: memkeep repair"
	case isInvalid, errors.Is(err, store.ErrMissing):
		fix = "memkeep repair"
	}
	e.Report(Problem, fix, "%v", err)
}

// Secrets looks in the state and in every learning, since a forgotten one is still in the file that git commits.
func Secrets(_ context.Context, e *Exam) string {
	if err := e.View(e.reportSecrets); err != nil {
		return ""
	}
	return "none in the state or the learnings"
}

func (e *Exam) reportSecrets(tx *store.Tx) {
	const mostListed = 20
	if kinds := access.SecretsIn(tx.Memory().Fields); kinds != "" {
		e.Report(Problem, "rotate it, then overwrite it: memkeep state set PATH VALUE",
			"the state in %s holds a secret (%s); `memkeep state get` masks it", store.MemoryName, kinds)
	}
	found := 0
	for l := range tx.All() {
		kinds := access.SecretsIn(l.Value())
		if kinds == "" {
			continue
		}
		found++
		if found <= mostListed {
			e.Report(Problem, "rotate it, then: memkeep purge "+access.InCommand(l.ID())+" --yes", "%.100s holds a secret (%s)", l.ID(), kinds)
		}
	}
	if found > mostListed {
		e.Report(Problem, "mend those above, then: memkeep doctor", "%d more learnings hold a secret", found-mostListed)
	}
}

// Index brings the index up to date, as a search would, and then has it find an archived learning.
func Index(ctx context.Context, e *Exam) string {
	rebuild := "rm -r " + e.shellPath(indexing.Dir(e.Access))
	var archived int
	err := e.View(func(tx *store.Tx) {
		archived = tx.Archive.Summary().L2 + tx.Archive.Summary().L3
		if archived == 0 {
			return
		}
		updateErr := indexing.Update(ctx, e.Access, tx, nil)
		if err := indexing.Probe(ctx, e.Access, tx); err != nil {
			e.Report(Problem, rebuild, "%v", err)
		} else if updateErr != nil {
			e.Report(Warning, rebuild, "%v; searches still answer, but slowly", updateErr)
		}
	})
	switch {
	case err != nil:
		return ""
	case archived == 0:
		return "the archive is empty, so none is needed"
	}
	return fmt.Sprintf("up to date, with %d archived", archived)
}
