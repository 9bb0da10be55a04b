package locktable

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
)

func TestMergingDoesNotDependOnTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		tables := make([]Records, 3)
		ended := map[int64]bool{}
		for range 12 {
			fence := 1 + random.Int64N(4)
			g := Grant{ID: "id", Name: Infra, InfraLock: schema.InfraLock{Fence: fence, ExpiresAt: time.Unix(random.Int64N(1e9), 0)}}
			if random.IntN(4) == 0 {
				g.EndedAt = time.Unix(1, 0)
				ended[fence] = true
			}
			tables[random.IntN(len(tables))].Put(g)
		}
		var forward, backward Records
		for i := range tables {
			forward.merge(tables[i])
			backward.merge(tables[len(tables)-1-i])
		}
		for _, g := range forward.Grants {
			if other, _ := backward.Find(g); other != g || g.Ended() != ended[g.Fence] {
				t.Fatalf("got %+v and %+v; it has ended: %v", g, other, ended[g.Fence])
			}
		}
	}
}

func TestPruningBoundsTheRecordsAndLowersNoFence(t *testing.T) {
	var r Records
	open := Grant{ID: "open", Name: "open", InfraLock: schema.InfraLock{Fence: 2}}
	r.Put(open)
	for n := range fencesKept + 1 {
		r.Put(Grant{ID: strconv.Itoa(n), Name: strconv.Itoa(n), InfraLock: schema.InfraLock{Fence: 9}, EndedAt: time.Unix(int64(n+1), 0)})
	}
	oldest := r.Grants[1]
	r.prune(map[grantKey]bool{oldest.key(): true})
	for _, g := range []Grant{open, oldest} {
		if _, kept := r.Find(g); !kept {
			t.Errorf("%s was dropped", g.ID)
		}
	}
	if len(r.Grants) != endedKept+2 || len(r.Fences) != 1 {
		t.Errorf("%d grants and %d fences are kept", len(r.Grants), len(r.Fences))
	}
	if r.Fence("500") != 9 || r.Fence("open") != 2 {
		t.Errorf("the fences are %d and %d", r.Fence("500"), r.Fence("open"))
	}
}
