package audit_test

import (
	"os"
	"testing"
	"time"

	_ "github.com/memkeep/memkeep/internal/nouserdata"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/audit"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

func TestWhenAnAuditIsDue(t *testing.T) {
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	now := start
	h, err := access.New(t.TempDir(), access.Options{Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(h.Store.Path(), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(h.Store.Path(store.MemoryName), []byte(`{"learnings":[{"pattern":"a","resolution":"b"}]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		day  int
		want bool
	}{{0, false}, {6, false}, {7, true}, {8, false}, {100, true}, {15, true}, {16, false}} { // the clock of day 100 was set ahead
		now = start.AddDate(0, 0, c.day)
		var audited bool
		_, err := h.Update(t.Context(), access.Anyone, func(tx *store.Tx) error {
			audited = audit.RunIfDue(t.Context(), h, tx)
			return nil
		})
		if err != nil || audited != c.want {
			t.Errorf("on day %d: audited %t, want %t: %v", c.day, audited, c.want, err)
		}
	}
}
