package team

import (
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// A backlog is how the local files differ from the book. No queue is kept: whatever changed a learning, and whenever,
// the difference is there to be found.
type localChanges struct {
	at      time.Time
	puts    []put
	ends    []db.End
	purges  []schema.Key
	state   schema.Value // if it changed
	stateAt time.Time
	missing []string // the team has them, and the files do not; that is never sent

	archive string          // its version
	changes int64           // as the store counts them
	active  []string        // the ids in memory.json
	moved   map[string]base // unchanged, but with another local text
}

// A put is a learning that is new to the team, or changed.
type put struct {
	db.Put
	base     base // once it is sent
	known    bool // whether the team has something under its id
	purged   bool // whether its content is
	formerID string
}

// A scanner finds the backlog.
type scanner struct {
	localChanges
	tx      *store.Tx
	syncTx  syncTx
	era     uint32
	purged  map[schema.Key]string
	visited map[string]bool
}

// scan looks only at memory.json and at what the archive's log names. If the log cannot tell, it walks the catalog, and
// still parses only the learnings whose text has changed.
func scan(tx *store.Tx, p syncTx, h checkpoint) localChanges {
	s := scanner{tx: tx, syncTx: p, era: h.Era, purged: tx.Records().Purged, visited: map[string]bool{}}
	s.at, s.archive, s.moved = time.Now(), tx.Archive.Version(), map[string]base{}
	s.changes = tx.Notes.Team.Changes
	if changed, ok := tx.Archive.Changed(h.Archive); ok {
		s.visitInOrder(slices.Concat(changed, h.Follow))
	} else {
		s.walk()
	}
	for l, tier := range tx.Unsaved() {
		s.visit(l, tier, localHash(l))
		if tier == schema.L1 {
			s.active = append(s.active, l.ID())
		}
	}
	s.findPurges()
	if state := sharedState(tx.Memory().Fields); !state.Equal(h.State) || h.StateEra != h.Era {
		s.state, s.stateAt = state, tx.StateChangedAt()
	}
	return s.localChanges
}

// visitInOrder goes by the numbers of the ids, so that other machines get the learnings oldest first.
func (s *scanner) visitInOrder(ids []string) {
	for _, id := range ids {
		s.visitID(id)
	}
	slices.SortStableFunc(s.puts, func(a, b put) int { return int(a.Number - b.Number) })
}

func (s *scanner) visitID(id string) {
	switch l, tier, ok := s.tx.Find(id); {
	case ok && tier == schema.L1: // it is visited last, in the order of memory.json
	case ok:
		s.visit(l, tier, localHash(l))
	case !s.visited[id]:
		s.visited[id] = true
		if b, ok := s.syncTx.base(id); ok && b.live() && b.Era == s.era && !s.tx.WasPurged(id) {
			s.missing = append(s.missing, id)
		}
	}
}

func (s *scanner) walk() {
	met := map[uint64]bool{}
	s.syncTx.eachBase(func(_ []byte, b base) {
		if b.live() && b.Era == s.era {
			met[b.Local] = false
		}
	})
	for _, row := range s.tx.Archive.Rows() {
		if _, unchanged := met[row.Digest]; unchanged {
			met[row.Digest] = true
		} else if l, ok := s.tx.Archive.Read(row); ok && !row.Flags.Has(catalog.Stray) {
			s.visit(l, archiver.ArchivedTier(l), row.Digest)
		}
	}
	s.syncTx.eachBase(func(id []byte, b base) {
		if b.live() && !met[b.Local] && !s.visited[string(id)] {
			s.visitID(string(id))
		}
	})
}

func (s *scanner) visit(l schema.Learning, tier schema.Tier, local uint64) {
	id := l.ID()
	if s.visited[id] {
		return
	}
	s.visited[id] = true
	b, known := s.syncTx.base(id)
	if known = known && b.Era == s.era; known && b.Local == local {
		return
	}
	ours := shared(l)
	if known && b.matches(ours) {
		b.Local = local
		s.moved[id] = b
		return
	}
	next := newBase(ours, s.era)
	next.Local = local
	_, purged := s.purged[next.Key]
	s.puts = append(s.puts, put{
		db.Put{ID: id, Number: l.Number(), Body: ours.Value(), Tier: tier, Key: next.Key, Form: next.Form},
		next, known, purged, l.Get(schema.FieldFormerID).Text(),
	})
}

func (s *scanner) findPurges() {
	ended := map[string]bool{}
	for key, id := range s.purged {
		if !s.syncTx.teamPurged(key) {
			s.purges = append(s.purges, key)
		}
		if b, ok := s.syncTx.base(id); ok && b.live() && b.Era == s.era && !ended[id] {
			ended[id], s.ends = true, append(s.ends, db.End{ID: id})
		}
	}
}

// doubtful returns the puts that may be unfit to send: those with purged content, or with an id that cannot be a key or
// that was promised for other content.
func (b localChanges) doubtful(claims []db.Claim) (puts []put) {
	promised := map[string]schema.Key{}
	for _, c := range claims {
		promised[c.ID] = c.Key
	}
	for _, p := range b.puts {
		if key, ok := promised[p.ID]; ok && key != p.Key || p.purged || !canShareID(p.ID) {
			puts = append(puts, p)
		}
	}
	return puts
}

// questions returns what to ask the team before the backlog is sent: the rows that it may overwrite or that must come
// back, and the ids that may have been promised to another learning.
func (b localChanges) questions() (rows, claims []string) {
	rows = slices.Clone(b.missing)
	for _, e := range b.ends {
		rows = append(rows, e.ID)
	}
	for _, p := range b.puts {
		switch {
		case p.known:
			rows = append(rows, p.ID)
		case db.IsName(p.formerID): // it may be an old copy that git brought back beside the original
			rows, claims = append(rows, p.formerID), append(claims, p.ID)
		default:
			claims = append(claims, p.ID)
		}
	}
	unfit := func(id string) bool { return !canShareID(id) }
	return slices.DeleteFunc(rows, unfit), slices.DeleteFunc(claims, unfit)
}
