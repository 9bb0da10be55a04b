package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/markdown"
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
	r, err := team.Open(w.access, access.Anyone)
	if err != nil {
		return Synced{}, err
	}
	if _, err := w.access.Commit(ctx, r.Env, w.storeOutcomes); err != nil {
		return Synced{}, err
	}
	conn, err := r.Connect(ctx)
	if err != nil {
		return Synced{}, team.Explain(err, worksOffline)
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
		err = errors.Join(err, w.access.Store.Locked(ctx, func() error { return markdown.RefreshView(w.access) }))
	}
	return result, team.Explain(err, worksOffline)
}

// updateToAdd is [Workspace.update] for an add. In a team, the learning gets its id from the database, or else one that
// is final without it.
func (w *Workspace) updateToAdd(ctx context.Context, l schema.Learning, add func(*store.Tx, schema.Learning) error) ([]Change, error) {
	if !team.Configured(w.access) {
		return w.access.Update(ctx, schema.MayLearn, func(tx *store.Tx) error { return add(tx, l) })
	}
	if _, err := w.access.Env(schema.MayLearn); err != nil {
		return nil, err
	}
	r, err := team.Open(w.access, schema.MayLearn)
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
	if config, err := w.Config(); err != nil || !config.ShareEvidence || !team.Configured(w.access) {
		return err
	}
	r, err := team.Open(w.access, access.Anyone)
	if err != nil {
		return err
	}
	conn, err := r.Connect(ctx)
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
	return team.Explain(err, "this machine's window is done; run the command again for the team's")
}
