package access

import (
	"strconv"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Present returns a learning as operations give it out: with secrets redacted, with its tier and pin always stated, with
// memkeep's fields in snake_case, and with the date that is known only locally.
func Present(tx *store.Tx, l schema.Learning, tier schema.Tier) schema.Learning {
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
