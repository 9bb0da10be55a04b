package team

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"os"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	folder           = "team" // under the local folder
	syncStatusFormat = 1
	// rest is how long add leaves alone a database that kept it waiting in vain.
	rest = time.Minute
)

// A contact is how the last dealings with the database went. It is a hint, and may be lost.
type syncStatus struct {
	Format   int       `json:"format"`
	Target   string    `json:"target"`
	SyncedAt time.Time `json:"synced_at,omitzero"`
	Problem  string    `json:"problem,omitempty"`
	SlowAt   time.Time `json:"slow_at,omitzero"` // when it last failed only after a wait
}

func (c syncStatus) isResting() bool { return time.Since(c.SlowAt).Abs() < rest }

func syncStatusPath(s *store.Store) string { return s.Local(folder, "contact.json") }

func readSyncStatus(s *store.Store) (c syncStatus) {
	text, _ := os.ReadFile(syncStatusPath(s))
	if json.Unmarshal(text, &c) != nil || c.Format != syncStatusFormat {
		return syncStatus{}
	}
	return c
}

// SyncedAt returns when the last complete exchange began, or the zero time.
func SyncedAt(s *store.Store) time.Time { return readSyncStatus(s).SyncedAt }

func (r *Replica) syncStatus() syncStatus {
	c := readSyncStatus(r.Store)
	if target := r.Target.String() + " " + r.Target.Workspace; c.Target != target {
		return syncStatus{Format: syncStatusFormat, Target: target, SyncedAt: c.SyncedAt}
	}
	return c
}

func (r *Replica) ensureFolder() error {
	if err := r.Store.EnsureLocal(); err != nil {
		return err
	}
	return os.MkdirAll(r.Store.Local(folder), 0o777)
}

func (r *Replica) saveSyncStatus(c syncStatus) {
	text, _ := json.Marshal(c)
	temp := syncStatusPath(r.Store) + "-" + rand.Text()[:8]
	if r.ensureFolder() == nil && (os.WriteFile(temp, text, 0o666) != nil || os.Rename(temp, syncStatusPath(r.Store)) != nil) {
		_ = os.Remove(temp)
	}
}

func (r *Replica) noteSuccess(began time.Time) {
	c := r.syncStatus()
	c.SyncedAt, c.Problem, c.SlowAt = began.UTC(), "", time.Time{}
	r.saveSyncStatus(c)
}

// NoteFailure keeps a failure for status to show, and spares the next adds the same wait.
func (r *Replica) NoteFailure(err error, waited time.Duration) {
	if errors.Is(err, context.Canceled) {
		return
	}
	const noticeable = 250 * time.Millisecond
	c := r.syncStatus()
	if c.Problem = redact.Secrets(err.Error()); waited > noticeable {
		c.SlowAt = time.Now().UTC()
	}
	r.saveSyncStatus(c)
}

// Waiting is what has yet to be sent.
type Waiting struct {
	Learnings, Purges, Evidence int
	State                       bool
	Since                       time.Time
	SyncedAt                    time.Time
	Problem                     string
}

// Waiting compares the local files with the book. It makes no network call.
func (r *Replica) Waiting() (w Waiting, err error) {
	c := r.syncStatus()
	var h checkpoint
	var changedAt time.Time
	err = r.Store.View(r.Env, func(tx *store.Tx) error {
		find := func(p syncTx) (err error) {
			if h, err = p.checkpoint(); err != nil {
				return err
			}
			b := scan(tx, p, h)
			w = Waiting{Learnings: len(b.puts), Purges: purgedLearnings(tx, b), State: b.state != ""}
			if found := tx.Notes.Team.Found; found != "" {
				w.State = !sharedState(found).Equal(sharedState(tx.Memory().Fields))
			}
			return nil
		}
		changedAt = tx.Notes.Team.ChangedAt
		if err := r.syncDB().read(find); !errors.Is(err, errDamaged) {
			return err
		}
		return find(syncTx{})
	})
	if w.SyncedAt, w.Problem = c.SyncedAt, c.Problem; w.Learnings+w.Purges > 0 || w.State {
		if w.Since = changedAt; !changedAt.After(c.SyncedAt) {
			w.Since = r.lastSaved()
		}
	}
	if err == nil && r.Evidence != nil {
		err = r.countEvidence(&w, h)
	}
	return w, err
}

func purgedLearnings(tx *store.Tx, b localChanges) int {
	ids, purged := map[string]bool{}, tx.Records().Purged
	for _, key := range b.purges {
		ids[purged[key]] = true
	}
	return max(len(ids), len(b.ends))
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

func (r *Replica) countEvidence(w *Waiting, h checkpoint) error {
	entries, _, err := r.Evidence.After(h.EvidenceSent, math.MaxInt)
	w.Evidence = len(entries)
	for _, e := range entries {
		if w.Since.IsZero() || e.CreatedAt.Before(w.Since) {
			w.Since = e.CreatedAt
		}
	}
	return err
}
