package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// SyncOptions changes how [Workspace.Sync] runs.
type SyncOptions struct {
	// Progress, if set, is told how far a long exchange is.
	Progress func(done, total int64)
}

// Synced is the result of [Workspace.Sync].
type Synced struct {
	// Sent and Received count learnings that are new, changed or purged, and one more for health and handoff.
	Sent     int `json:"sent"`
	Received int `json:"received"`
	// Renamed counts the learnings of this machine whose id the team had given to another.
	Renamed          int `json:"renamed"`
	EvidenceSent     int `json:"evidence_sent"`
	EvidenceReceived int `json:"evidence_received"`
}

// Sync makes one exchange with the team database that MEMKEEP_DATABASE_URL and MEMKEEP_WORKSPACE name. If it is cut
// short, the next one goes on from there.
func (w *Workspace) Sync(ctx context.Context, opts SyncOptions) (Synced, error) {
	r, err := w.replica(access.Anyone)
	if err != nil {
		return Synced{}, err
	}
	if _, err := w.access.Commit(ctx, r.Env, nil); err != nil {
		return Synced{}, err
	}
	conn, err := connect(ctx, r)
	if err != nil {
		return Synced{}, explainTeam(err, worksOffline)
	}
	defer conn.Close()
	r.Progress = opts.Progress
	result, err := w.exchange(ctx, r, conn)
	return Synced{result.Sent, result.Received, result.Renamed, result.EvidenceSent, result.EvidenceReceived}, err
}

const worksOffline = "everything but the infra lock works without it, and the next sync sends what waits"

func (w *Workspace) exchange(ctx context.Context, r *team.Replica, conn *db.Conn) (team.Result, error) {
	if r.Env.Config.ShareEvidence && r.Evidence == nil {
		_, err := w.evidence(access.Anyone)
		return team.Result{}, err
	}
	result, err := r.Exchange(ctx, conn)
	if slices.ContainsFunc(result.Changes, func(c Change) bool { return c.From == schema.L3 && c.Learning.Hidden() }) {
		err = errors.Join(err, w.access.Store.Locked(ctx, func() error { return w.refreshColdView(false) }))
	}
	return result, explainTeam(err, worksOffline)
}

func (w *Workspace) inTeam() bool { return strings.TrimSpace(w.access.Getenv(db.URLVariable)) != "" }

// withTeam makes a pass give out ids that no other machine does, and keep the notes that an exchange needs.
func (w *Workspace) withTeam(env store.Env) store.Env {
	if w.inTeam() {
		env.Team, env.SyncedAt, env.Mint = true, team.SyncedAt(w.access.Store), team.SteadyIDs(w.access.Root)
	}
	return env
}

// replica checks the persona and the settings. It makes no network call.
func (w *Workspace) replica(need schema.Permission) (*team.Replica, error) {
	env, err := w.access.Env(need)
	if err != nil {
		return nil, err
	}
	const hint = "set " + db.URLVariable + " to postgres://USER:PASSWORD@HOST/DATABASE, and " + db.WorkspaceVariable + " to the name that your team uses"
	if !w.inTeam() {
		return nil, access.Fail(ErrBadRequest, hint, "no team database is configured")
	}
	target, err := db.Parse(w.access.Getenv(db.URLVariable), w.access.Getenv(db.WorkspaceVariable))
	if err != nil {
		return nil, access.Fail(ErrBadRequest, hint, "%w", err)
	}
	r := &team.Replica{Store: w.access.Store, Env: env, Target: target, Warn: func(message string) { w.access.Warnf("%s", message) }}
	if ttl, err := evidence.ParseTTL(w.access.Getenv(evidence.TTLVariable)); env.Config.ShareEvidence && err == nil {
		r.Evidence, r.TTL = w.evidenceWith(ttl), ttl
	}
	return r, nil
}

func connect(ctx context.Context, r *team.Replica) (*db.Conn, error) {
	began := time.Now()
	conn, err := r.Target.Connect(ctx)
	if err != nil {
		r.NoteFailure(err, time.Since(began))
	}
	return conn, err
}

// explainTeam gives an error of the database its hint. ifAway is the one for a database that is out of reach.
func explainTeam(err error, ifAway string) error {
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
	case errors.Is(err, team.ErrOtherWorkspace):
		hint = "correct the variable; to merge all that is here into that workspace instead, first: rm -r .antigravity/state/.memkeep/team"
	default:
		return access.Explain(err)
	}
	return access.Fail(nil, hint, "%w", err)
}

// updateToAdd is [Workspace.update] for an add. In a team, the learning gets its id from the database, or else one that
// is final without it.
func (w *Workspace) updateToAdd(ctx context.Context, l schema.Learning, add func(*store.Tx, schema.Learning) error) ([]Change, error) {
	if !w.inTeam() {
		return w.access.Update(ctx, schema.MayLearn, func(tx *store.Tx) error { return add(tx, l) })
	}
	if _, err := w.access.Env(schema.MayLearn); err != nil {
		return nil, err
	}
	r, err := w.replica(schema.MayLearn)
	var id string
	if err == nil {
		id, err = r.ClaimID(ctx, l)
	}
	if err != nil {
		w.access.Warnf("%v; the learning is kept here, and sent later", err)
	}
	return w.access.Update(ctx, schema.MayLearn, func(tx *store.Tx) error {
		id := id
		for taken := true; taken; {
			_, _, taken = tx.Find(id)
			if taken = taken || id == "" || tx.WasPurged(id); taken {
				id = team.OfflineID(tx.Records().Highest + 1)
			}
		}
		return add(tx, l.With(schema.FieldID, schema.String(id)))
	})
}

// editTeamWindow does to the team's short-term window what was just done to the local one, if evidence is shared.
func (w *Workspace) editTeamWindow(ctx context.Context, verb string) error {
	if config, err := w.Config(); err != nil || !config.ShareEvidence || !w.inTeam() {
		return err
	}
	r, err := w.replica(access.Anyone)
	if err != nil {
		return err
	}
	conn, err := connect(ctx, r)
	if err == nil {
		defer conn.Close()
		switch verb {
		case "clear":
			err = conn.ClearWindow(ctx)
		case "prune":
			err = conn.PruneWindow(ctx)
		default:
			err = conn.RebuildWindow(ctx, r.TTL)
		}
	}
	return explainTeam(err, "this machine's window is done; run the command again for the team's")
}
