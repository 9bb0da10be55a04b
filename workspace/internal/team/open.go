package team

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// Configured reports whether a team database is named.
func Configured(h *access.Handle) bool { return strings.TrimSpace(h.Getenv(db.URLVariable)) != "" }

// ExtendEnv makes a pass give out ids that no other machine does, and keep the notes that an exchange needs.
func ExtendEnv(h *access.Handle, env store.Env) store.Env {
	if Configured(h) {
		env.Team, env.SyncedAt, env.Mint = true, SyncedAt(h.Store), SteadyIDs(h.Root)
	}
	return env
}

// Open checks the persona and the settings. It makes no network call.
func Open(h *access.Handle, need schema.Permission) (*Replica, error) {
	env, err := h.Env(need)
	if err != nil {
		return nil, err
	}
	const hint = "set " + db.URLVariable + " to postgres://USER:PASSWORD@HOST/DATABASE, and " + db.WorkspaceVariable + " to the name that your team uses"
	if !Configured(h) {
		return nil, access.Fail(access.ErrBadRequest, hint, "no team database is configured")
	}
	target, err := db.Parse(h.Getenv(db.URLVariable), h.Getenv(db.WorkspaceVariable))
	if err != nil {
		return nil, access.Fail(access.ErrBadRequest, hint, "%w", err)
	}
	env.OwnOnly = true
	r := &Replica{Store: h.Store, Env: env, Target: target, Warn: func(message string) { h.Warnf("%s", message) }}
	if ttl, err := evidence.ParseTTL(h.Getenv(evidence.TTLVariable)); env.Config.ShareEvidence && err == nil {
		_ = h.Store.EnsureLocal() // so that the folder is as private as memory.json; readers do without it
		r.Evidence, r.TTL = evidence.New(h.Store.Path(), ttl), ttl
	}
	return r, nil
}

// Connect opens a connection, and records a failure for status to show.
func (r *Replica) Connect(ctx context.Context) (*db.Conn, error) {
	began := time.Now()
	conn, err := r.Target.Connect(ctx)
	if err != nil {
		r.NoteFailure(err, time.Since(began))
	}
	return conn, err
}

// Explain gives an error of the database its hint. ifAway is the one for a database that is out of reach.
func Explain(err error, ifAway string) error {
	var hint string
	switch {
	case errors.Is(err, db.ErrAway):
		hint = ifAway
	case errors.Is(err, db.ErrLogin):
		hint = "check the user, the password and the database in " + db.URLVariable
	case errors.Is(err, db.ErrPrivilege):
		hint = "the user needs SELECT, INSERT, UPDATE and DELETE on memkeep's tables, and CREATE on the schema to make them"
	case errors.Is(err, db.ErrNewerSchema):
		hint = "upgrade memkeep; until then nothing is exchanged, and the infra lock is refused"
	case errors.Is(err, ErrOtherWorkspace):
		hint = "correct the variable; to merge all that is here into that workspace instead, first: rm -r .antigravity/state/.memkeep/team"
	default:
		return access.Explain(err)
	}
	return access.Fail(nil, hint, "%w", err)
}
