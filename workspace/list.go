package workspace

import (
	"iter"
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// ListOptions selects learnings. The zero value selects all that are not hidden.
type ListOptions struct {
	Tier       schema.Tier
	Pinned     bool
	Candidates bool      // those that decay has flagged
	Promotable bool      // those marked for MEMORY.md
	Hidden     bool      // the hidden ones instead of the visible
	Tag        string    // those with this tag, in any case
	Persona    string    // those that this persona discovered
	Since      time.Time // those made at or after it
	Order      ListOrder
	Offset     int
	Limit      int // 0 lists all
}

// A Listing is one page of learnings.
type Listing struct {
	// Total counts all that were selected, whatever the offset and the limit.
	Total     int               `json:"total"`
	Learnings []schema.Learning `json:"learnings"`
}

// List returns learnings by tier, and within a tier the last to arrive first, unless the options name another order.
func (w *Workspace) List(opts ListOptions) (Listing, error) {
	if err := checkTier(opts.Tier); err != nil {
		return Listing{}, err
	}
	if err := opts.Order.check(); err != nil {
		return Listing{}, err
	}
	if opts.Limit < 0 || opts.Offset < 0 {
		return Listing{}, access.Fail(ErrBadRequest, "a limit of 0 lists all", "list learnings: the limit and the offset cannot be negative")
	}
	var page Listing
	err := w.access.View(schema.MaySearch, func(tx *store.Tx) error {
		if opts.Order != "" {
			page = w.listInOrder(tx, opts)
			return nil
		}
		page = Listing{Learnings: []schema.Learning{}}
		total, counted := opts.count(tx.Counts())
		for l, tier := range opts.walk(tx) {
			if !opts.selects(l, tier) || !opts.passesFilters(tx, l) {
				continue
			}
			full := opts.Limit > 0 && len(page.Learnings) == opts.Limit
			if full && counted {
				page.Total = total
				break
			}
			if page.Total++; !full && page.Total > opts.Offset {
				page.Learnings = append(page.Learnings, access.Present(tx, l, tier))
			}
		}
		return nil
	})
	return page, err
}

func (o ListOptions) selects(l schema.Learning, tier schema.Tier) bool {
	return (o.Tier == "" || o.Tier == tier) && l.Hidden() == o.Hidden && (!o.Pinned || l.Pinned()) &&
		(!o.Candidates || l.Get(schema.FieldCandidateSince) != "") && (!o.Promotable || archiver.WantsPromotion(l))
}

// count gives the total, if the counts alone tell it.
func (o ListOptions) count(c store.Counts) (total int, ok bool) {
	switch {
	case o.Pinned || o.Candidates || o.Promotable, o.hasFilter():
		return 0, false
	case o.Hidden:
		return c.Hidden, o.Tier == ""
	}
	return map[schema.Tier]int{"": c.L1 + c.L2 + c.L3, schema.L1: c.L1, schema.L2: c.L2, schema.L3: c.L3}[o.Tier], true
}

// walk yields what the options may select, and reads no more of L3 than its caller takes.
func (o ListOptions) walk(tx *store.Tx) iter.Seq2[schema.Learning, schema.Tier] {
	return func(yield func(schema.Learning, schema.Tier) bool) {
		var unsaved []schema.Learning
		for l, tier := range tx.Unsaved() {
			if tier == schema.L3 {
				unsaved = append(unsaved, l)
			}
		}
		for i, learnings := range [][]schema.Learning{tx.Memory().Learnings, tx.Working(), unsaved} {
			for _, l := range slices.Backward(learnings) {
				if !yield(l, []schema.Tier{schema.L1, schema.L2, schema.L3}[i]) {
					return
				}
			}
		}
		if o.Tier != "" && o.Tier != schema.L3 || o.Candidates {
			return
		}
		wanted := func(f catalog.Flags) bool {
			return !f.Has(catalog.Working) && f.Has(catalog.Hidden) == o.Hidden && (!o.Pinned && !o.Promotable || o.Hidden || f.Has(catalog.Tracked))
		}
		for l := range tx.Stored(tx.Archive.RowsBackward(), wanted) {
			if !yield(l, schema.L3) {
				return
			}
		}
	}
}
