package archiver_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// shorthand reads a memory.json written as words. "1:p:r" is LRN-1 with pattern p and resolution r, ":p:r" has no id,
// "1:p:r,k=v" has one more field, and "k=v" is a top-level field. "lock=@A" is the infra lock, and "lock=" a free one.
func shorthand(text string) schema.Memory {
	m := schema.Memory{Fields: "{}"}
	for word := range strings.FieldsSeq(text) {
		head, field, _ := strings.Cut(word, ",")
		parts := strings.Split(head, ":")
		switch name, value, _ := strings.Cut(word, "="); {
		case len(parts) == 3:
			l := schema.NewLearning(parts[1], parts[2])
			if parts[0] != "" {
				l = l.With(schema.FieldID, schema.String("LRN-"+parts[0]))
			}
			if name, value, ok := strings.Cut(field, "="); ok {
				l = l.With(schema.Field(name), schema.String(value))
			}
			m.Learnings = append(m.Learnings, l)
		case name == "lock":
			m = m.WithInfraLock(schema.InfraLock{Locked: true}).WithInfraLock(schema.InfraLock{Locked: value != "", LockedBy: value})
		default:
			m.Fields = m.Fields.With(name, schema.String(value))
		}
	}
	return m
}

// spell is the reverse of shorthand, for the fields that the cases use.
func spell(learnings []schema.Learning, m schema.Memory) string {
	var words []string
	for _, l := range learnings {
		word := strings.TrimPrefix(l.ID(), "LRN-") + ":" + l.Pattern() + ":" + l.Resolution()
		for _, field := range []schema.Field{"note", schema.FieldFormerID, schema.FieldHidden} {
			if value := l.Get(field); value != "" {
				word += "," + string(field) + "=" + value.Text()
			}
		}
		words = append(words, word)
	}
	for _, name := range []string{"health", "zone"} {
		if value := m.Fields.Get(name); value != "" {
			words = append(words, name+"="+value.Text())
		}
	}
	if lock := m.InfraLock(); lock.Locked {
		words = append(words, "lock="+lock.LockedBy)
	}
	return strings.Join(words, " ")
}

