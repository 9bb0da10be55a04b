package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

const (
	// minValues is how many values one place must take to count as a variable.
	minValues = 6
	// maxRounds bounds how many words of one message can be merged away.
	maxRounds = 4
	// maxPlaces is how far into a message words are merged.
	maxPlaces = 24
)

// merger joins clusters that are alike but for one place, where that place
// takes many values and none of them carries meaning.
type merger struct {
	masker *mask.Masker
	places []place
	suffix []uint64
	counts []uint8 // by hash of group: a cheap filter, since most groups have one member
}

// place is a token of a cluster's message.
type place struct {
	group      uint64 // the level and the tokens on either side
	cluster    int32
	start, end uint16
	variable   bool
	// hint is how many values the place suggests, where it looks like a name in a message that is no error.
	hint uint8
}

// merge returns the clusters that remain, in their order.
func (m *merger) merge(all []*Cluster) []*Cluster {
	for range maxRounds {
		before := len(all)
		taken := make([]bool, len(all))
		for _, group := range m.groups(all) {
			join(all, group, taken)
		}
		all = slices.DeleteFunc(all, (*Cluster).isAbsorbed)
		if len(all) == before {
			break
		}
	}
	return all
}

// groups returns the sets of places that may have enough values, largest first.
func (m *merger) groups(all []*Cluster) [][]place {
	m.places = slices.Grow(m.places[:0], maxPlaces*len(all))
	for i, c := range all {
		m.addPlaces(int32(i), c)
	}
	size := 4*len(m.places) + 1
	m.counts = append(m.counts[:0], make([]uint8, size)...)
	for _, p := range m.places {
		count := &m.counts[p.group%uint64(size)]
		*count = min(minValues, *count+max(weight(all, p), p.hint))
	}
	index := map[uint64]int{}
	var groups [][]place
	for _, p := range m.places {
		if m.counts[p.group%uint64(size)] < minValues {
			continue
		}
		i, ok := index[p.group]
		if !ok {
			i = len(groups)
			index[p.group] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	slices.SortStableFunc(groups, func(a, b []place) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// weight is the number of values that a place stands for.
func weight(all []*Cluster, p place) uint8 {
	if p.variable && all[p.cluster].merged {
		return minValues
	}
	return 1
}

// placesOf returns the places of one cluster, which are valid until the next call.
func (m *merger) placesOf(c *Cluster) []place {
	m.places = m.places[:0]
	m.addPlaces(0, c)
	return m.places
}

func (m *merger) addPlaces(index int32, c *Cluster) {
	c.Configure(m.masker)
	tokens := m.masker.SplitTemplate(c.Message)
	m.suffix = append(m.suffix[:0], make([]uint64, len(tokens)+2)...)
	words := 0
	for i := len(tokens) - 1; i >= 0; i-- {
		m.suffix[i] = mask.Mix(m.suffix[i+1], tokens[i].Hash)
		if tokens[i].Class != mask.Variable {
			words++
		}
	}
	prefix := uint64(c.Level) // of the tokens up to the last word
	for i, t := range tokens[:min(len(tokens), maxPlaces)] {
		variable := t.Class == mask.Variable
		next := i + 1
		if next < len(tokens) && tokens[next].Class == mask.Variable {
			next++
		}
		others := words
		if !variable {
			others--
		}
		isQuotedName := i > 0 && !variable && isQuoted(c.Message, t)
		hasContext := others >= 2 || others == 1 && isQuotedName
		if hasContext && !t.Class.Has(mask.Meaning) {
			m.places = append(m.places, place{mask.Mix(prefix, m.suffix[next]), index, t.Start, t.End, variable, hint(c, tokens, i)})
		}
		if !variable {
			if i > 0 && tokens[i-1].Class == mask.Variable {
				prefix = mask.Mix(prefix, 0)
			}
			prefix = mask.Mix(prefix, t.Hash)
		}
	}
}

// hint lets a name join the values that were masked in its place, or one other name in the same quotes.
// Errors get none, since each name in them may need a fix of its own.
func hint(c *Cluster, tokens []mask.Token, i int) uint8 {
	t, s := tokens[i], c.Message
	switch {
	case c.Level >= line.Error || i > 0 && mask.TellsOutcome(s, tokens[i-1]):
		return 0
	case t.Class == mask.Variable:
		return uint8(min(c.Count, minValues-1)) //nolint:gosec // small
	case isEnclosed(s, t):
		return minValues / 2
	case i > 0 && tokens[i-1].Class == mask.Variable && s[t.Start-1] == ' ',
		i+1 < len(tokens) && tokens[i+1].Class == mask.Variable && strings.ContainsAny(s[t.End:tokens[i+1].Start], " ="):
		return 0 // a word beside a value, and not in the place of one
	}
	return 1
}

func isEnclosed(message string, t mask.Token) bool {
	if t.Start == 0 || int(t.End) == len(message) {
		return false
	}
	i := strings.IndexByte("'\"`[", message[t.Start-1])
	return i >= 0 && message[t.End] == "'\"`]"[i]
}

// isQuoted reports whether punctuation marks the token as a value.
func isQuoted(message string, t mask.Token) bool {
	return t.Start > 0 && strings.IndexByte("'\"`=", message[t.Start-1]) >= 0
}

// join merges the clusters of a group that no larger group took.
func join(all []*Cluster, group []place, taken []bool) {
	group = slices.DeleteFunc(group, func(p place) bool { return taken[p.cluster] })
	group = slices.CompactFunc(group, func(a, b place) bool { return a.cluster == b.cluster })
	values, hinted := 0, 0
	for _, p := range group {
		values += int(weight(all, p))
		hinted += int(p.hint)
	}
	many := values >= minValues
	if !many {
		group = slices.DeleteFunc(group, func(p place) bool { return p.hint == 0 })
	}
	if max(values, hinted) < minValues || len(group) < 2 {
		return
	}
	first := all[group[0].cluster]
	first.Message = first.Message[:group[0].start] + mask.Wildcard + first.Message[group[0].end:]
	first.merged = first.merged || many
	taken[group[0].cluster] = true
	for _, p := range group[1:] {
		taken[p.cluster] = true
		first.absorb(all[p.cluster])
	}
}
