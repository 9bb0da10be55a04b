package team

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

var errUnmerged = errors.New("a direct edit is not merged yet")

// scan finds the backlog. Only what is committed may be sent: until then a new learning's id is not settled.
func (x *exchange) scan(ctx context.Context) (b localChanges, err error) {
	find := func(tx *store.Tx) error {
		if tx.Notes.Team.Found != "" { // git has been here since the pull
			return errAgain
		}
		return x.syncDB.read(func(p syncTx) error {
			b = scan(tx, p, x.checkpoint)
			return nil
		})
	}
	err = x.view(func(tx *store.Tx) error {
		if len(tx.Changes()) > 0 {
			return errUnmerged
		}
		return find(tx)
	})
	if errors.Is(err, errUnmerged) {
		err = x.update(ctx, find)
	}
	return b, err
}

// check holds the backlog against the team's rows. It returns errAgain if that changed the local files.
func (x *exchange) check(ctx context.Context, b localChanges) (found mergeResult, err error) {
	ids, claimed := b.questions()
	if ids = append(ids, x.checkpoint.Retry...); len(ids)+len(b.puts) == 0 {
		return found, nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	again := false
	for first := true; first || len(ids) > 0; first = false {
		var n remoteChanges
		some := ids[:min(len(ids), db.MaxRows)]
		if n.rows, n.claims, err = x.conn.Fetch(ctx, some, claimed); err != nil {
			return found, err
		}
		if ids, claimed = ids[len(some):], nil; first {
			n.puts = b.doubtful(n.claims)
		}
		if len(n.rows)+len(n.puts)+len(x.checkpoint.Retry) == 0 {
			continue
		}
		if slices.ContainsFunc(n.rows, func(r db.Row) bool { return r.Seq > x.checkpoint.Cursor.Seq }) {
			return found, errAgain
		}
		u := newUpdate(x.checkpoint)
		u.Head.Retry = slices.DeleteFunc(u.Head.Retry, func(id string) bool {
			_, asked := slices.BinarySearch(some, id)
			return asked
		})
		more, changed, err := x.takeIn(ctx, u, n)
		if err != nil {
			return found, err
		}
		found.twins, found.own, again = append(found.twins, more.twins...), append(found.own, more.own...), again || changed
	}
	if again || len(x.checkpoint.Retry) > 0 {
		return found, errAgain
	}
	return found, nil
}

// push sends the backlog in transactions of a bounded size, and then notes that nothing waits.
func (x *exchange) push(ctx context.Context, b localChanges, found mergeResult) error {
	hits := newUpdate(x.checkpoint)
	change := db.Change{
		Ends: b.ends, Purges: b.purges, Claims: found.own,
		State: b.state, StateForm: digest(b.state), StateAge: max(0, time.Since(b.stateAt)), StateBase: x.checkpoint.State,
	}
	for rest, first := b.puts, true; first || len(rest) > 0; first = false {
		some := rest[:fitting(rest)]
		if rest = rest[len(some):]; len(rest) == 0 {
			change.Ends = slices.Concat(change.Ends, found.twins)
			var err error
			if change.Hits, err = x.unsentHits(hits, some); err != nil {
				return err
			}
		}
		if err := x.send(ctx, change, some, hits.Hits); err != nil {
			return err
		}
		change = db.Change{Claims: found.own}
		x.progress(int64(len(b.puts)-len(rest)), int64(len(b.puts)))
	}
	u := newUpdate(x.checkpoint)
	u.Head.Archive, u.Head.Changes, u.Head.Follow, u.Head.Hits = b.archive, b.changes, b.active, hits.Head.Hits
	if len(b.moved) == 0 && reflect.DeepEqual(u.Head, newUpdate(x.checkpoint).Head) {
		return nil
	}
	u.Bases = b.moved
	return x.apply(u)
}

// fitting returns how many of the puts go into one transaction.
func fitting(puts []put) (n int) {
	for size := 0; n < min(len(puts), db.MaxRows) && size < db.MaxBytes; n++ {
		size += len(puts[n].Body)
	}
	return n
}

// send makes one transaction, exactly once.
func (x *exchange) send(ctx context.Context, change db.Change, puts []put, hits map[string][]int64) error {
	if len(puts)+len(change.Ends)+len(change.Purges)+len(change.Hits) == 0 && change.State == "" {
		return nil
	}
	u := newUpdate(x.checkpoint)
	u.Sent, u.Hits, change.Token = true, hits, u.Token
	for _, key := range change.Purges {
		u.Purges[key] = true
	}
	for _, e := range change.Ends {
		u.Bases[e.ID] = base{Era: x.checkpoint.Era}
	}
	var active []string
	for _, p := range puts {
		change.Puts, u.Bases[p.ID], u.Purges[p.Key] = append(change.Puts, p.Put), p.base, false
		if p.Tier == schema.L1 {
			active = append(active, p.ID)
		}
	}
	u.Head.follow(active)
	if change.State != "" {
		u.Head.State, u.Head.StateEra = change.State, x.checkpoint.Era
	}
	err := x.syncDB.stage(u)
	if err == nil {
		u.Head.Cursor, err = x.conn.Push(ctx, x.checkpoint.Cursor, change)
	}
	if err != nil {
		return err
	}
	if x.Sent += len(puts) + len(change.Ends); change.State != "" {
		x.Sent++
	}
	return x.apply(u)
}
