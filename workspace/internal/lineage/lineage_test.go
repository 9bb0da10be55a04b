package lineage_test

import (
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/lineage"
)

// memory reads a version written as words: "1:p:r" is a learning with its id, pattern and resolution, and "k=v" a field.
func memory(text string) schema.Memory {
	m := schema.Memory{Fields: "{}"}
	for word := range strings.FieldsSeq(text) {
		if name, value, isField := strings.Cut(word, "="); isField {
			m.Fields = m.Fields.With(name, schema.Value(value))
			continue
		}
		parts := strings.Split(word, ":")
		m.Learnings = append(m.Learnings, schema.NewLearning(parts[1], parts[2]).With(schema.FieldID, schema.String(parts[0])))
	}
	return m
}

func TestWhatASaveContinues(t *testing.T) {
	const base = "1:a:x h=0 list=[1]"
	const other = ` updated_by="@B"`
	for name, c := range map[string]struct {
		saves     []string
		unstamped bool
		want      int // the number of the save that the last one continues, or 0 for the base
		doubt     bool
	}{
		"two writers":                    {saves: []string{"1:a:x h=1 list=[1]", base + " z=1"}},
		"a carried field":                {saves: []string{"1:a:x h=1 list=[1]", "1:a:x h=1 z=1"}, want: 1},
		"a carried removal":              {saves: []string{"1:a:x h=0", "1:a:x h=1"}, want: 1},
		"a carried element":              {saves: []string{"1:a:x h=0 list=[1,2]", "1:a:x h=0 list=[1,2,3]"}, want: 1},
		"two writers append to a list":   {saves: []string{"1:a:x h=0 list=[1,2]", "1:a:x h=0 list=[1,3]"}},
		"a carried learning":             {saves: []string{base + " 2:b:y", base + " 2:b:y z=1"}, want: 1},
		"a carried edit":                 {saves: []string{"1:a:y h=0 list=[1]", "1:b:y h=0 list=[1]"}, want: 1},
		"a correction":                   {saves: []string{base + " 2:b:y", base + " 2:b:z"}, want: 1},
		"a correction with no id":        {saves: []string{base + " :b:y", base + " :b:z"}, want: 1},
		"the same from another persona":  {saves: []string{base + " 2:b:y", base + " 2:b:z" + other}},
		"carried by another persona":     {saves: []string{base + " z=1", base + " z=1 y=1" + other}, want: 1, doubt: true},
		"two writers trim":               {saves: []string{"2:b:y h=0 list=[1]", "2:c:y h=0 list=[1]"}, unstamped: true},
		"one time is no carried change":  {saves: []string{base + " z=1 last_updated=5", base + " y=1 last_updated=5"}},
		"all taken back":                 {saves: []string{base + " z=1", base + " last_updated=5"}, want: 1},
		"no change, by another persona":  {saves: []string{base + " z=1", base + other}},
		"while the stamp waits":          {saves: []string{base + " z=1", base + " y=1"}, unstamped: true, want: 1, doubt: true},
		"the same, by another persona":   {saves: []string{base + " z=1", base + " y=1" + other}, unstamped: true},
		"past another writer's save":     {saves: []string{base + " 2:b:y", base + " 2:c:z", base + " 2:b:y 3:d:z"}, want: 1},
		"past one who read it unstamped": {saves: []string{base + " 2:b:y", base + " 2:b:y 3:c:z", base + " 2:b:y 3:d:z"}, want: 1},
		"set again after taking it back": {saves: []string{base + " z=1", base, base + " z=1 y=1"}, want: 2, doubt: true},
	} {
		t.Run(name, func(t *testing.T) {
			saves := lineage.Saves{Base: memory(base)}
			var origin lineage.Origin
			for _, text := range c.saves {
				saves.Unstamped = c.unstamped
				origin = saves.Add(memory(text), time.Time{}, false)
			}
			want := memory(append([]string{base}, c.saves...)[c.want])
			if doubt := origin.Earlier != nil; origin.Base.Value() != want.Value() || doubt != c.doubt {
				t.Errorf("merged against %s with doubt %v, want %s with %v", origin.Base.Value(), doubt, want.Value(), c.doubt)
			}
		})
	}
}

func TestLateSaveContinuesNoNewerOne(t *testing.T) {
	saves := lineage.Saves{Base: memory("h=0")}
	saves.Add(memory("h=1 z=1"), time.Unix(2, 0), false)
	if origin := saves.Add(memory("h=1"), time.Unix(1, 0), true); origin.Base.Value() != saves.Base.Value() {
		t.Errorf("merged against %s", origin.Base.Value())
	}
}
