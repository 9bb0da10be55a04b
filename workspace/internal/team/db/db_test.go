package db

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/memkeep/memkeep/internal/pgtest"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/fieldtime"
)

var (
	ctx    = context.Background()
	server = sync.OnceValues(func() (*pgtest.Server, error) { return pgtest.Start("fsync=off") })
)

func TestMain(m *testing.M) {
	code := m.Run()
	if s, err := server(); err == nil {
		s.Close()
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect opens a workspace that is named after the test.
func connect(t *testing.T, suffix string) *Conn {
	s, err := server()
	pgtest.Need(t, err)
	c := must(must(Parse(s.URL("postgres"), t.Name()+suffix)).Connect(ctx))
	t.Cleanup(func() {
		c.Close()
		must(pgtest.Query(s.URL("postgres"), "delete from memkeep_workspaces"))
	})
	return c
}

func (c *Conn) now() Cursor { return must(c.Pull(ctx, Cursor{})).Next }

func (c *Conn) exec(sql string, args ...any) {
	must(0, c.send(ctx, func(b *batch) { b.add(sql, args...) }))
}

func putOf(id, pattern string) Put {
	l := schema.NewLearning(pattern, "fix")
	return Put{ID: id, Body: l.Value(), Tier: schema.L1, Key: l.Key()}
}

func TestAPushThatRestsOnOutdatedRowsIsRefusedWhole(t *testing.T) {
	first := Change{Token: "first", Puts: []Put{putOf("A", "one")}, State: &StateChange{Fields: `{"a":1}`}}
	for name, c := range map[string]struct {
		change Change
		want   error
	}{
		"another learning":  {Change{Puts: []Put{putOf("B", "two")}}, nil},
		"the same id":       {Change{Puts: []Put{putOf("B", "two"), putOf("A", "edited")}}, ErrBehind},
		"the same content":  {Change{Puts: []Put{putOf("B", "one")}}, ErrBehind},
		"a purge of it":     {Change{Purges: []schema.Key{putOf("A", "one").Key}}, ErrBehind},
		"the state":         {Change{State: &StateChange{Fields: `{"a":2}`}}, ErrBehind},
		"another's promise": {Change{Puts: []Put{putOf("LRN-1", "two")}}, ErrBehind},
	} {
		t.Run(name, func(t *testing.T) {
			conn := connect(t, "")
			start := conn.now()
			must(conn.Push(ctx, start, first))
			_, _, err := conn.Claim(ctx, putOf("", "promised").Key, 0)
			must(0, err)
			c.change.Token = "second"
			_, err = conn.Push(ctx, start, c.change)
			if committed := must(conn.Committed(ctx, start, "second")); !errors.Is(err, c.want) || committed != (c.want == nil) {
				t.Errorf("got %v, and committed is %v", err, committed)
			}
		})
	}
}

func TestPullGivesWhatChangedAfterTheCursor(t *testing.T) {
	c := connect(t, "")
	cursor := must(c.Push(ctx, c.now(), Change{Token: "1", Puts: []Put{putOf("A", "one"), putOf("B", "two")}}))
	last := must(c.Push(ctx, cursor, Change{Token: "2", Puts: []Put{putOf("A", "edited")}}))
	page := must(c.Pull(ctx, cursor))
	if len(page.Rows) != 1 || page.Rows[0].Origin() != putOf("A", "one").Key || page.Next != last {
		t.Errorf("got %+v", page)
	}
	if other := must(connect(t, "other").Pull(ctx, Cursor{})); page.Rewound || len(other.Rows) > 0 {
		t.Errorf("rewound is %v, and another workspace sees %v", page.Rewound, other.Rows)
	}
	c.exec(`delete from memkeep_commits where workspace = $1 and token = '2'`)
	if !must(c.Pull(ctx, last)).Rewound {
		t.Error("a lost transaction goes unnoticed")
	}
}

func TestIDsAreGivenOnce(t *testing.T) {
	c := connect(t, "")
	claim := func(pattern string, floor int64) string {
		id, _, err := c.Claim(ctx, putOf("", pattern).Key, floor)
		return must(id, err)
	}
	got := append([]string{claim("one", 4), claim("two", 0), claim("one", 9)}, must(c.Reserve(ctx, 2, 0))...)
	if want := []string{"LRN-5", "LRN-6", "LRN-5", "LRN-7", "LRN-8"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALockFollowsItsToken(t *testing.T) {
	for _, name := range []string{InfraLock, "stack/%_'本番"} {
		c := connect(t, strconv.Itoa(len(name)))
		first := Lock{Name: name, Token: "first", TTL: time.Hour}
		second := Lock{Name: name, Token: "second", TTL: time.Hour}
		second.Fence = 10
		var got []string
		for _, step := range []struct {
			do   func(context.Context, Lock) (Locks, error)
			lock Lock
		}{{c.Acquire, first}, {c.Acquire, first}, {c.Acquire, second}, {c.Release, second}, {c.Release, first}, {c.Renew, first}, {c.Acquire, second}} {
			held := must(step.do(ctx, step.lock)).Named(name)
			got = append(got, fmt.Sprint(held.Token, held.Fence))
		}
		if want := []string{"first1", "first1", "first1", "first1", "0", "0", "second11"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if held := must(connect(t, "").Locks(ctx)).Held; len(held) > 0 {
		t.Errorf("a workspace whose name starts theirs sees %v", held)
	}
}

func TestTheTimesOfTheState(t *testing.T) {
	c := connect(t, "")
	a := fieldtime.Root.Child("a")
	times := fieldtime.Times{fieldtime.Root: 20, a: 10}
	must(c.Push(ctx, c.now(), Change{State: &StateChange{Fields: `{"a":1}`, Form: math.MaxUint64, Times: times}}))
	if got := must(c.Pull(ctx, Cursor{})).State.Times; !maps.Equal(got, times) {
		t.Errorf("got %v, want %v", got, times)
	}
	// An earlier release changes the state, and gives it one time.
	c.exec(`update memkeep_workspaces set state = '{"a":2}', state_at = 30, state_forms = $2::bytea || state_forms where workspace = $1`, formBytes(2))
	if got := must(c.Pull(ctx, Cursor{})).State.Times[a]; got != 30 {
		t.Errorf("after an earlier release's change, the time is %d", got)
	}
	c.exec(`update memkeep_workspaces set state = '{"format":99}' where workspace = $1 || $2`, subspace("", timesSubspace))
	if _, err := c.Pull(ctx, Cursor{}); !errors.Is(err, ErrNewerSchema) {
		t.Errorf("a later format: got %v", err)
	}
}
