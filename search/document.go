package search

import (
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/search/internal/rank"
	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

// text is the part of a document that is searched.
func (d Document) text() rank.Text {
	body := d.Resolution
	if d.Category != "" || len(d.Tags) > 0 {
		body = d.Category + "\n" + strings.Join(d.Tags, "\n") + "\n" + body
	}
	return rank.Text{Pattern: d.Pattern, Body: body, Errors: d.Errors}
}

func (d Document) entry(a *words.Analyzer) segments.Entry {
	text := d.text()
	e := segments.Entry{Record: d.record(), Facets: d.facets(), Stems: text.Stems(a)}
	e.Terms, e.Length = text.Count(a)
	return e
}

func (d Document) record() segments.Record {
	return segments.Record{ID: d.ID, Time: d.Time.Unix()}
}

func (d Document) facets() []string {
	return slices.Concat(facets("tier", d.Tier), facets("kind", d.Kind), facets("persona", d.Persona), facets("tag", d.Tags...))
}

// facets names values as the index does: without regard to case, or to the @ of a persona and the # of a tag.
func facets(name string, values ...string) []string {
	var named []string
	for _, value := range values {
		if value != "" {
			named = append(named, name+"="+strings.ToLower(strings.TrimLeft(strings.TrimSpace(value), "@#")))
		}
	}
	return named
}

// Filter narrows a search. A learning must meet every field that is set. Case does not matter.
type Filter struct {
	Tiers    []string // any of them
	Kinds    []string // any of them
	Personas []string // any of them
	Tags     []string // all of them
	// Since is inclusive and Until is not. Either leaves out learnings without a time.
	Since, Until time.Time
	// ID, if set, says which ids may be found.
	ID func(id string) bool
}

// match reports whether the filter lets doc through.
func (f Filter) match(doc Document) bool {
	for _, wanted := range f.facets() {
		if !slices.ContainsFunc(doc.facets(), func(have string) bool { return slices.Contains(wanted, have) }) {
			return false
		}
	}
	return f.accepts(doc.record())
}

// facets returns lists of values. A learning needs one value of each list.
func (f Filter) facets() [][]string {
	lists := [][]string{facets("tier", f.Tiers...), facets("kind", f.Kinds...), facets("persona", f.Personas...)}
	for _, tag := range f.Tags {
		lists = append(lists, facets("tag", tag))
	}
	return slices.DeleteFunc(lists, func(values []string) bool { return len(values) == 0 })
}

// accepts is the part of the filter that the index has no facet for.
func (f Filter) accepts(r segments.Record) bool { return f.inTime(r) && (f.ID == nil || f.ID(r.ID)) }

func (f Filter) inTime(r segments.Record) bool {
	if f.Since.IsZero() && f.Until.IsZero() {
		return true
	}
	at := time.Unix(r.Time, 0)
	beforeEnd := f.Until.IsZero() || at.Before(f.Until)
	return !at.IsZero() && r.Time >= f.Since.Unix() && beforeEnd
}
