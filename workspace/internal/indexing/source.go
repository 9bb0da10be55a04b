package indexing

import (
	"cmp"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// Document returns what the index gets of a learning. It holds no secret.
func Document(l schema.Learning, tier schema.Tier) search.Document {
	return search.Document{
		ID:           l.ID(),
		Pattern:      redact.Secrets(l.Pattern()),
		Resolution:   redact.Secrets(l.Resolution()),
		Category:     redact.Secrets(l.Get(schema.FieldCategory).Text()),
		Tags:         withoutSecrets(l.Tags()),
		Errors:       withoutSecrets(l.Errors()),
		Tier:         string(tier),
		Kind:         l.Kind(),
		Persona:      cmp.Or(l.Get(schema.FieldDiscoveredBy).Text(), schema.Operator),
		Time:         l.Created(),
		SupersededBy: l.Get(schema.FieldSupersededBy).Text(),
	}
}

func withoutSecrets(texts []string) []string {
	var redacted []string
	for _, text := range texts {
		redacted = append(redacted, redact.Secrets(text))
	}
	return redacted
}

// archiveSource is the archive as a [search.Source].
type archiveSource struct{ *catalog.File }

func (s archiveSource) Len() int { return s.Summary().L2 + s.Summary().L3 }

func (s archiveSource) Get(id string) (search.Document, bool) {
	l, ok := s.ByID(id)
	if !ok || l.Hidden() {
		return search.Document{}, false
	}
	return Document(l, archiver.ArchivedTier(l)), true
}

func (s archiveSource) Walk(fn func(digest uint64, load func() search.Document) error) error {
	tail := s.readTail()
	for n, row := range s.Rows() {
		if row.Flags.Has(catalog.Stray | catalog.Hidden) {
			continue
		}
		err := fn(row.Digest, func() search.Document {
			l, ok := tail[n]
			if !ok {
				l, _ = s.Read(row) // Err has the failure
			}
			return Document(l, archiver.ArchivedTier(l))
		})
		if err != nil {
			return err
		}
	}
	return s.Err()
}

// readTail returns the last learnings of the archive by their row. Every add rewrites that part of the file, which
// would fail a long walk at its last step.
func (s archiveSource) readTail() map[int]schema.Learning {
	const tailRows = 1024
	tail := make(map[int]schema.Learning)
	for n, row := range s.RowsBackward() {
		tail[n], _ = s.Read(row) // Err has the failure
		if len(tail) == tailRows {
			break
		}
	}
	return tail
}
