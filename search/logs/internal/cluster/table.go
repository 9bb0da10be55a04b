package cluster

import (
	"slices"

	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// The table is compacted when it passes either limit.
const (
	maxClusters = 20_000
	maxBytes    = 6 << 20
)

// Key is the place of a kind of event in a table.
type Key struct {
	hash   uint64
	codes  mask.Codes
	family *family
}

// Table holds the clusters of one analysis.
type Table struct {
	byKey    map[uint64]*Cluster
	families map[uint64]*family
	all      []*Cluster // in order of first sight
	bytes    int
	rest     [line.Fatal + 1]*Cluster
	merger   merger
	// patterns finds a merged cluster by what surrounds one of its variables.
	patterns map[uint64]*Cluster
	// Each time that merging frees little, it is skipped in more of the compactions that follow.
	skipsLeft, lastSkips int
	// In a flood of events that all differ, one gets a cluster if it is stronger than they are or comes twice.
	flooded  [line.Fatal + 1]bool
	seenOnce []uint32
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{byKey: map[uint64]*Cluster{}, families: map[uint64]*family{}, merger: merger{masker: mask.New()}}
}

// Find returns the cluster that an event belongs in, or nil if it needs a new one.
func (t *Table) Find(key Key, level line.Level, strength line.Strength) *Cluster {
	c := t.byKey[key.hash]
	if c != nil || !t.flooded[level] || strength > t.rest[level].Strength {
		return c
	}
	seen := &t.seenOnce[key.hash%uint64(len(t.seenOnce))]
	fingerprint := uint32(key.hash >> 32)
	if *seen == fingerprint {
		return nil
	}
	*seen = fingerprint
	return t.rest[level]
}

// Match returns a merged cluster that a new message belongs in, or nil. Until
// the table first fills there is none, as merging waits to see all that it can.
func (t *Table) Match(key Key, message string, level line.Level) *Cluster {
	if len(t.patterns) == 0 || key.codes != (mask.Codes{}) {
		return nil
	}
	for _, p := range t.merger.placesOf(&Cluster{Message: message, Level: level}) {
		if c := t.patterns[p.group]; c != nil {
			return c
		}
	}
	return nil
}

// Add puts a new cluster under a key.
func (t *Table) Add(key Key, c *Cluster) {
	if len(t.all) >= maxClusters || t.bytes >= maxBytes {
		t.compact()
	}
	c.key = key.hash
	c.codes = key.codes
	c.family = key.family
	t.byKey[c.key] = c
	t.all = append(t.all, c)
	t.bytes += c.size()
}

// Finish merges, and returns the clusters. The table cannot be used after it.
func (t *Table) Finish() []*Cluster {
	all := t.merger.merge(joinFamilies(t.all))
	for _, rest := range t.rest {
		if rest != nil {
			all = append(all, rest)
		}
	}
	for _, c := range all {
		slices.Sort(c.Numbers)
	}
	return all
}

// compact frees most of the table: by merging, and then by giving up the clusters that matter least.
func (t *Table) compact() {
	t.mergeIfWorthIt()
	t.evict()
	for level, rest := range t.rest {
		t.flooded[level] = t.skipsLeft > 0 && rest != nil && rest.Count > maxClusters
		if t.flooded[level] && t.seenOnce == nil {
			t.seenOnce = make([]uint32, 1<<16)
		}
	}
	t.reindex()
}

func (t *Table) mergeIfWorthIt() {
	if t.skipsLeft > 0 {
		t.skipsLeft--
		return
	}
	before := len(t.all)
	t.all = t.merger.merge(joinFamilies(t.all))
	if len(t.all) > before*3/4 {
		t.lastSkips = t.lastSkips*4 + 3
		t.skipsLeft = t.lastSkips
	}
}

func (t *Table) reindex() {
	clear(t.byKey)
	t.patterns = map[uint64]*Cluster{}
	for _, c := range t.all {
		t.byKey[c.key] = c
		if !c.merged {
			continue
		}
		for _, p := range t.merger.placesOf(c) {
			if p.variable {
				t.patterns[p.group] = c
			}
		}
	}
}

// maxWorth is the highest worth.
const maxWorth = 8 + 3*int(line.Fatal-line.Info)

// worth orders clusters for eviction: failures stay, then what repeats.
func worth(c *Cluster) int {
	w := min(c.Count, 8)
	if c.Level >= line.Warn {
		w += int(c.Level-line.Info) * 3
	}
	return w
}

// evict leaves a quarter of the table. All that are worth more than a bar stay, and of those at the bar the earliest.
func (t *Table) evict() {
	const roomCount, roomBytes = maxClusters / 4, maxBytes / 4
	var counts, sizes [maxWorth + 1]int
	for _, c := range t.all {
		counts[worth(c)]++
		sizes[worth(c)] += c.size()
	}
	var count, size int
	bar := maxWorth
	for ; bar > 0 && count+counts[bar] <= roomCount && size+sizes[bar] <= roomBytes; bar-- {
		count += counts[bar]
		size += sizes[bar]
	}
	for _, c := range t.all {
		switch w := worth(c); {
		case w > bar:
		case w == bar && count < roomCount && size < roomBytes:
			count++
			size += c.size()
		default:
			t.restFor(c).absorb(c)
		}
	}
	t.all = slices.DeleteFunc(t.all, (*Cluster).isAbsorbed)
	t.bytes = size
}

func (t *Table) restFor(c *Cluster) *Cluster {
	if t.rest[c.Level] == nil {
		t.rest[c.Level] = &Cluster{Message: mask.Wildcard, Sample: c.Sample, Level: c.Level, First: c.First, Rest: true}
	}
	return t.rest[c.Level]
}
