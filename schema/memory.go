package schema

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const revisionName = "revision"

// Memory is one version of memory.json.
type Memory struct {
	// Revision names the published version that this one descends from. Writers carry it along.
	Revision string
	// Learnings is L1, newest last.
	Learnings []Learning
	// Fields is an object of everything else: health, handoff and keys that memkeep does not know.
	Fields Value

	listName string // as found in the file
	text     string // the strict JSON that String stays close to
}

// NewMemory returns an empty memory in the form of protocol 2.0.
func NewMemory(now time.Time) Memory {
	m, _ := ParseMemory(`{
  "version": "2.0",
  "last_updated": ` + string(Time(now)) + `,
  "updated_by": null,
  "health_status": {
    "overall": "HEALTHY",
    "details": {}
  },
  "context_handoff": {
    "infra_lock": {
      "locked": false,
      "locked_by": null,
      "reason": null
    }
  },
  "recent_learnings": []
}
`)
	return m
}

// ParseMemory reads memory.json in any form that [Decode] accepts. The error is a [*SyntaxError].
// The entries of a second list, as under learnings beside recent_learnings, join the first and leave that one empty.
func ParseMemory(text string) (Memory, error) {
	if len(text) > MaxMemorySize {
		return Memory{}, errorAt(text, MaxMemorySize, fmt.Sprintf("the file is larger than %d MiB", MaxMemorySize>>20))
	}
	text, err := Decode(text)
	if err != nil {
		return Memory{}, err
	}
	start := skipSpace(text, 0)
	if text[start] != '{' {
		return Memory{}, errorAt(text, start, `expected an object such as {"recent_learnings": []}`)
	}
	m := Memory{text: text}
	list, found := findList(text[start:], "recent_learnings", "learnings")
	if found {
		if list.value[0] != '[' && list.value != string(Null) {
			return Memory{}, errorAt(text, start+list.offset, list.name()+" is not a list")
		}
		m.listName = list.name()
	}
	m.addLearnings(compact(list.value))
	var fields []Member
	for _, member := range compact(text).Members() {
		switch {
		case member.Name == revisionName:
			m.Revision = member.Value.Text()
		case found && member.Name == m.listName:
		case isListName(member.Name) && member.Value.IsArray():
			m.addLearnings(member.Value)
			fields = append(fields, Member{member.Name, "[]"})
		default:
			fields = append(fields, member)
		}
	}
	m.Fields = Object(fields...)
	return m, nil
}

func (m *Memory) addLearnings(list Value) {
	for entry := range list.Elements() {
		if entry != Null {
			m.Learnings = append(m.Learnings, LearningOf(entry))
		}
	}
}

func isListName(name string) bool {
	return sameName(name, "recent_learnings") || sameName(name, "learnings")
}

// findList returns the member of an object that has the first of the names.
func findList(object string, names ...string) (item, bool) {
	for _, name := range names {
		for it := range items(object) {
			if sameName(it.name(), name) {
				return it, true
			}
		}
	}
	return item{}, false
}

// Value returns the whole document.
func (m Memory) Value() Value {
	var members []Member
	if m.Revision != "" {
		members = append(members, Member{revisionName, String(m.Revision)})
	}
	listName := cmp.Or(m.listName, "recent_learnings")
	for _, member := range m.Fields.Members() {
		if member.Name != listName {
			members = append(members, member)
		}
	}
	if m.listName != "" || len(m.Learnings) > 0 {
		entries := make([]Value, len(m.Learnings))
		for i, l := range m.Learnings {
			entries[i] = l.Value()
		}
		members = append(members, Member{listName, array(entries)})
	}
	return Object(members...)
}

// String returns the document as strict JSON, in the layout that it was read in. Whatever has not changed keeps its bytes.
func (m Memory) String() string {
	text := cmp.Or(m.text, "{}\n")
	start, end := skipSpace(text, 0), len(strings.TrimRight(text, whitespace))
	return text[:start] + styleOf(text[start:end]).reconcile(text[start:end], m.Value(), "\n") + text[end:]
}

// Health returns health_status.overall as it is written.
func (m Memory) Health() string { return m.Fields.Get("health_status").Get("overall").Text() }

// UpdatedBy returns the persona that last claimed a change.
func (m Memory) UpdatedBy() string { return m.Fields.Get("updated_by").Text() }

// Touched returns the memory with last_updated and updated_by set.
func (m Memory) Touched(by string, now time.Time) Memory {
	m.Fields = setKeepingName(m.Fields, "last_updated", Time(now))
	m.Fields = setKeepingName(m.Fields, "updated_by", String(by))
	return m
}

// setKeepingName is [Value.With], but a member that the file spells in camelCase keeps its spelling.
func setKeepingName(object Value, name string, value Value) Value {
	members := object.Members()
	if i := find(members, name); i >= 0 {
		name = members[i].Name
	}
	return Object(replace(members, name, value)...)
}
