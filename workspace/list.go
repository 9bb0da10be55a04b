package workspace

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
	"github.com/memkeep/memkeep/workspace/internal/scopes"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// ListOptions selects learnings. The zero value selects all that are not hidden, in every scope.
type ListOptions struct {
	Tier       schema.Tier
	Scope      Scope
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
	if err := cmp.Or(checkTier(opts.Tier), checkScope(opts.Scope), opts.Order.check()); err != nil {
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
		total, counted := opts.count(tx)
		for l, tier := range opts.walk(tx) {
			if !opts.selects(l, tier) || !opts.passesFilters(tx, l) {
				continue
			}
			full := opts.Limit > 0 && len(page.Learnings) == opts.Limit
			if full && counted {
				page.Total = total
				break
			}
			page.Total++
			if !full && page.Total > opts.Offset {
				page.Learnings = append(page.Learnings, access.Present(tx, l, tier))
			}
		}
		return nil
	})
	return page, err
}

func (o ListOptions) selects(l schema.Learning, tier schema.Tier) bool {
	switch {
	case !o.wantsTier(tier), l.Hidden() != o.Hidden:
		return false
	case o.Pinned && !l.Pinned():
		return false
	case o.Candidates && l.Get(schema.FieldCandidateSince) == "":
		return false
	}
	return !o.Promotable || archiver.WantsPromotion(l)
}

func (o ListOptions) wantsTier(tier schema.Tier) bool { return o.Tier == "" || o.Tier == tier }

func (o ListOptions) wantsScope(scope Scope) bool { return o.Scope == "" || o.Scope == scope }

// count gives the total, if it can be told without reading a learning.
func (o ListOptions) count(tx *store.Tx) (total int, ok bool) {
	if o.Pinned || o.Candidates || o.Promotable {
		return 0, false
	}
	if o.hasFilter() || o.Hidden && o.Tier != "" {
		return 0, false
	}
	for row := range o.otherRows(tx) {
		if o.wantsTier(tierOf(row.Flags)) {
			total++
		}
	}
	c := tx.Counts()
	switch {
	case !o.wantsScope(ScopeWorkspace):
		return total, true
	case o.Hidden:
		return total + c.Hidden, true
	}
	return total + map[schema.Tier]int{"": c.L1 + c.L2 + c.L3, schema.L1: c.L1, schema.L2: c.L2, schema.L3: c.L3}[o.Tier], true
}

func tierOf(flags catalog.Flags) schema.Tier {
	if flags.Has(catalog.Working) {
		return schema.L2
	}
	return schema.L3
}

// walk yields what the options may select, and reads no more of L3 than its caller takes.
func (o ListOptions) walk(tx *store.Tx) iter.Seq2[schema.Learning, schema.Tier] {
	return func(yield func(schema.Learning, schema.Tier) bool) {
		var active, working []schema.Learning
		if o.wantsScope(ScopeWorkspace) {
			active = newestFirst(tx.Memory().Learnings)
			working = newestFirst(tx.Working())
		}
		for _, l := range active {
			if !yield(l, schema.L1) {
				return
			}
		}
		for _, l := range byArrival(working, slices.Collect(o.others(tx, schema.L2))) {
			if !yield(l, schema.L2) {
				return
			}
		}
		if !o.wantsTier(schema.L3) || o.Candidates {
			return
		}
		for _, cold := range []iter.Seq[schema.Learning]{o.ownCold(tx), o.others(tx, schema.L3)} {
			for l := range cold {
				if !yield(l, schema.L3) {
					return
				}
			}
		}
	}
}

// ownCold yields the workspace's L3.
func (o ListOptions) ownCold(tx *store.Tx) iter.Seq[schema.Learning] {
	return func(yield func(schema.Learning) bool) {
		if !o.wantsScope(ScopeWorkspace) {
			return
		}
		var unsaved []schema.Learning
		for l, tier := range tx.Unsaved() {
			if tier == schema.L3 {
				unsaved = append(unsaved, l)
			}
		}
		for _, l := range newestFirst(unsaved) {
			if !yield(l) {
				return
			}
		}
		onlyTracked := (o.Pinned || o.Promotable) && !o.Hidden
		tx.Stored(tx.Archive.RowsBackward(), func(f catalog.Flags) bool {
			isWanted := tierOf(f) == schema.L3 && f.Has(catalog.Hidden) == o.Hidden
			return isWanted && (!onlyTracked || f.Has(catalog.Tracked))
		})(yield)
	}
}

// otherRows yields the rows of the other scopes that the options may select.
func (o ListOptions) otherRows(tx *store.Tx) iter.Seq[scopes.Row] {
	return func(yield func(scopes.Row) bool) {
		if o.Scope == ScopeWorkspace {
			return
		}
		for row := range tx.OtherRows() {
			isWanted := o.wantsScope(row.Scope) && row.Flags.Has(catalog.Hidden) == o.Hidden
			if isWanted && !yield(row) {
				return
			}
		}
	}
}

// others yields one tier of the other scopes.
func (o ListOptions) others(tx *store.Tx, tier schema.Tier) iter.Seq[schema.Learning] {
	return func(yield func(schema.Learning) bool) {
		for row := range o.otherRows(tx) {
			if tierOf(row.Flags) != tier {
				continue
			}
			if l, ok := tx.Scopes.Read(row); ok && !yield(l) {
				return
			}
		}
	}
}

func newestFirst(learnings []schema.Learning) []schema.Learning {
	slices.Reverse(learnings)
	return learnings
}

// byArrival sorts the other scopes' learnings in among the workspace's, which keep their order.
func byArrival(own, others []schema.Learning) []schema.Learning {
	arrivals := make(map[string]time.Time, len(others))
	for _, l := range others {
		arrivals[l.ID()] = l.Created()
	}
	slices.SortStableFunc(others, func(a, b schema.Learning) int { return arrivals[b.ID()].Compare(arrivals[a.ID()]) })
	joined := make([]schema.Learning, 0, len(own)+len(others))
	for _, l := range own {
		for len(others) > 0 && arrivals[others[0].ID()].After(l.Created()) {
			joined = append(joined, others[0])
			others = others[1:]
		}
		joined = append(joined, l)
	}
	return append(joined, others...)
}
