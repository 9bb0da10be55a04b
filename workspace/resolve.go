package workspace

import (
	"cmp"
	"strings"

	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team"
)

// resolve finds the id that a person meant: as typed, in upper case, or as a bare number, also one that the file pads
// with zeros.
func resolve(tx *store.Tx, typed string) string {
	typed = strings.TrimSpace(typed)
	for _, id := range []string{typed, strings.ToUpper(typed), "LRN-" + typed, "LRN-0" + typed, "LRN-00" + typed, "LRN-000" + typed} {
		if _, _, ok := tx.Find(id); typed != "" && (ok || tx.WasPurged(id)) {
			return id
		}
	}
	return cmp.Or(team.FindOtherID(tx, typed), typed)
}
