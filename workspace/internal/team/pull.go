package team

import (
	"context"
	"errors"
	"slices"

	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// pull takes in everything after the cursor. It reports whether a passive replica is to leave it at that.
func (x *exchange) pull(ctx context.Context) (resting bool, err error) {
	start := x.checkpoint.Cursor.Seq
	for {
		page, err := x.conn.Pull(ctx, x.checkpoint.Cursor)
		if err != nil {
			return false, err
		}
		if epoch := x.checkpoint.Cursor.Epoch; epoch != "" && (epoch != page.Next.Epoch || page.Rewound) {
			if start, err = 0, x.startOver(epoch == page.Next.Epoch); err != nil {
				return false, err
			}
			continue
		}
		if page.Lock, err = x.TendLock(ctx, x.conn, page.Lock); err != nil {
			return false, err
		}
		if resting, err = x.takePage(ctx, &page); err != nil || !page.More() {
			return resting, err
		}
		x.progress(page.Next.Seq-start, page.Next.Commit-start)
	}
}

// startOver forgets how far this machine was. After a restore the bases stay, to tell who has the later form.
func (x *exchange) startOver(restored bool) error {
	u := newUpdate(checkpoint{Era: x.checkpoint.Era + 1})
	u.Empty = []string{purgesBucket, hitsBucket}
	if restored {
		u.Head.State, u.Head.StateEra = x.checkpoint.State, x.checkpoint.StateEra
		x.Warn("the team database has gone back in time; sending it what it lost")
	} else {
		u.Empty = append(u.Empty, basesBucket)
		x.Warn("this is another database than last time, or the team's workspace was deleted; joining it with all that is here")
	}
	return x.apply(u)
}

func (x *exchange) takePage(ctx context.Context, page *db.Page) (resting bool, err error) {
	due := len(page.Rows)+len(page.Purges) > 0 || page.State != x.checkpoint.State || x.checkpoint.Cursor.Epoch == ""
	if !due {
		err = x.view(func(tx *store.Tx) error {
			due = showLock(tx, page.Lock)
			resting = x.Passive && tx.FromGit && !due && tx.Notes.Team.Changes == x.checkpoint.Changes
			due = due || !resting && tx.Notes.Team.Found != ""
			return nil
		})
	}
	u := newUpdate(x.checkpoint)
	u.Head.Cursor = page.Next
	if err == nil {
		err = x.takeHits(u, page.Hits)
	}
	switch {
	case err == nil && due:
		_, _, err = x.takeIn(ctx, u, remoteChanges{rows: page.Rows, purges: page.Purges, claims: page.Claims, page: page})
	case err == nil && page.Next != x.checkpoint.Cursor:
		err = x.apply(u)
	}
	return resting, err
}

var errLacksIDs = errors.New("more ids are needed")

// takeIn merges news into the local files, and makes an update to the book with it. It reports whether the files changed.
func (x *exchange) takeIn(ctx context.Context, start *update, n remoteChanges) (found mergeResult, changed bool, err error) {
	var in *remoteMerge
	var spare []string
	var floor int64
	run := func(tx *store.Tx) error {
		u := newUpdate(start.Head)
		u.Hits = start.Hits
		in = &remoteMerge{remoteChanges: n, tx: tx, journal: &journal{store: x.Store}, next: u, spare: spare}
		before, notes := len(tx.Changes()), tx.Notes.Team
		floor = tx.Records().Highest
		err := x.syncDB.read(func(p syncTx) error {
			in.syncTx = p
			return in.run()
		})
		if err == nil && in.lacking > 0 {
			return errLacksIDs
		}
		changed = len(tx.Changes()) > before
		if err != nil || !changed && tx.Notes.Team.Found == notes.Found {
			return err
		}
		tx.Notes.Team.Received = u.Token
		return x.syncDB.stage(u)
	}
	for err = x.update(ctx, run); errors.Is(err, errLacksIDs); err = x.update(ctx, run) {
		more, err := x.conn.Reserve(ctx, in.lacking, floor)
		if err != nil {
			return found, false, err
		}
		spare = slices.Concat(spare, more)
	}
	if err != nil {
		return found, false, err
	}
	x.Received, x.Renamed = x.Received+in.received, x.Renamed+in.renamed
	for _, warning := range in.warnings {
		x.Warn(warning)
	}
	return in.mergeResult, changed, x.apply(in.next)
}
