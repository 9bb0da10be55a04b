package match

import "slices"

// A set holds the tokens of some lines, for looking up in any order.
type set struct {
	keys  map[string]bool
	parts map[string]bool    // of the names that have several
	pairs map[[2]string]bool // neighbours, with only fillers and values between them
}

func newSet(lines ...[]token) set {
	s := set{keys: map[string]bool{}, parts: map[string]bool{}, pairs: map[[2]string]bool{}}
	for _, line := range lines {
		previous := ""
		for _, t := range line {
			s.keys[t.key] = true
			for i, part := range t.parts {
				s.parts[part] = true
				if i > 0 {
					s.pairs[[2]string{t.parts[i-1], part}] = true
				}
			}
			if t.isContent() {
				s.pairs[[2]string{previous, t.key}] = true
				previous = t.key
			}
		}
	}
	return s
}

// hasWhole reports whether the set holds t, or its parts side by side: "OOM killed" for OOMKilled.
func (s set) hasWhole(t token) bool {
	if s.keys[t.key] || len(t.parts) == 0 {
		return s.keys[t.key]
	}
	for i := 1; i < len(t.parts); i++ {
		if !s.keys[t.parts[i]] || !s.pairs[[2]string{t.parts[i-1], t.parts[i]}] {
			return false
		}
	}
	return true
}

// has is hasWhole, but also finds a word as a part of a name.
func (s set) has(t token) bool { return s.hasWhole(t) || t.kind == word && s.parts[t.key] }

// hasParts reports whether the set holds each part of a name, in any order: "CPU requests" for requests.cpu.
func (s set) hasParts(t token) bool {
	return len(t.parts) > 0 && !slices.ContainsFunc(t.parts, func(part string) bool { return !s.keys[part] })
}
