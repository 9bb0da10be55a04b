package schema

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Value is valid JSON with no white space between its tokens. The empty Value means "absent".
type Value string

// The JSON literals.
const (
	True  Value = "true"
	False Value = "false"
	Null  Value = "null"
)

// ParseValue reads one JSON value in any form that [Decode] accepts.
func ParseValue(text string) (Value, error) {
	text, err := Decode(text)
	if err != nil {
		return "", err
	}
	return compact(text), nil
}

// String encodes text, leaving non-ASCII and HTML characters as they are.
func String(text string) Value {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return Value(strings.TrimSuffix(out.String(), "\n"))
}

// Strings encodes a list of texts.
func Strings(texts []string) Value {
	values := make([]Value, len(texts))
	for i, text := range texts {
		values[i] = String(text)
	}
	return array(values)
}

// Time encodes t as RFC 3339 in UTC, to the second.
func Time(t time.Time) Value { return Value(`"` + t.UTC().Format(time.RFC3339) + `"`) }

// A Member is one name and value of a JSON object.
type Member struct {
	Name  string
	Value Value
}

// Object encodes the members in order, leaving out those whose value is absent.
func Object(members ...Member) Value {
	out := []byte{'{'}
	for _, m := range members {
		if m.Value == "" {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = appendName(out, m.Name)
		out = append(out, ':')
		out = append(out, m.Value...)
	}
	return Value(append(out, '}'))
}

func appendName(out []byte, name string) []byte {
	if strings.ContainsFunc(name, mayNeedEscape) {
		return append(out, String(name)...)
	}
	out = append(out, '"')
	out = append(out, name...)
	return append(out, '"')
}

func mayNeedEscape(r rune) bool {
	isPrintableASCII := ' ' <= r && r <= '~'
	return !isPrintableASCII || r == '"' || r == '\\'
}

func array(values []Value) Value {
	out := []byte{'['}
	for i, v := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, v...)
	}
	return Value(append(out, ']'))
}

// IsObject reports whether v is a JSON object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is a JSON array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

func (v Value) isString() bool { return v != "" && v[0] == '"' }

// Members lists an object's members in order. Any other value has none.
func (v Value) Members() []Member {
	if !v.IsObject() {
		return nil
	}
	members := make([]Member, 0, 8)
	for it := range items(string(v)) {
		members = append(members, Member{it.name(), Value(it.value)})
	}
	return members
}

// Elements walks an array. Any other value has none.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		for it := range items(string(v)) {
			if !yield(Value(it.value)) {
				return
			}
		}
	}
}

// Get returns the member with the given name, in snake_case or camelCase.
func (v Value) Get(name string) Value { return lookup(v.Members(), name) }

// With returns the object with one member set, or removed if value is absent. Anything else counts as an empty object.
func (v Value) With(name string, value Value) Value {
	return Object(replace(v.Members(), name, value)...)
}

// Text returns a string's content, "" for null or absent, and the JSON itself for anything else.
func (v Value) Text() string {
	switch {
	case v.isString():
		return unquote(string(v))
	case v == Null:
		return ""
	}
	return string(v)
}

// Bool reads true as agents write it: the literal, "true", "yes" or 1.
func (v Value) Bool() bool {
	text := v.Text()
	return text == "1" || strings.EqualFold(text, "true") || strings.EqualFold(text, "yes")
}

// Time reads a time in any form that [ParseTime] accepts. Anything else gives the zero time.
func (v Value) Time() time.Time {
	t, _ := ParseTime(v.Text())
	return t
}

// Equal compares meaning: escapes, the order of members and the spelling of small numbers do not count.
func (v Value) Equal(w Value) bool {
	switch {
	case v == w:
		return true
	case v.IsObject() && w.IsObject():
		return equalMembers(v.Members(), w.Members())
	case v.IsArray() && w.IsArray():
		return slices.EqualFunc(slices.Collect(v.Elements()), slices.Collect(w.Elements()), Value.Equal)
	case v.isString() && w.isString():
		return v.Text() == w.Text()
	}
	const exactDigits = 15 // what a float64 tells apart
	if len(v) > exactDigits || len(w) > exactDigits {
		return false
	}
	a, errA := strconv.ParseFloat(string(v), 64)
	b, errB := strconv.ParseFloat(string(w), 64)
	return errA == nil && errB == nil && a == b
}

func equalMembers(a, b []Member) bool {
	if len(a) != len(b) {
		return false
	}
	others := byName(b)
	return !slices.ContainsFunc(a, func(m Member) bool { return !m.Value.Equal(others[m.Name]) })
}

func byName(members []Member) map[string]Value {
	values := make(map[string]Value, len(members))
	for _, m := range members {
		values[m.Name] = m.Value
	}
	return values
}

// MarshalJSON writes the value as it is, and null if it is absent.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		v = Null
	}
	return []byte(v), nil
}

// UnmarshalJSON keeps the value as it is.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = compact(string(data))
	return nil
}

// find returns the index of the member called name, or failing that of one that spells it in another case.
func find(members []Member, name string) int {
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(members, func(m Member) bool { return sameName(m.Name, name) })
}

func lookup(members []Member, name string) Value {
	if i := find(members, name); i >= 0 {
		return members[i].Value
	}
	return ""
}

// replace returns a copy of members with one value set, under the given spelling of its name.
func replace(members []Member, name string, value Value) []Member {
	members = slices.Clone(members)
	if i := find(members, name); i >= 0 {
		members[i] = Member{name, value}
		return members
	}
	return append(members, Member{name, value})
}

// sameName compares two names regardless of ASCII case and of underscores after the first letter.
func sameName(a, b string) bool {
	for a != "" && b != "" {
		if lower(a[0]) != lower(b[0]) {
			return false
		}
		a = strings.TrimPrefix(a[1:], "_")
		b = strings.TrimPrefix(b[1:], "_")
	}
	return a == b
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
