package sidecar

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A reporter writes the sidecar's log.
type reporter struct {
	log     zerolog.Logger
	problem string // the last one logged, so that it is logged once
}

// polling logs why there are no file events.
func (r *reporter) polling(err error) {
	r.log.Warn().Err(err).Msg("file events are not available; polling instead")
}

// outcome logs a problem when it starts and when it ends. A pass that was only interrupted is no problem.
func (r *reporter) outcome(ctx context.Context, err error) {
	if err != nil && ctx.Err() != nil {
		return
	}
	problem := ""
	if err != nil {
		problem = access.Printable(err.Error())
	}
	if problem == r.problem {
		return
	}
	r.problem = problem
	_, willRepair := repairable(err)
	switch {
	case err == nil:
		r.log.Info().Msg("back to normal")
	case errors.Is(err, store.ErrMissing):
		r.log.Warn().Msg(problem + "; waiting for it (`memkeep repair` brings it back)")
	case willRepair:
		r.log.Warn().Msg(problem + "; repairing it if it stays so")
	default:
		r.log.Error().Str("hint", access.Hint(err)).Msg(problem)
	}
}

// result logs the repairs and the first changes of a pass.
func (r *reporter) result(result store.Result) {
	for _, repair := range result.Repairs {
		r.log.Warn().Str("file", repair.File).Int("salvaged", repair.Salvaged).Int("restored", repair.Restored).
			Int("missing", repair.Missing).Str("quarantine", repair.Quarantine).Msg("repaired")
	}
	const most = 50
	for i, c := range result.Changes {
		if i == most {
			r.log.Info().Int("changes", len(result.Changes)-most).Msg("and more: see `memkeep history`")
			break
		}
		if c.Action == archiver.Unauthorized || c.Action == archiver.Overruled {
			continue // it was logged as a warning
		}
		event := r.log.Info().Str("action", string(c.Action))
		if c.ID != "" {
			event.Str("id", access.Printable(c.ID))
		}
		if c.To != "" {
			event.Str("tier", string(c.To))
		}
		event.Msg(access.Printable(c.Reason))
	}
}
