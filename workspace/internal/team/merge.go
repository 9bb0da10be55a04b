package team

import (
	"cmp"
	"maps"
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/store"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// news is what the team said, and is to be taken into the local files.
type remoteChanges struct {
	rows   []db.Row
	purges []schema.Key
	claims []db.Claim
	page   *db.Page // if it was pulled; otherwise it was asked for, by a machine that has caught up
	puts   []put    // about to be sent, but doubtful
}

// An intake takes news into one transaction of the local files. It makes no network call.
type remoteMerge struct {
	remoteChanges
	tx      *store.Tx
	syncTx  syncTx
	journal *journal
	next    *update
	purged  map[schema.Key]string // the transaction's own record, which the rules keep current
	claimed map[string]schema.Key

	spare    []string // ids that the database gave out for learnings that must change theirs
	lacking  int      // how many more are needed
	arrivals []schema.Learning
	arriving map[schema.Key]bool
	mergeResult
}

// intaken is what an intake found out.
type mergeResult struct {
	received, renamed int
	twins             []db.End   // rows that say the same as another
	own               []db.Claim // made by this machine
	warnings          []string
}

func (in *remoteMerge) run() error {
	in.purged, in.claimed, in.arriving = in.tx.Records().Purged, map[string]schema.Key{}, map[schema.Key]bool{}
	for _, c := range in.claims {
		in.claimed[c.ID] = c.Key
	}
	if err := in.takeEnds(); err != nil {
		return err
	}
	// Edits go first: they may free content or an id for what is new.
	var others []db.Row
	for _, row := range in.rows {
		theirs, ok := in.bodyOf(row)
		if !ok {
			continue
		}
		switch ours, same := in.counterpart(row); {
		case in.purgedHere(row):
			if err := in.purgeRow(row, same); err != nil {
				return err
			}
			in.setBase(row, theirs)
		case same:
			in.takeEdit(row, ours, theirs)
		default:
			others = append(others, row)
		}
	}
	slices.SortFunc(others, func(a, b db.Row) int { return cmp.Compare(a.Born, b.Born) })
	for _, row := range others {
		in.vacate(row.ID)
	}
	for _, row := range others {
		in.takeNew(row)
	}
	in.tx.Receive(in.arrivals)
	if in.page != nil {
		in.takeState()
		showLock(in.tx, in.page.Lock)
	}
	err := in.vet()
	in.noteTexts()
	return err
}

// bodyOf passes over a row that has ended, and over one that somebody spoiled with SQL.
func (in *remoteMerge) bodyOf(row db.Row) (schema.Learning, bool) {
	if row.Body == "" {
		return schema.Learning{}, false
	}
	body, err := schema.ParseValue(string(row.Body))
	if err != nil || !body.IsObject() || len(row.Keys) == 0 {
		in.warnings = append(in.warnings, "the team's row for "+row.ID+" is not a learning, and is passed over")
		in.next.Bases[row.ID] = base{Era: in.next.Head.Era - 1}
		return schema.Learning{}, false
	}
	return without(schema.LearningOf(body), localFields()), true
}

func (in *remoteMerge) base(id string) (base, bool) {
	if b, ok := in.next.Bases[id]; ok {
		return b, true
	}
	return in.syncTx.base(id)
}

func (in *remoteMerge) setBase(row db.Row, theirs schema.Learning) {
	in.next.Bases[row.ID] = newBase(theirs, in.next.Head.Era)
	if in.teamPurged(theirs.Key()) { // it was added again
		in.next.Purges[theirs.Key()] = false
	}
}

// noteTexts spares the next scan the parsing of what has just arrived, and has it follow what is in memory.json.
func (in *remoteMerge) noteTexts() {
	var follow []string
	for id, b := range in.next.Bases {
		l, tier, ok := in.tx.Find(id)
		if ok && b.live() && b.matches(shared(l)) {
			b.Local = localHash(l)
			in.next.Bases[id] = b
		}
		if b.live() && (tier == schema.L1 || b.Local == 0) {
			follow = append(follow, id)
		}
	}
	in.next.Head.follow(follow)
}

// counterpart returns the local learning with a row's id, and whether that is the row's learning rather than another.
func (in *remoteMerge) counterpart(row db.Row) (schema.Learning, bool) {
	l, _, ok := in.tx.Find(row.ID)
	return l, ok && (slices.Contains(row.Keys, l.Key()) || in.isShared(l) || in.descends(l, row.Keys...))
}

// descends reports whether a learning has one of the contents, or had it before a recent edit.
func (in *remoteMerge) descends(l schema.Learning, keys ...schema.Key) bool {
	return slices.Contains(keys, shared(l).Key()) || slices.ContainsFunc(keys, func(key schema.Key) bool {
		found, ok := in.tx.FindContent(key)
		return ok && found.ID() == l.ID()
	})
}

// isShared reports whether the team has had a local learning under its id.
func (in *remoteMerge) isShared(l schema.Learning) bool {
	b, ok := in.base(l.ID())
	return ok && b.live() && (b.sharesHalf(shared(l)) || in.descends(l, b.Key))
}

// isClaimed reports whether the database gave a local learning its id.
func (in *remoteMerge) isClaimed(l schema.Learning) bool {
	key, ok := in.claimed[l.ID()]
	return ok && (in.descends(l, key) || in.journal.wasAdded(l, key))
}

// holder returns the learning that has exactly some content.
func (in *remoteMerge) holder(key schema.Key) (schema.Learning, bool) {
	l, ok := in.tx.FindContent(key)
	return l, ok && l.Key() == key
}

// vacate frees an id for the team's use.
func (in *remoteMerge) vacate(id string) {
	in.tx.Vacate(id, func() (next string) {
		if in.renamed++; len(in.spare) == 0 {
			in.lacking++
			return "" // this transaction is dropped, and made again with enough ids
		}
		next, in.spare = in.spare[0], in.spare[1:]
		return next
	})
}

// vet deals with what must not be sent as it is: an id that is promised to another learning or unfit for a key, and
// purged text that git brought back.
func (in *remoteMerge) vet() error {
	for _, p := range in.puts {
		_, isPurged := in.purged[p.Key]
		switch l, _, ok := in.tx.Find(p.ID); {
		case !ok || in.isShared(l) || shared(l).Key() != p.Key:
		case in.isClaimed(l):
			in.own = append(in.own, db.Claim{ID: p.ID, Key: in.claimed[p.ID]})
		case isPurged:
			if err := in.asTeamPurge(func() error { return in.eraseCopy(l) }); err != nil {
				return err
			}
		default:
			in.vacate(p.ID)
		}
	}
	return nil
}

func (in *remoteMerge) teamPurged(key schema.Key) bool {
	if purged, ok := in.next.Purges[key]; ok {
		return purged
	}
	return in.syncTx.teamPurged(key)
}

// asTeamPurge notes what fn purges as the team's doing, so that it is not sent back.
func (in *remoteMerge) asTeamPurge(fn func() error) error {
	before := maps.Clone(in.purged)
	err := fn()
	for key := range in.purged {
		if _, earlier := before[key]; !earlier {
			in.next.Purges[key] = true
		}
	}
	return err
}
