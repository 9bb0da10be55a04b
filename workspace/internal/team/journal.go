package team

import (
	"iter"
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A journal answers what only the history can: which forms a learning has had on this machine.
type journal struct {
	store *store.Store
	asked int
	all   map[string][]archiver.Change // by id, once the whole history is read
}

// changes returns what has happened to a learning, oldest first. Without a history, that is only this transaction.
func (j *journal) changes(tx *store.Tx, id string) []archiver.Change {
	const oneByOne = 8 // after so many, reading it all is cheaper
	j.asked++
	if j.asked <= oneByOne {
		return j.read(tx, id)[id]
	}
	if j.all == nil {
		j.all = j.read(tx, "")
	}
	return j.all[id]
}

func (j *journal) read(tx *store.Tx, id string) map[string][]archiver.Change {
	byID := map[string][]archiver.Change{}
	events, _ := j.store.History(id)
	for _, e := range events {
		byID[e.Learning.ID()] = append(byID[e.Learning.ID()], archiver.Change{Action: e.Action, Learning: e.Learning, Before: e.Before})
	}
	for _, c := range tx.Changes() {
		byID[c.Learning.ID()] = append(byID[c.Learning.ID()], c)
	}
	return byID
}

// made reports whether the last deliberate change of a learning gave it a form. That tells an undo, such as unpin, from
// an earlier form that git brought back.
func (j *journal) made(tx *store.Tx, id string, form uint64) bool {
	for _, c := range slices.Backward(j.changes(tx, id)) {
		switch c.Action {
		case archiver.Demoted, archiver.Promoted, archiver.Flagged, archiver.Unflagged, archiver.Vanished, archiver.Merged:
		default:
			return formOf(shared(c.Learning)) == form
		}
	}
	return false
}

// forms walks the shared forms that a learning has had, newest first.
func (j *journal) forms(tx *store.Tx, id string) iter.Seq[schema.Learning] {
	return func(yield func(schema.Learning) bool) {
		for _, c := range slices.Backward(j.changes(tx, id)) {
			for _, l := range []schema.Learning{c.Learning, c.Before} {
				if !l.IsZero() && !yield(shared(l)) {
					return
				}
			}
		}
	}
}

// latestOf returns the latest form of a learning that has one of the digests.
func (j *journal) latestOf(tx *store.Tx, id string, digests []uint64) (schema.Learning, bool) {
	for l := range j.forms(tx, id) {
		if slices.Contains(digests, formOf(l)) {
			return l, true
		}
	}
	return schema.Learning{}, false
}

// had reports whether a learning once had one of the contents.
func (j *journal) had(tx *store.Tx, id string, keys []schema.Key) bool {
	for l := range j.forms(tx, id) {
		if slices.Contains(keys, l.Key()) {
			return true
		}
	}
	return false
}

// wasAdded reports whether a learning was added with some content, and has since been edited where no pass saw it.
func (j *journal) wasAdded(l schema.Learning, key schema.Key) bool {
	events, _ := j.store.History(l.ID()) // without a history, it counts as another learning
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Learning.Key() == key }) &&
		newBase(shared(events[len(events)-1].Learning), 0).sharesHalf(shared(l))
}
