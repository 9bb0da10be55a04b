package workspace

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

const (
	// teamPoll covers what no event tells of: hits, evidence, and notifications that a pooler or a broken link drops.
	teamPoll = 3 * time.Second
	// After a failure the pause doubles from the first of these to the second.
	teamRetry, teamRetryMost = 250 * time.Millisecond, 5 * time.Second
)

// keepSynced is the job of the watch that makes an exchange whenever the files or the team have changed.
func (w *Workspace) keepSynced(ctx context.Context, changed <-chan struct{}, log zerolog.Logger) {
	if !team.Configured(w.access) {
		return
	}
	target, err := db.Parse(w.access.Getenv(db.URLVariable), w.access.Getenv(db.WorkspaceVariable))
	if err != nil {
		log.Error().Msg(err.Error() + "; nothing is exchanged with the team")
		return
	}
	s := &syncer{Workspace: w, log: log, problem: "not connected yet"}
	defer s.disconnect()
	news := make(chan struct{}, 1)
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() { listen(ctx, target, news) })
	for pause := teamRetry; ctx.Err() == nil; {
		wait, files := teamPoll, changed
		if s.exchangeOnce(ctx) {
			pause = teamRetry
		} else {
			wait, files, pause = pause, nil, min(2*pause, teamRetryMost)
		}
		select {
		case <-ctx.Done():
		case <-files:
		case <-news:
		case <-time.After(wait):
		}
	}
	s.finish(ctx)
}

// listen keeps a connection of its own for the team's notifications. The exchanges report any failure.
func listen(ctx context.Context, target db.Target, news chan<- struct{}) {
	for pause := teamRetry; ctx.Err() == nil; pause = min(2*pause, teamRetryMost) {
		if conn, err := target.Connect(ctx); err == nil {
			_ = conn.Listen(ctx, func() {
				pause = teamRetry
				select {
				case news <- struct{}{}:
				default:
				}
			})
			conn.Close()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// A syncer is the state of keepSynced.
type syncer struct {
	*Workspace
	log     zerolog.Logger
	conn    *db.Conn
	problem string // the last one logged, so that it is logged once
}

func (s *syncer) disconnect() {
	if s.conn != nil {
		s.conn.Close()
	}
}

// exchangeOnce reports whether the exchange was complete.
func (s *syncer) exchangeOnce(ctx context.Context) bool {
	if _, err := os.Stat(s.MemoryPath()); err != nil { // the watch says so, and an exchange would bring the file back
		return false
	}
	r, err := team.Open(s.access, access.Anyone)
	if err == nil && (s.conn == nil || s.conn.Closed()) {
		s.conn, err = r.Connect(ctx)
		err = team.Explain(err, worksOffline)
	}
	if err == nil {
		var result team.Result
		r.Passive = true
		result, err = s.exchange(ctx, r, s.conn)
		s.logResult(result)
	}
	switch {
	case err == nil && s.problem != "":
		s.problem = ""
		s.log.Info().Str("database", r.Target.String()).Str("workspace", r.Target.Workspace).Msg("in step with the team")
	case err == nil, ctx.Err() != nil, err.Error() == s.problem:
	case errors.Is(err, ErrInvalidFile), errors.Is(err, store.ErrMissing): // the watch reports those
	default:
		s.problem = err.Error()
		s.log.Warn().Str("hint", Hint(err)).Msg(Printable(s.problem))
	}
	return err == nil
}

func (s *syncer) logResult(r team.Result) {
	if r.Sent+r.Received+r.Renamed+r.EvidenceSent+r.EvidenceReceived > 0 {
		s.log.Info().Int("sent", r.Sent+r.EvidenceSent).Int("received", r.Received+r.EvidenceReceived).Int("renamed", r.Renamed).Msg("synced")
	}
}

// finish sends what was added in the last moment, since a CI runner is gone once its watch ends.
func (s *syncer) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if s.problem == "" {
		s.exchangeOnce(ctx)
	}
}
