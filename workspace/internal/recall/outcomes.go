package recall

import (
	"slices"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/errorlog"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// Outcomes returns a function that adds to a stored learning the outcomes that wait for it in the error log. The
// function is for one goroutine, and reads each of the log's files once.
func Outcomes(h *access.Handle) func(schema.Learning) schema.Learning {
	log := logOf(h)
	if !log.Exists() {
		return func(l schema.Learning) schema.Learning { return l }
	}
	tx := log.Read()
	return func(l schema.Learning) schema.Learning { return l.WithOutcomes(tx.Outcomes(l.Key())...) }
}

const outcomesReason = "its outcomes were recorded"

// StoreOutcomes writes every outcome that waits to its learning.
func StoreOutcomes(h *access.Handle, tx *store.Tx) {
	log := logOf(h).Read()
	for _, key := range log.Tried() {
		if l, ok := tx.FindContent(key); ok && !l.Hidden() {
			_ = tx.Amend(l.WithOutcomes(log.Outcomes(key)...), archiver.Marked, outcomesReason) // it was just found
		}
	}
}

// storeOutcomesOfChanged writes the outcomes that wait for the learnings that this transaction writes anyway.
func storeOutcomesOfChanged(log *errorlog.Tx, tx *store.Tx) {
	for _, c := range tx.Changes() {
		if c.Action == archiver.Imported || c.Learning.IsZero() {
			continue
		}
		waiting := log.Outcomes(c.Learning.Key())
		if !c.Before.IsZero() {
			waiting = slices.Concat(log.Outcomes(c.Before.Key()), waiting)
		}
		if l, _, ok := tx.Find(c.ID); ok && len(waiting) > 0 {
			_ = tx.Amend(l.WithOutcomes(waiting...), archiver.Marked, outcomesReason) // a hidden one needs none
		}
	}
}

// Judge records by hand that a learning's fix worked or failed. One that worked is also marked as used and, if it was
// lately shown as related to a failure, gets that failure's message.
func Judge(h *access.Handle, tx *store.Tx, id string, worked bool) error {
	reason := "marked wrong"
	if worked {
		reason = "marked used"
		if err := tx.Mark(id, archiver.MarkUsed); err != nil {
			return err
		}
	}
	l, _, ok := tx.Find(id)
	if !ok {
		return &archiver.UnknownIDError{ID: id}
	}
	l = Outcomes(h)(l).WithOutcomes(errorlog.NewOutcome(tx.Now, worked, l.ResolutionHash()))
	recent := recentFailures(h, tx.Now)
	shownFor := slices.IndexFunc(recent, func(r errorlog.Recent) bool { return slices.Contains(r.Related, l.Key()) })
	if worked && shownFor >= 0 {
		l, _ = l.WithError(recent[shownFor].Message)
	}
	return tx.Amend(l, archiver.Marked, reason)
}
