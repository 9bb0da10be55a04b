package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/recall"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// A ListOrder is the order of a [Listing]. The zero value is by tier, and within a tier the last to arrive first.
type ListOrder string

// The other orders, which mix the tiers.
const (
	OrderNew    ListOrder = "new"    // the newest first
	OrderHelped ListOrder = "helped" // the fix that has worked most often first
	OrderFailed ListOrder = "failed" // the fix that has failed most often first
	OrderUnused ListOrder = "unused" // those never found or used first, the oldest leading; then by the time of the last use
)

func (o ListOrder) check() error {
	if !slices.Contains([]ListOrder{"", OrderNew, OrderHelped, OrderFailed, OrderUnused}, o) {
		return access.Fail(ErrBadRequest, "", "%.20q is not an order: use new, helped, failed or unused", o)
	}
	return nil
}

// hasFilter reports whether the options select by a learning's tag, persona or age.
func (o ListOptions) hasFilter() bool { return o.Tag != "" || o.Persona != "" || !o.Since.IsZero() }

func (o ListOptions) passesFilters(tx *store.Tx, l schema.Learning) bool {
	isTag := func(tag string) bool { return strings.EqualFold(tag, strings.TrimSpace(o.Tag)) }
	switch {
	case o.Tag != "" && !slices.ContainsFunc(l.Tags(), isTag):
		return false
	case o.Persona != "" && !schema.SamePersona(o.Persona, l.Get(schema.FieldDiscoveredBy).Text()):
		return false
	}
	return o.Since.IsZero() || !tx.Created(l).Before(o.Since)
}

// A ranked learning has a place in an order: the lower key comes first.
type ranked struct {
	learning schema.Learning
	tier     schema.Tier
	key      [3]int64
}

// listInOrder reads all that the options select, and returns one page of it.
func (w *Workspace) listInOrder(tx *store.Tx, o ListOptions) Listing {
	withOutcomes := recall.Outcomes(w.access)
	var all []ranked
	for l, tier := range o.walk(tx) {
		if o.selects(l, tier) && o.passesFilters(tx, l) {
			l = withOutcomes(l)
			all = append(all, ranked{l, tier, o.Order.key(tx, l)})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return slices.Compare(a.key[:], b.key[:]) })
	page := Listing{Total: len(all), Learnings: []schema.Learning{}}
	all = all[min(o.Offset, len(all)):]
	for _, r := range all[:min(cmp.Or(o.Limit, len(all)), len(all))] {
		page.Learnings = append(page.Learnings, access.Present(tx, r.learning, r.tier))
	}
	return page
}

func (o ListOrder) key(tx *store.Tx, l schema.Learning) [3]int64 {
	created := tx.Created(l).Unix()
	switch o {
	case OrderHelped:
		record := l.Record()
		return [3]int64{-int64(record.Worked), int64(record.Failed), -created}
	case OrderFailed:
		record := l.Record()
		return [3]int64{-int64(record.Failed), int64(record.Worked), -created}
	case OrderUnused:
		return [3]int64{tx.LastUse(l).Unix(), created}
	}
	return [3]int64{-created}
}
