package cluster

import (
	"slices"

	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

const (
	// maxCodes is the most values that a place in a message takes if it holds error codes.
	maxCodes = 32
	// codeRepeats is how often, on average, each of minValues values or more must come to be a code and not an id.
	codeRepeats = 3
)

// family is the events of one key that have possible codes. ORA-01555 and ORDER-10555 look alike, but a message has
// few codes, which repeat, and many ids. So each value gets a cluster until its place proves to hold ids.
type family struct {
	events int
	values [len(mask.Codes{})][]uint32
}

// note counts an event, and returns those of its codes that may still be no ids.
func (f *family) note(codes mask.Codes) mask.Codes {
	f.events++
	for place, code := range codes {
		switch {
		case len(f.values[place]) > maxCodes:
			codes[place] = 0
		case !slices.Contains(f.values[place], code):
			f.values[place] = append(f.values[place], code)
		}
	}
	return codes
}

// holdsCodes reports whether a place has taken several values, and few enough to be codes.
func (f *family) holdsCodes(place int) bool {
	n := len(f.values[place])
	if n < 2 || n > maxCodes {
		return false
	}
	return n < minValues || f.events >= codeRepeats*n
}

// KeyOf counts an event with the key and the possible codes, and returns the key of its cluster.
func (t *Table) KeyOf(key uint64, codes mask.Codes) Key {
	if codes == (mask.Codes{}) {
		return Key{hash: key}
	}
	f := t.families[key]
	if f == nil {
		if len(t.families) >= maxClusters {
			return Key{hash: key}
		}
		f = new(family)
		t.families[key] = f
	}
	codes = f.note(codes)
	return Key{hash: mask.Mix(key, uint64(codes[0])<<32|uint64(codes[1])), codes: codes, family: f}
}

// joinFamilies merges the clusters that differ only in values that proved to be ids, and returns those that remain.
func joinFamilies(all []*Cluster) []*Cluster {
	type variant struct {
		family *family
		codes  mask.Codes
	}
	first := map[variant]*Cluster{}
	for _, c := range all {
		if c.family == nil {
			continue
		}
		v := variant{family: c.family}
		for place, code := range c.codes {
			if c.family.holdsCodes(place) {
				v.codes[place] = code
				c.KeepsCodes = true
			}
		}
		if earlier := first[v]; earlier != nil {
			earlier.absorb(c)
		} else {
			first[v] = c
		}
	}
	return slices.DeleteFunc(all, (*Cluster).isAbsorbed)
}
