package schema

import (
	"slices"
	"strings"
)

// A style is how a file lays out its JSON.
type style struct {
	unit   string // one level of indentation
	spaced bool   // whether a space follows ':' and an inline ','
}

// styleOf learns the style from the first member of a container.
func styleOf(container string) style {
	for it := range items(container) {
		return style{unit: indentOf(it.lead), spaced: it.colon != ":"}
	}
	return style{unit: "  ", spaced: true}
}

func indentOf(lead string) string {
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		return lead[i+1:]
	}
	return ""
}

// lineOf returns the line break and indentation that lead ends with, or "" if it stays on its line.
func lineOf(lead string) string {
	switch i := strings.LastIndexByte(lead, '\n'); {
	case i < 0:
		return ""
	case i > 0 && lead[i-1] == '\r':
		return lead[i-1:]
	default:
		return lead[i:]
	}
}

// format lays out v for a place whose line starts with line: a line break and indentation, or "" to stay on one line.
func (s style) format(v Value, line string) string {
	isContainer := v.IsObject() || v.IsArray()
	if !isContainer || len(v) == len("{}") {
		return string(v)
	}
	var inner, space string
	if s.spaced {
		space = " "
	}
	between := space
	if line != "" {
		inner = line + s.unit
		between = inner
	}
	var parts []string
	for it := range items(string(v)) {
		if it.key != "" {
			it.key += ":" + space
		}
		parts = append(parts, it.key+s.format(Value(it.value), inner))
	}
	return string(v[:1]) + inner + strings.Join(parts, ","+between) + line + string(v[len(v)-1:])
}

// reconcile returns text that means want and that differs from old in as few bytes as it can.
func (s style) reconcile(old string, want Value, line string) string {
	have := compact(old)
	eitherIsEmpty := len(have) <= len("{}") || len(want) <= len("{}")
	switch {
	case have == want:
		return old
	case !eitherIsEmpty && have.IsObject() && want.IsObject(): // Equal would walk the whole depth at each level
		if members := s.reconcileMembers(old, want); !slices.Equal(members, slices.Collect(items(old))) {
			return s.rebuild(old, members)
		}
		return old
	case have.Equal(want):
		return old
	case eitherIsEmpty:
		return s.format(want, line)
	case have.IsArray() && want.IsArray():
		return s.rebuild(old, s.reconcileElements(old, want))
	}
	return s.format(want, line)
}

// reconcileMembers keeps the old order. New members go last, or first if they lead want.
func (s style) reconcileMembers(old string, want Value) []item {
	olds := slices.Collect(items(old))
	last := olds[len(olds)-1]
	members := want.Members()
	pending := byName(members)
	var front, kept []item
	for _, it := range olds {
		if value, ok := pending[it.name()]; ok {
			delete(pending, it.name())
			it.value = s.reconcile(it.value, value, lineOf(it.lead))
			kept = append(kept, it)
		}
	}
	leading := len(kept) > 0
	for _, m := range members {
		if _, isNew := pending[m.Name]; !isNew {
			leading = false
			continue
		}
		it := item{key: string(String(m.Name)), colon: last.colon, value: s.format(m.Value, lineOf(last.lead))}
		if leading {
			front = append(front, it)
		} else {
			kept = append(kept, it)
		}
	}
	return append(front, kept...)
}

// reconcileElements pairs each wanted element with an old one of the same identity, and lays out the others as the last.
func (s style) reconcileElements(old string, want Value) []item {
	olds := map[string]item{}
	var last item
	for last = range items(old) {
		olds[identity(compact(last.value))] = last
	}
	line := ""
	if strings.Contains(last.value, "\n") {
		line = lineOf(last.lead)
	}
	var out []item
	for value := range want.Elements() {
		it, ok := olds[identity(value)]
		if !ok {
			it, ok = olds[identity(value.With(string(FieldID), ""))] // it has just been given an id
		}
		if ok {
			out = append(out, item{value: s.reconcile(it.value, value, line)})
		} else {
			out = append(out, item{value: s.format(value, line)})
		}
	}
	return out
}

func identity(v Value) string {
	if id := v.Get(string(FieldID)); id != "" {
		return string(id)
	}
	return string(v)
}

// rebuild joins items with the white space of the container that they replace.
func (s style) rebuild(old string, list []item) string {
	var first, last item
	count := 0
	for last = range items(old) {
		if count == 0 {
			first = last
		}
		count++
	}
	between := last.lead
	if count == 1 && lineOf(between) == "" && s.spaced {
		between = " "
	}
	var out strings.Builder
	out.WriteByte(old[0])
	for i, it := range list {
		switch {
		case i == 0:
			it.lead = first.lead
		case it.lead == "" || it.offset == first.offset:
			it.lead = "," + between
		default:
			it.lead = "," + it.lead
		}
		out.WriteString(it.lead + it.key + it.colon + it.value)
	}
	out.WriteString(last.trail + old[len(old)-1:])
	return out.String()
}
