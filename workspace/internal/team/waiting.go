package team

import (
	"errors"
	"math"
	"os"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Waiting is what has yet to be sent.
type Waiting struct {
	Learnings, Purges, Evidence int
	State                       bool
	Since                       time.Time
	SyncedAt                    time.Time
	Problem                     string
}

// Waiting compares the local files with the sync database. It makes no network call.
func (r *Replica) Waiting() (w Waiting, err error) {
	var last checkpoint
	var changedAt time.Time
	err = r.Store.View(r.Env, func(tx *store.Tx) error {
		find := func(known syncTx) (err error) {
			last, err = known.checkpoint()
			if err == nil {
				w = waitingIn(tx, scan(tx, known, last))
			}
			return err
		}
		changedAt = tx.Notes.Team.ChangedAt
		if err := r.syncDB().read(find); !errors.Is(err, errDamaged) {
			return err
		}
		return find(syncTx{})
	})
	status := r.syncStatus()
	w.SyncedAt = status.SyncedAt
	w.Problem = status.Problem
	switch {
	case w.Learnings+w.Purges == 0 && !w.State:
	case changedAt.After(status.SyncedAt):
		w.Since = changedAt
	default:
		w.Since = r.lastSaved()
	}
	if err != nil {
		return w, err
	}
	err = r.countEvidence(&w, last)
	return w, err
}

func waitingIn(tx *store.Tx, changes localChanges) Waiting {
	purged := tx.Records().Purged
	purgedIDs := map[string]bool{}
	for _, key := range changes.purges {
		purgedIDs[purged[key]] = true
	}
	w := Waiting{Learnings: len(changes.puts), Purges: max(len(purgedIDs), len(changes.ends)), State: changes.state != ""}
	if found := tx.Notes.Team.Found; found != "" {
		w.State = !sharedState(found).Equal(sharedState(tx.Memory().Fields))
	}
	return w
}

// lastSaved stands in for the time of a change that no pass has seen.
func (r *Replica) lastSaved() (last time.Time) {
	for _, name := range []string{store.MemoryName, store.ArchiveName} {
		if info, err := os.Stat(r.Store.Path(name)); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (r *Replica) countEvidence(w *Waiting, last checkpoint) error {
	shared, err := r.sharedEvidence()
	if err != nil || shared == nil {
		return err
	}
	entries, _, err := shared.After(last.EvidenceSent, math.MaxInt)
	w.Evidence = len(entries)
	for _, e := range entries {
		if w.Since.IsZero() || e.CreatedAt.Before(w.Since) {
			w.Since = e.CreatedAt
		}
	}
	return err
}
