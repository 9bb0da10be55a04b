package team

import (
	"slices"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// takeEnds carries out the team's purges, and takes away the learnings that it folded into their twins.
func (in *remoteMerge) takeEnds() error {
	return in.asTeamPurge(func() error {
		if err := in.purgeContent(); err != nil {
			return err
		}
		for _, row := range in.rows {
			if row.Body != "" {
				continue
			}
			if err := in.takeEnd(row); err != nil {
				return err
			}
			in.next.Bases[row.ID] = base{Era: in.next.Head.Era}
		}
		return nil
	})
}

// purgeContent erases copies of purged text under any id. A learning that the team has under its id follows its own
// row, and one whose id the database gave out after the purge was added again on purpose.
func (in *remoteMerge) purgeContent() error {
	var unheard []schema.Key
	for _, key := range in.purges {
		in.next.Purges[key] = true
		l, held := in.holder(key)
		if _, heard := in.purged[key]; !held && !heard {
			unheard = append(unheard, key)
		}
		if held && !in.isShared(l) && !in.isClaimed(l) {
			if err := in.eraseCopy(l); err != nil {
				return err
			}
		}
	}
	if len(unheard) > 0 {
		in.tx.Purge("", unheard...)
	}
	return nil
}

// eraseCopy purges a learning whose id means nothing to the team, or means another learning.
func (in *remoteMerge) eraseCopy(l schema.Learning) error {
	in.received++
	_, err := in.tx.Erase(l.ID())
	in.vacate(l.ID())
	return err
}

func (in *remoteMerge) takeEnd(row db.Row) error {
	ours, same := in.counterpart(row)
	if row.Twin == "" {
		return in.purgeRow(row, same)
	}
	if b, known := in.base(row.ID); same && (!known || b.Form == formOf(shared(ours))) {
		in.received++
		in.tx.Fold(row.ID, row.Twin)
	} else if !ours.IsZero() {
		in.vacate(row.ID) // it has been edited here, and goes on as a learning of its own
	}
	return nil
}

// purgedHere reports whether this machine has purged a row's learning, and the team has yet to hear of it.
func (in *remoteMerge) purgedHere(row db.Row) bool {
	if b, ok := in.base(row.ID); ok && b.live() && in.tx.WasPurged(row.ID) {
		return true
	}
	for i, key := range row.Keys {
		if id, purged := in.purged[key]; purged && (i == 0 || id == row.ID) && !in.teamPurged(key) {
			return true
		}
	}
	return false
}

// purgeRow erases a row's learning with all its earlier texts. same tells whether the local learning with its id is that one.
func (in *remoteMerge) purgeRow(row db.Row, same bool) error {
	b, known := in.base(row.ID)
	_, _, taken := in.tx.Find(row.ID)
	switch {
	case taken && !same:
		in.vacate(row.ID)
	case same, known && b.live() && !in.tx.WasPurged(row.ID): // the history may have it, even if the files do not
		in.received++
		if _, err := in.tx.Erase(row.ID); err != nil {
			return err
		}
	}
	unheard := slices.DeleteFunc(slices.Clone(row.Keys), func(key schema.Key) bool {
		_, held := in.holder(key)
		_, heard := in.purged[key]
		return held || heard && in.tx.WasPurged(row.ID)
	})
	if len(unheard) > 0 {
		in.tx.Purge(row.ID, unheard...)
	}
	return nil
}
