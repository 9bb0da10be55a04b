package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/convert"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// An intake is one import at work. A batch works on a copy, since its pass may have to start over.
type intake struct {
	Imported
	items   []convert.Item
	next    int
	persona string
	tx      *store.Tx
	// crowded is how many of the source's L1 must still go to L2 for lack of room.
	crowded int
	// moved has the source's ids that are others here, and linked the newcomers that name another learning.
	moved  []idPair
	linked []string
}

type idPair struct{ theirs, ours string }

func newIntake(source convert.Source, persona string) intake {
	in := intake{Imported: Imported{Format: source.Format, Skipped: []Skipped{}}, items: source.Items, persona: persona}
	for _, skip := range source.Skipped {
		in.skip(skip.Where, skip.Reason)
	}
	return in
}

// batch takes in the next size items.
func (in *intake) batch(ctx context.Context, tx *store.Tx, size int, progress func(done, total int64)) error {
	if in.tx = tx; in.next == 0 {
		in.survey()
	}
	for end := min(in.next+size, len(in.items)); in.next < end; in.next++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		in.take(in.items[in.next])
		if progress != nil {
			progress(int64(in.next+1), int64(len(in.items)))
		}
	}
	if in.next < len(in.items) {
		return nil
	}
	return in.relink()
}

// survey keeps new ids clear of the source's, and sees how much of its L1 has room here.
func (in *intake) survey() {
	limit := in.tx.Config.Tiers[schema.L1].MaxItems
	for _, item := range in.items {
		in.tx.ReserveIDs([]schema.Learning{item.Learning})
		if limit > 0 && item.Tier() == schema.L1 && in.wantsL1(access.Redacted(item.Learning)) {
			in.crowded++
		}
	}
	in.crowded -= max(0, limit-len(in.tx.Memory().Learnings))
}

func (in *intake) wantsL1(l schema.Learning) bool {
	return l.Tier() == schema.L1 && !l.Hidden() && !in.holds(l)
}

func (in *intake) skip(where, reason string) {
	in.Skipped = append(in.Skipped, Skipped{Printable(where), Printable(reason)})
}

func (in *intake) holds(l schema.Learning) bool {
	_, ok := in.tx.FindContent(l.Key())
	return ok
}

func (in *intake) take(item convert.Item) {
	if len(item.Value()) > schema.MaxLearningSize {
		in.skip(item.Where, fmt.Sprintf("it is over the limit of %d KiB", schema.MaxLearningSize>>10))
		return
	}
	l := access.Redacted(item.Learning)
	hadSecret := l.Value() != item.Value()
	if hadSecret && (in.holds(item.Learning) || in.tx.Records().Purged[item.Key()] != "") {
		l = item.Learning // a direct edit stored it with its secret, so that is how it is known
	}
	stored, arrival := in.offer(l)
	if id := item.ID(); id != "" && !stored.IsZero() && stored.ID() != id {
		in.moved = append(in.moved, idPair{id, stored.ID()})
	}
	switch arrival {
	case archiver.ArrivedForgotten, archiver.ArrivedPurged:
		in.skip(item.Where, "it was "+string(arrival)+" here")
	case archiver.ArrivedKnown:
		in.Duplicates++
		in.carryMarkers(l, stored)
	case archiver.ArrivedNew:
		in.count(item.Learning, stored, hadSecret)
	}
}

// offer gives l the dates and the tier that it is to have here, and stores it if it is new.
func (in *intake) offer(l schema.Learning) (schema.Learning, archiver.Arrival) {
	// memkeep's own output can differ from what it stores: secrets are redacted, and `promote` puts a note on one line.
	if id := l.ID(); id != "" && (in.Format == convert.Notes || strings.Contains(string(l.Value()), redact.Mask)) {
		if original, _, ok := in.tx.Find(id); ok && sameWords(access.Redacted(original), l) {
			l = original
		} else if in.tx.WasPurged(id) {
			return schema.Learning{}, archiver.ArrivedPurged
		}
	}
	if l.Created().IsZero() {
		l = l.With(schema.FieldFirstSeen, schema.Time(in.tx.Now))
	}
	if l.Get(schema.FieldActiveAt) == schema.True {
		l = l.With(schema.FieldActiveAt, schema.Time(in.tx.Now))
	}
	if in.crowded > 0 && in.wantsL1(l) {
		in.crowded--
		l = l.With(schema.FieldTier, schema.String(string(schema.L2)))
	}
	return in.tx.Import(l)
}

func sameWords(a, b schema.Learning) bool {
	words := strings.Fields(a.Pattern() + " " + a.Resolution())
	return len(words) > 0 && slices.Equal(words, strings.Fields(b.Pattern()+" "+b.Resolution()))
}

func (in *intake) count(offered, stored schema.Learning, hadSecret bool) {
	in.Imported.Imported++
	if offered.ID() != "" && offered.ID() != stored.ID() {
		in.Renamed++
	}
	if hadSecret {
		in.Redacted++
	}
	if offered.Get(schema.FieldTimestamp).Text() != "" && offered.Created().IsZero() {
		in.Undated++
	}
	if stored.Tier() == schema.L1 {
		in.tx.Touch(in.persona)
	}
	if stored.Get(schema.FieldSupersedes) != "" || stored.Get(schema.FieldSupersededBy) != "" {
		in.linked = append(in.linked, stored.ID())
	}
}

// carryMarkers gives a known learning the markers that its note has gained since it came in.
func (in *intake) carryMarkers(note, known schema.Learning) {
	if in.Format != convert.Notes {
		return
	}
	before := len(in.tx.Changes())
	for _, m := range [...]struct {
		field schema.Field
		mark  archiver.Mark
	}{{schema.FieldRetain, archiver.MarkRetain}, {schema.FieldPromote, archiver.MarkPromote}, {schema.FieldActiveAt, archiver.MarkActive}} {
		if note.Get(m.field) != "" && known.Get(m.field) == "" {
			_ = in.tx.Mark(known.ID(), m.mark) // it is there and not forgotten, which is all that Mark asks
		}
	}
	if len(in.tx.Changes()) > before {
		in.Marked++
	}
}

// relink keeps "supersedes" and "superseded_by" pointing at the same learnings, where those have other ids here.
func (in *intake) relink() error {
	ids := map[string]string{}
	for _, pair := range in.moved {
		ids[pair.theirs] = pair.ours
	}
	for _, id := range in.linked {
		l, _, found := in.tx.Find(id)
		if !found {
			continue
		}
		for _, field := range [...]schema.Field{schema.FieldSupersedes, schema.FieldSupersededBy} {
			if ours, ok := ids[l.Get(field).Text()]; ok {
				l = l.With(field, schema.String(ours))
			}
		}
		if err := in.tx.Edit(l, "a learning that it names has another id here"); err != nil {
			return err
		}
	}
	return nil
}
