package access

import (
	"strconv"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// The fields that say where a presented learning comes from. memkeep never stores them.
const (
	FieldScope  schema.Field = "scope"
	FieldBranch schema.Field = "branch"
)

// Present returns a learning as operations give it out: with secrets redacted, with its tier and pin always stated, with
// memkeep's fields in snake_case, with the date that is known only locally, and with the scope and branch that it comes
// from. Fields of those two names that its writer gave it stay as they are.
func Present(tx *store.Tx, l schema.Learning, tier schema.Tier) schema.Learning {
	origin := tx.Origin(l.ID())
	l = PresentStored(tx, l, tier)
	if l.Get(FieldScope) == "" {
		l = l.With(FieldScope, schema.String(string(origin.Scope)))
	}
	if l.Get(FieldBranch) == "" && origin.Branch != "" {
		l = l.With(FieldBranch, schema.String(redact.Secrets(origin.Branch)))
	}
	return l
}

// PresentStored is Present without the scope and the branch, for a learning that may be stored again.
func PresentStored(tx *store.Tx, l schema.Learning, tier schema.Tier) schema.Learning {
	if seen := tx.Created(l); l.Created().IsZero() && !seen.IsZero() {
		l = l.With(schema.FieldFirstSeen, schema.Time(seen))
	}
	return Redacted(l.InSnakeCase().
		With(schema.FieldID, schema.String(l.ID())).
		With(schema.FieldPattern, schema.String(l.Pattern())).
		With(schema.FieldResolution, schema.String(l.Resolution())).
		With(schema.FieldTier, schema.String(string(tier))).
		With(schema.FieldPinned, schema.Value(strconv.FormatBool(l.Pinned()))))
}

// Redacted returns a learning with its secrets redacted.
func Redacted(l schema.Learning) schema.Learning {
	if clean := redact.Value(l.Value()); clean != l.Value() {
		return schema.LearningOf(clean)
	}
	return l
}

// Printable makes text safe for a terminal or a prompt: secrets are redacted, and control characters made visible.
// Line breaks and tabs stay.
func Printable(text string) string { return redact.Terminal(redact.Secrets(text)) }
