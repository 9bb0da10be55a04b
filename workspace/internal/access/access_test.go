package access_test

import (
	"errors"
	"strings"
	"testing"

	_ "github.com/memkeep/memkeep/internal/nouserdata"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
)

func TestWhatAPersonaMayDo(t *testing.T) {
	for _, c := range []struct {
		persona string
		need    schema.Permission
		want    error
	}{
		{"", schema.MayLock, nil},
		{" watchdog ", schema.MayLock, nil},
		{"@Infra-Bot", schema.MayLearn, nil},
		{"@Infra-Bot", schema.MayLock, access.ErrDenied},
		{"@Stranger", schema.MayLock, access.ErrDenied},
		{"@Stranger", access.Anyone, nil},
		{"two\nlines", access.Anyone, access.ErrBadRequest},
	} {
		h, err := access.New(t.TempDir(), access.Options{Persona: c.persona})
		if err == nil {
			_, err = h.Env(c.need)
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%q, %v: got %v, want %v", c.persona, c.need, err, c.want)
		}
	}
}

func TestOnlyAHarmlessIDGoesIntoACommand(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3x", 9)
	for id, want := range map[string]string{"LRN-12-4f3a": "LRN-12-4f3a", "a b": "ID", "$(date)": "ID", "a;b": "ID", token: "ID"} {
		if got := access.InCommand(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

func TestAFailureKeepsItsKindCauseAndHint(t *testing.T) {
	cause := errors.New("held")
	err := access.Explain(access.Fail(access.ErrLocked, "wait", "take it: %w", cause))
	if !errors.Is(err, access.ErrLocked) || !errors.Is(err, cause) || access.Hint(err) != "wait" {
		t.Errorf("got %v, with the hint %q", err, access.Hint(err))
	}
}
