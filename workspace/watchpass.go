package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// How long the watch waits for its next pass, if no file changes before.
const (
	idleWait   = 10 * time.Minute       // for what falls due by the clock
	spoolWait  = 500 * time.Millisecond // for a writer that still holds a displaced file
	retryWait  = 2 * time.Second        // after a failure, and while a command holds the infra lock
	repairWait = 2 * time.Second        // of quiet, before a broken file is repaired
)

// pass merges what the inbox holds and returns how long to wait for the next. Only the first pass returns an error, and
// only one that waiting will not cure.
func (s *sidecar) pass(ctx context.Context) (wait time.Duration, err error) {
	first := !s.started
	s.started = true
	captured := s.inbox.take()
	if s.Standby && s.Watched() {
		return retryWait, nil
	}
	if s.access.Store.Missing() {
		err = store.ErrMissing // a pass would create files in a folder that may be on its way out
	} else {
		wait, err = s.merge(ctx, captured, s.broken != "" && s.inbox.quiet(s.broken) >= repairWait)
	}
	if s.broken = ""; err == nil {
		s.report(nil)
		return wait, nil
	}
	if s.access.Store.Stash(captured) != nil { // as on a full disk, which err reports too
		s.inbox.putBack(captured)
	}
	if first && (disk.IsReadOnly(err) || errors.Is(err, store.ErrNewerFormat)) {
		return 0, err
	}
	if ctx.Err() == nil {
		s.report(err)
	}
	invalid, isInvalid := errors.AsType[*store.InvalidError](err)
	switch {
	case isInvalid && !invalid.Manual:
		s.broken = filepath.Base(invalid.Path)
		return max(repairWait-s.inbox.quiet(s.broken), 0), nil
	case errors.Is(err, ErrInvalidFile), errors.Is(err, store.ErrMissing):
		return idleWait, nil
	}
	return retryWait, nil
}

func (s *sidecar) merge(ctx context.Context, captured []store.Capture, repair bool) (wait time.Duration, err error) {
	env, err := s.access.Env(access.Anyone)
	if err != nil {
		return 0, err
	}
	env.Captured, env.Passive, env.Repair = captured, true, repair
	audited, decayed := false, false
	result, err := s.access.Commit(ctx, env, func(tx *store.Tx) error {
		if wait, audited = nextDue(tx), false; tx.FromGit {
			return nil
		}
		before := len(tx.Changes())
		tx.Expire("")
		if audited = auditDue(tx); audited {
			s.audit(ctx, tx)
		}
		decayed = len(tx.Changes()) > before
		return nil
	})
	if err != nil {
		return 0, err
	}
	s.logResult(result)
	if audited || decayed {
		if err := s.afterPolicies(ctx, result.Own, audited); err != nil {
			s.Log.Error().Err(err).Msg("the policies ran, but their log or the Markdown archive is behind")
		}
	}
	for _, listener := range s.listeners {
		if len(captured) > 0 || len(result.Changes) > 0 || result.Spooled == 0 {
			notify(listener)
		}
	}
	if _, err := os.Stat(s.watchLockPath()); err != nil && !s.Standby { // the folder was deleted and came back
		_ = s.claim(ctx) // two watches do no harm
	}
	if result.Spooled > 0 {
		wait = min(wait, spoolWait)
	}
	return wait, nil
}

// nextDue returns the time until the infra lock may have to be shown as free.
func nextDue(tx *store.Tx) time.Duration {
	switch lock := tx.Memory().InfraLock(); {
	case tx.Notes.Lease != nil && tx.Notes.Lease.Running:
		return retryWait
	case lock.Locked && !lock.ExpiresAt.IsZero():
		return min(idleWait, max(lock.ExpiresAt.Sub(tx.Now), time.Second))
	}
	return idleWait
}

// report logs a problem when it starts and when it ends.
func (s *sidecar) report(err error) {
	problem := ""
	if err != nil {
		problem = Printable(err.Error())
	}
	if problem == s.problem {
		return
	}
	s.problem = problem
	invalid, isInvalid := errors.AsType[*store.InvalidError](err)
	switch {
	case err == nil:
		s.Log.Info().Msg("back to normal")
	case errors.Is(err, store.ErrMissing):
		s.Log.Warn().Msg(problem + "; waiting for it (`memkeep repair` brings it back)")
	case isInvalid && !invalid.Manual:
		s.Log.Warn().Msg(problem + "; repairing it if it stays so")
	default:
		s.Log.Error().Str("hint", Hint(err)).Msg(problem)
	}
}

func (s *sidecar) logResult(result store.Result) {
	for _, r := range result.Repairs {
		s.Log.Warn().Str("file", r.File).Int("salvaged", r.Salvaged).Int("restored", r.Restored).Int("missing", r.Missing).
			Str("quarantine", r.Quarantine).Msg("repaired")
	}
	const most = 50
	for i, c := range result.Changes {
		if i == most {
			s.Log.Info().Int("changes", len(result.Changes)-most).Msg("and more: see `memkeep history`")
			break
		}
		if c.Action == archiver.Unauthorized {
			continue // it was logged as a warning
		}
		event := s.Log.Info().Str("action", string(c.Action))
		if c.ID != "" {
			event.Str("id", Printable(c.ID))
		}
		if c.To != "" {
			event.Str("tier", string(c.To))
		}
		event.Msg(Printable(c.Reason))
	}
}