func TestMergeRules(t *testing.T) {
	const unknown = "?"
	for name, c := range map[string]struct {
		base, ours, archive string // ours is the base unless it is given
		theirs              string // several versions are parted by "|"
		late, partial       bool   // of the last version
		purge               string
		want, wantArchive   string
		history             string // a resolution that a change must keep
		unauthorized        bool
	}{
		"an addition":               {base: "1:a:x", theirs: "1:a:x 2:b:y", want: "1:a:x 2:b:y"},
		"no id":                     {base: "1:a:x", archive: "7:c:z", theirs: "1:a:x :b:y", want: "1:a:x 8:b:y", wantArchive: "7:c:z"},
		"known, under another id":   {base: "1:a:x", theirs: "1:a:x 2:a:x,note=n", want: "1:a:x,note=n"},
		"known, and archived since": {base: "1:a:x 2:b:y", ours: "2:b:y", archive: "1:a:x", theirs: "1:a:x 2:b:y | 1:a:x 2:b:y", want: "2:b:y", wantArchive: "1:a:x"},
		"known, with a new field":   {base: "1:a:x 2:b:y", ours: "2:b:y", archive: "1:a:x", theirs: "1:a:x,note=n 2:b:y", want: "2:b:y", wantArchive: "1:a:x,note=n"},
		"known, with a stale field": {base: "1:a:x,note=old", ours: "1:a:x,note=new", theirs: "1:a:x,note=old", want: "1:a:x,note=new"},
		"known, a field removed":    {base: "1:a:x,note=n", theirs: "1:a:x", want: "1:a:x"},

		"edited resolution":           {base: "1:a:x", theirs: "1:a:y", want: "1:a:y", history: "x"},
		"edited pattern":              {base: "1:a:x", theirs: "1:b:x", want: "1:b:x", history: "x"},
		"edits of either half":        {base: "1:a:x", theirs: "1:b:x | 1:a:y", want: "1:b:y"},
		"the text from before":        {base: "1:a:x", theirs: "1:a:y | 1:a:x", want: "1:a:y"},
		"an edit that comes again":    {base: "1:a:x", theirs: "1:a:y | 1:a:z | 1:a:y", want: "1:a:z", history: "y"},
		"the same, with a stale note": {base: "1:a:x,note=old", ours: "1:a:y,note=new", theirs: "1:a:y,note=old", want: "1:a:y,note=new"},
		"a late edit":                 {base: "1:a:x", ours: "1:a:z", theirs: "1:a:y", late: true, want: "1:a:z", history: "y"},
		"edits that make a twin":      {base: "1:a:x 2:b:y", theirs: "1:b:x 2:b:y | 1:a:y 2:b:y", want: "1:b:x 2:b:y", history: "y"},

		"both halves changed":      {base: "1:a:x", theirs: "1:b:y", want: "2:b:y,former_id=LRN-1", wantArchive: "1:a:x"},
		"two writers take one id":  {base: "1:a:x", theirs: "1:a:x 2:b:y | 1:a:x 2:b:z", want: "1:a:x 2:b:y 3:b:z,former_id=LRN-2"},
		"a copy beside its source": {base: "1:a:x", theirs: "1:a:y 1:a:x", want: "2:a:y,former_id=LRN-1 1:a:x"},
		"an archived id":           {archive: "1:a:x", theirs: "1:b:y 2:c:z", want: "3:b:y,former_id=LRN-1 2:c:z", wantArchive: "1:a:x"},

		"gone, and in the base":     {base: "1:a:x 2:b:y", theirs: "2:b:y", want: "2:b:y", wantArchive: "1:a:x"},
		"gone, and not in the base": {base: "1:a:x", ours: "1:a:x 2:b:y", theirs: "1:a:x", want: "1:a:x 2:b:y"},
		"gone from a broken file":   {base: "1:a:x health=ok", theirs: "2:b:y", partial: true, want: "1:a:x 2:b:y health=ok"},
		"forgotten":                 {base: "1:a:x", ours: " ", archive: "1:a:x,hidden=true", theirs: "1:a:x", wantArchive: "1:a:x,hidden=true"},
		"purged":                    {base: "1:a:x", purge: "LRN-1", theirs: "1:a:x 2:b:y | 5:a:x 2:b:y", want: "2:b:y"},
		"a purged id":               {base: "1:a:x", purge: "LRN-1", theirs: "1:b:y", want: "2:b:y,former_id=LRN-1"},

		"a field as in the base":   {base: "health=ok lock=", ours: "health=bad lock=@A", theirs: "health=ok zone=eu lock=", want: "health=bad zone=eu lock=@A"},
		"a field changed by both":  {base: "health=ok", ours: "health=bad", theirs: "health=worse", want: "health=worse"},
		"the same, late":           {base: "health=ok", ours: "health=bad", theirs: "health=worse", late: true, want: "health=bad"},
		"a field removed":          {base: "health=ok zone=eu", theirs: "health=ok", want: "health=ok"},
		"a lock that it never saw": {base: "lock=", ours: "lock=@Watchdog", theirs: "lock=@B", want: "lock=@Watchdog"},
		"a lock that it saw":       {base: "lock=@Watchdog", theirs: "lock= updated_by=@Watchdog"},
		"no right to the change":   {base: "health=ok", theirs: "health=bad updated_by=@Infra-Bot", want: "health=bad", unauthorized: true},

		"no base":                         {base: unknown, ours: "1:a:x health=ok zone=eu", theirs: "2:b:y health=bad", want: "1:a:x 2:b:y health=bad zone=eu"},
		"no revision, another resolution": {base: unknown, ours: "1:a:x", theirs: "1:a:y,note=n", want: "1:a:y,note=n", history: "x"},
		"the same, but late":              {base: unknown, ours: "1:a:x", theirs: "1:a:y", late: true, want: "1:a:x", history: "y"},
		"the same, beside the first":      {base: unknown, ours: "1:a:x", theirs: "1:a:y 1:a:x", want: "2:a:y,former_id=LRN-1 1:a:x"},
		"the same, for an archived id":    {base: unknown, ours: " ", archive: "1:a:x", theirs: "1:a:y", want: "2:a:y,former_id=LRN-1", wantArchive: "1:a:x"},
		"no revision, another pattern":    {base: unknown, ours: "1:a:x", theirs: "1:b:x", want: "1:a:x 2:b:x,former_id=LRN-1"},
		"an edit of one with no id":       {base: ":a:x", ours: "1:a:x", theirs: ":a:y", want: "1:a:y", history: "x"},
		"no base, another's lock":         {base: unknown, ours: "lock=@Watchdog", theirs: "lock= updated_by=@Master-Architect", want: "lock=@Watchdog"},
		"no base, and no persona":         {base: unknown, ours: "lock=@Watchdog", theirs: "lock=", want: "lock=@Watchdog"},
		"no base, the holder's own":       {base: unknown, ours: "lock=@Watchdog", theirs: "lock= updated_by=@Watchdog"},
	} {
		t.Run(name, func(t *testing.T) {
			archive := storedLearnings(shorthand(c.archive).Learnings)
			s := archiver.New(archiver.Input{Memory: shorthand(cmp.Or(c.ours, c.base)), Archive: archive, Config: schema.DefaultConfig(), Now: time.Now()})
			if c.purge != "" {
				s.Purge(c.purge)
			}
			for text := range strings.SplitSeq(c.theirs, "|") {
				v := archiver.Version{Memory: shorthand(text), Late: c.late, Partial: c.partial}
				if c.base != unknown {
					v.Base = new(shorthand(c.base))
				}
				s.Merge(v)
			}
			if got := spell(s.Memory().Learnings, s.Memory()); got != c.want {
				t.Errorf("memory.json is %q, want %q", got, c.want)
			}
			if got := spell(archive.with(s.Edits()), schema.Memory{}); got != c.wantArchive {
				t.Errorf("the archive is %q, want %q", got, c.wantArchive)
			}
			if c.history != "" && !slices.ContainsFunc(s.Changes(), func(change archiver.Change) bool { return change.Before.Resolution() == c.history }) {
				t.Errorf("no change keeps the resolution %q", c.history)
			}
			if got := slices.ContainsFunc(s.Changes(), func(c archiver.Change) bool { return c.Action == archiver.Unauthorized }); got != c.unauthorized {
				t.Errorf("reported as unauthorized: %v", got)
			}
		})
	}
}

func TestOverruledValuesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		earlier, base, ours, theirs string
		want                        string // the end of the report's first clause, or "" for no report
	}{
		"a fresh read":               {base: "1:a:x health=ok", ours: "1:a:x health=ok", theirs: "1:a:y health=bad"},
		"additions that it lacks":    {base: "1:a:x", ours: "1:a:x 2:b:y zone=eu", theirs: "1:a:x 2:c:z"},
		"a stale field":              {base: "health=ok", ours: "health=bad", theirs: "health=ok zone=eu", want: "did not change health"},
		"a stale lock":               {base: "lock=", ours: "lock=@A", theirs: "lock= zone=eu", want: "did not change context_handoff.infra_lock;"},
		"a stale text":               {base: "1:a:x", ours: "1:a:y", theirs: "1:a:x zone=eu", want: "did not change LRN-1.resolution"},
		"a removal that lost":        {base: "zone=eu", ours: "zone=us", theirs: "health=ok", want: "did not change zone"},
		"another persona's value":    {base: "health=ok", ours: "health=bad updated_by=@A", theirs: "health=worse", want: "a newer value of health"},
		"the same persona's value":   {base: "health=ok", ours: "health=bad", theirs: "health=worse"},
		"a save that it may not see": {earlier: "health=ok", base: "health=bad", ours: "health=bad", theirs: "health=ok zone=eu", want: "a newer value of health"},
	} {
		t.Run(name, func(t *testing.T) {
			s := archiver.New(archiver.Input{Memory: shorthand(c.ours), Archive: storedLearnings{}, Config: schema.DefaultConfig(), Now: time.Now()})
			v := archiver.Version{Memory: shorthand(c.theirs), Base: new(shorthand(c.base))}
			if c.earlier != "" {
				v.Earlier = new(shorthand(c.earlier))
			}
			s.Merge(v)
			got := ""
			for _, change := range s.Changes() {
				if change.Action == archiver.Overruled {
					got += change.Reason
				}
			}
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("reported %q, want %q", got, c.want)
			}
		})
	}
}

func TestMergeFields(t *testing.T) {
	for _, c := range [][4]schema.Value{ // base, ours, theirs, merged
		{`{"a":{"b":1,"c":1}}`, `{"a":{"b":2,"c":1}}`, `{"a":{"b":1,"c":3}}`, `{"a":{"b":2,"c":3}}`},
		{`{"a":[1,2]}`, `{"a":[1,2,3]}`, `{"a":[2,4]}`, `{"a":[2,3,4]}`},
		{`{"a":"é","b":1}`, `{"a":"new","b":1}`, `{"b":1.0,"a":"\u00e9"}`, `{"a":"new","b":1}`},
		{`{"a":1,"b":1}`, `{"a":2}`, `{"b":2}`, `{"a":2,"b":2}`},
		{`{"a":{"b":1}}`, `{"a":null}`, `{"a":{"b":1}}`, `{"a":null}`},
	} {
		if got := archiver.MergeFields(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%s: got %s", c, got)
		}
	}
}
