package archiver

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/memkeep/memkeep/schema"
)

// SameOrigin reports whether two learnings that have one id are forms of one learning, and not two that were given the
// same id apart from each other. They have the same date, and have the same pattern or the same resolution, or began
// with the same pattern.
func SameOrigin(a, b schema.Learning) bool {
	if a.Key() == b.Key() {
		return true
	}
	related := sharesHalf(a, b) || firstPatternHash(a) == firstPatternHash(b)
	return related && writtenAt(a).Equal(writtenAt(b))
}

// fieldFirstPattern is set once a command has changed a learning's pattern. Without it, a learning whose resolution has
// changed too could not be told from one that another clone gave the same id.
const fieldFirstPattern schema.Field = "first_pattern_hash"

func firstPatternHash(l schema.Learning) string {
	if stored := l.Get(fieldFirstPattern).Text(); stored != "" {
		return stored
	}
	sum := sha256.Sum256([]byte(l.Pattern()))
	return hex.EncodeToString(sum[:4])
}

// withOriginOf returns an edited learning in a form that [SameOrigin] still connects with the old one.
func withOriginOf(edited, old schema.Learning) schema.Learning {
	if edited.Pattern() == old.Pattern() || !hasText(edited) {
		return edited
	}
	return edited.With(fieldFirstPattern, schema.String(firstPatternHash(old)))
}

// WithDerivedID returns a learning that must give up its id under a new one, with former_id. The new id follows from
// the old one and the text, so that every machine arrives at the same.
func WithDerivedID(l schema.Learning) schema.Learning {
	key := l.Key()
	id := fmt.Sprintf("%s-%x", l.ID(), key[:3])
	return l.With(schema.FieldFormerID, l.Get(schema.FieldID)).With(schema.FieldID, schema.String(id))
}

// keepsID reports whether a has the better claim to an id than b. The older has; with equal or missing dates, the one
// with the lower hash.
func keepsID(a, b schema.Learning) bool {
	byDate := 0
	if !writtenAt(a).IsZero() && !writtenAt(b).IsZero() {
		byDate = writtenAt(a).Compare(writtenAt(b))
	}
	keyA, keyB := a.Key(), b.Key()
	return cmp.Or(byDate, bytes.Compare(keyA[:], keyB[:]), cmp.Compare(a.Number(), b.Number()), strings.Compare(a.ID(), b.ID())) < 0
}

// writtenAt is the date that a learning's writer gave it. When it was first seen differs between machines.
func writtenAt(l schema.Learning) time.Time {
	return l.With(schema.FieldFirstSeen, "").Created()
}

func editedAt(l schema.Learning) time.Time { return l.Get(schema.FieldEditedAt).Time() }

// hasText is false for a learning whose other fields make up its key, so that no field may be added to it.
func hasText(l schema.Learning) bool {
	return strings.TrimSpace(l.Pattern()) != "" || strings.TrimSpace(l.Resolution()) != ""
}

// withEditTime writes to a learning when its text was last edited here. Two branches that both archived a learning
// have no base for it in the archive, and can only tell by this which text is the later.
func (s *State) withEditTime(l schema.Learning) schema.Learning {
	at, edited := s.editTimes[l.ID()]
	isWritersOwn := l.Get(schema.FieldEditedAt) != "" && editedAt(l).IsZero()
	if !edited || isWritersOwn || !hasText(l) {
		return l
	}
	return l.With(schema.FieldEditedAt, schema.Time(latest(at, editedAt(l))))
}

// withEditTimeNow dates a new text at once, in any tier. By that, another clone tells an edit that goes back to an
// earlier text from an old copy.
func (s *State) withEditTimeNow(edited, old schema.Learning) schema.Learning {
	if edited.Key() == old.Key() {
		return edited
	}
	s.editTimes[old.ID()] = s.in.Now
	return s.withEditTime(edited)
}

// editTimesOf returns when the text of each learning was last edited, as far as the records go back.
func editTimesOf(records Records) map[string]time.Time {
	times := map[string]time.Time{}
	for _, former := range records.Former {
		times[former.ID] = latest(times[former.ID], former.Until.Add(-formerLife))
	}
	return times
}
