package convert

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// SaveState keeps an array of entries in memory/core.json (savestatedev/savestate,
// MemoryEntry in src/types.ts). Fields that one side does not know are kept
// at the top level of the entry, so a round trip loses nothing in either direction.

// saveStateNames pairs SaveState's names with ours, where they differ.
var saveStateNames = [...]struct {
	theirs string
	ours   schema.Field
}{
	{"createdAt", schema.FieldTimestamp},
	{"updatedAt", "updated_at"},
	{"pinnedAt", schema.FieldPinnedAt},
	{"lastAccessedAt", schema.FieldLastAccessedAt},
	{"promotedAt", schema.FieldPromotedAt},
	{"demotedAt", schema.FieldDemotedAt},
	{"previousTier", schema.FieldPreviousTier},
}

const (
	// contentGap stands between the pattern and the resolution in an entry's content.
	contentGap = "\n\n"
	// patternLength gives the pattern's bytes where the first gap is not the right one.
	patternLength = "patternLength"
	// setAside prefixes a learning's own field whose name the entry needs.
	setAside = "memkeep:"
	// ownSource stands for the source of a learning that names none.
	ownSource schema.Value = `"memkeep"`
)

func splitContent(content string) (pattern, resolution string) {
	if pattern, resolution, ok := strings.Cut(content, contentGap); ok && pattern != "" && resolution != "" {
		return pattern, resolution
	}
	return content, ""
}

func (s *Source) saveStateEntry(entry schema.Learning, where string) {
	s.found(SaveState)
	content := entry.Get("content").Text()
	pattern, resolution := splitContent(content)
	n, err := strconv.Atoi(entry.Get(patternLength).Text())
	inRange := err == nil && n >= 0 && n <= len(content)
	if inRange && utf8.ValidString(content[:n]) {
		pattern = content[:n]
		resolution = strings.TrimPrefix(content[n:], contentGap)
	} else if strings.TrimSpace(content) == "" {
		s.skip(where, reasonEmpty)
		return
	}
	members := []schema.Member{
		textField(schema.FieldID, entry.ID()),
		field(schema.FieldPattern, schema.String(pattern)),
		field(schema.FieldResolution, schema.String(resolution)),
	}
	members = append(members, carry(entry, ourName, "id", "content", patternLength)...)
	l := schema.LearningOf(schema.Object(members...))
	// What our own export filled in is no part of the learning.
	if l.Get(schema.FieldSource) == ownSource {
		l = l.With(schema.FieldSource, "")
	}
	if l.Get(schema.FieldTimestamp) == l.Get(schema.FieldFirstSeen) {
		l = l.With(schema.FieldTimestamp, "")
	}
	s.add(where, l)
}

func ourName(theirs string) string {
	for _, n := range saveStateNames {
		if n.theirs == theirs {
			return string(n.ours)
		}
	}
	if theirs == setAside+"content" || theirs == setAside+patternLength {
		return strings.TrimPrefix(theirs, setAside)
	}
	return theirs
}

func theirName(ours string) string {
	for _, n := range saveStateNames {
		if string(n.ours) == ours {
			return n.theirs
		}
	}
	if ours == "content" || ours == patternLength {
		return setAside + ours
	}
	return ours
}

// carry returns the fields of l other than those named, each under its new name unless another field has that.
func carry(l schema.Learning, rename func(string) string, except ...string) []schema.Member {
	members := slices.DeleteFunc(l.Value().Members(), func(m schema.Member) bool {
		return slices.ContainsFunc(except, func(name string) bool { return strings.EqualFold(name, m.Name) })
	})
	for i, m := range members {
		name := rename(m.Name)
		if name != m.Name && !slices.ContainsFunc(members, func(other schema.Member) bool { return other.Name == name }) {
			members[i].Name = name
		}
	}
	return members
}

// WriteSaveState writes core.json. A learning with no date is given now.
func WriteSaveState(w *bufio.Writer, learnings iter.Seq[schema.Learning], now time.Time) {
	separator := "\n"
	fmt.Fprint(w, "[")
	for l := range learnings {
		fmt.Fprint(w, separator, "  ", redact.JSON(string(saveStateOf(l, now))))
		separator = ",\n"
	}
	fmt.Fprint(w, "\n]\n")
}

func saveStateOf(l schema.Learning, now time.Time) schema.Value {
	pattern, resolution := l.Pattern(), l.Resolution()
	content := pattern
	if resolution != "" {
		content += contentGap + resolution
	}
	members := []schema.Member{field(schema.FieldID, schema.String(l.ID())), field("content", schema.String(content))}
	if first, _ := splitContent(content); first != pattern || strings.TrimSpace(content) == "" {
		members = append(members, field(patternLength, schema.Value(strconv.Itoa(len(pattern)))))
	}
	// SaveState's readers take these two for granted.
	if l.Get(schema.FieldSource).Text() == "" {
		l = l.With(schema.FieldSource, ownSource)
	}
	if _, err := time.Parse(time.RFC3339, l.Get(schema.FieldTimestamp).Text()); err != nil {
		l = l.With(schema.FieldTimestamp, schema.Time(cmp.Or(l.Created(), now)))
	}
	return schema.Object(append(members, carry(l, theirName, "id", "pattern", "resolution")...)...)
}

// SaveStateConfig returns tier-config.json: the parts of the config that SaveState knows.
func SaveStateConfig(config schema.Config) (schema.Value, error) {
	data, err := config.MarshalJSON()
	members := slices.DeleteFunc(schema.Value(data).Members(), func(m schema.Member) bool {
		return !slices.Contains([]string{"version", "defaultTier", "tiers", "policies"}, m.Name)
	})
	return schema.Object(members...), err
}
