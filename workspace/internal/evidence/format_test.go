package evidence

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/memkeep/memkeep/internal/disk"
)

func TestEveryReaderRefusesALaterFormat(t *testing.T) {
	const laterLine = `{"version":99,"id":7,"created_at":{"unix":1}}` + "\n"
	for name, spoil := range map[string]func(*Store) (path, text string){
		"line":   func(s *Store) (string, string) { return filepath.Join(s.dir, logNames[0]), laterLine },
		"window": func(s *Store) (string, string) { return s.windowPath(), `{"version":99,"files":"other"}` },
	} {
		s, ctx := New(t.TempDir(), DefaultTTL), t.Context()
		row := add(t, s, "first", now)
		path, text := spoil(s)
		check(t, os.WriteFile(path, []byte(text), 0o600))

		failures := map[string]error{}
		_, failures["Rows"] = s.Rows(now, "", 0)
		_, failures["Recent"] = s.Recent(now, day)
		_, failures["Add"] = s.Add(ctx, Entry{Source: Journal, Text: "second"}, now)
		_, failures["Merge"] = s.Merge(ctx, []Entry{{ID: row.ID, CreatedAt: now, Source: Journal, Text: "third"}}, now)
		_, failures["Clear"] = s.Clear(ctx, now)
		_, failures["Prune"] = s.Prune(ctx, now)
		_, failures["Rebuild"] = s.Rebuild(ctx, now)
		if name == "line" {
			_, _, failures["After"] = s.After(Cursor{}, 10)
			_, failures["Unreadable"] = s.Unreadable()
		}
		for operation, err := range failures {
			if !errors.Is(err, disk.ErrNewerFormat) {
				t.Errorf("%s with a later %s: got %v", operation, name, err)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("the later %s became %s", name, after)
		}
	}
}
