// Package team keeps a workspace's local files in step with the team's database.
//
// The local files stay the truth for this machine. Beside them lies the book: for each learning, an outline of what the
// team had when this machine last heard of it. An exchange pulls what changed after its cursor, merges that against the
// book, and pushes whatever then still differs from the book; a push that rests on outdated rows is refused whole.
//
// The book must change together with a commit elsewhere: the database's for a push, the local files' for a pull. So its
// update is staged first under a random token, which that commit stores too. After a crash, the token tells whether
// the update is due. No network call is made while the workspace's lock is held.
//
// Start reading at [Replica.Exchange], then scan.go and intake.go.
package team

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// A Replica is one machine's copy of a team's workspace.
type Replica struct {
	Store  *store.Store
	Env    store.Env
	Target db.Target
	// Evidence is nil unless evidence is shared. TTL is that of its window.
	Evidence *evidence.Store
	TTL      time.Duration
	Warn     func(message string)
	// Progress, if set, is told how far a long pull or push is.
	Progress func(done, total int64)
	// Passive is for the watch: it writes nothing over what git put there until something changes, here or in the team.
	Passive bool
}

// Result is what an exchange did.
type Result struct {
	Sent, Received                 int // learnings, purges and changes of the state
	Renamed                        int
	EvidenceSent, EvidenceReceived int
	// Changes is what happened to the local files.
	Changes []archiver.Change
}

// An exchange is one call of [Replica.Exchange].
type exchange struct {
	*Replica
	Result
	conn       *db.Conn
	syncDB     syncDB
	checkpoint checkpoint
}

func (r *Replica) syncDB() syncDB { return syncDB{r.Store.Local(folder, "book")} }

// Exchange brings the local files and the database level. Whatever stops it, the next one loses and doubles nothing.
func (r *Replica) Exchange(ctx context.Context, conn *db.Conn) (Result, error) {
	unlock, err := r.takeTurn(ctx)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	x := &exchange{Replica: r, conn: conn, syncDB: r.syncDB()}
	if err = x.run(ctx); errors.Is(err, errDamaged) {
		r.Warn(err.Error() + "; reading them all again")
		if err = os.Remove(x.syncDB.path); err == nil {
			err = x.run(ctx)
		}
	}
	if err != nil {
		r.NoteFailure(err, 0)
	}
	return x.Result, err
}

// takeTurn waits for any other exchange of this workspace to end.
func (r *Replica) takeTurn(ctx context.Context) (unlock func(), err error) {
	if err := r.ensureFolder(); err != nil {
		return nil, err
	}
	const patience = 2 * time.Minute
	turn, err := filelock.Poll(ctx, r.Store.Local(folder, "lock"), patience)
	if err != nil {
		return nil, err
	}
	return turn.Release, nil
}

// ErrOtherWorkspace means that the settings name another workspace than the one that this machine has joined.
var ErrOtherWorkspace = errors.New("this project has joined the team workspace")

// CheckName keeps a name that was left in a shell from mixing two projects' learnings, which nothing could undo.
func (r *Replica) CheckName() error {
	var h checkpoint
	_ = r.syncDB().read(func(p syncTx) (err error) { // an exchange deals with a book that cannot be read
		h, err = p.checkpoint()
		return err
	})
	if h.Workspace != "" && h.Workspace != r.Target.Workspace {
		return fmt.Errorf("%w %q, but %s is %q", ErrOtherWorkspace, h.Workspace, db.WorkspaceVariable, r.Target.Workspace)
	}
	return nil
}

// errAgain means that something changed during a round, so that another is needed.
var errAgain = errors.New("the workspace kept changing during the exchange")

func (x *exchange) run(ctx context.Context) error {
	if err := x.CheckName(); err != nil {
		return err
	}
	const rounds = 50
	err := errAgain
	for round := 0; round < rounds && (errors.Is(err, errAgain) || errors.Is(err, db.ErrBehind)); round++ {
		if errors.Is(err, db.ErrBehind) {
			time.Sleep(rand.N(time.Duration(round) * 5 * time.Millisecond))
		}
		err = x.round(ctx)
	}
	if err != nil || x.Evidence == nil {
		return err
	}
	return x.shareEvidence(ctx)
}

func (x *exchange) round(ctx context.Context) error {
	if err := x.settle(ctx); err != nil {
		return err
	}
	resting, err := x.pull(ctx)
	if err != nil {
		return err
	}
	// With this backlog, only hits are sent.
	b := localChanges{at: time.Now(), archive: x.checkpoint.Archive, changes: x.checkpoint.Changes, active: x.checkpoint.Follow}
	var found mergeResult
	if !resting {
		if b, err = x.scan(ctx); err == nil {
			found, err = x.check(ctx, b)
		}
	}
	if err == nil {
		err = x.push(ctx, b, found)
	}
	if err == nil {
		x.noteSuccess(b.at)
	}
	return err
}

// settle reads the book's head, and finds out whether an update that was left staged is due.
func (x *exchange) settle(ctx context.Context) error {
	var staged *update
	err := x.syncDB.read(func(p syncTx) (err error) {
		if x.checkpoint, err = p.checkpoint(); err == nil {
			staged, err = p.staged()
		}
		return err
	})
	if err != nil || staged == nil {
		return err
	}
	var due bool
	if staged.Sent {
		due, err = x.conn.Committed(ctx, x.checkpoint.Cursor, staged.Token)
	} else {
		err = x.update(ctx, func(tx *store.Tx) error { // only a writer finishes a commit that a crash cut short
			due = tx.Notes.Team.Received == staged.Token
			return nil
		})
	}
	if err != nil {
		return err
	}
	if !due {
		staged = newUpdate(x.checkpoint)
	}
	return x.apply(staged)
}

func (x *exchange) apply(u *update) error {
	u.Head.Workspace = x.Target.Workspace
	err := x.syncDB.apply(u)
	if err == nil {
		x.checkpoint = u.Head
	}
	return err
}

// update changes the local files. The history names no persona for what came from the team.
func (x *exchange) update(ctx context.Context, fn func(*store.Tx) error) error {
	env := x.Env
	env.Persona = ""
	result, err := x.Store.Update(ctx, env, fn)
	x.Changes = append(x.Changes, result.Changes...)
	return err
}

// view reads the local files, and refuses one that is broken or missing.
func (r *Replica) view(fn func(*store.Tx) error) error {
	return r.Store.View(r.Env, func(tx *store.Tx) error {
		if len(tx.Warnings) > 0 {
			return tx.Warnings[0]
		}
		return fn(tx)
	})
}

func (x *exchange) progress(done, total int64) {
	if x.Progress != nil && total > 0 {
		x.Progress(done, total)
	}
}
