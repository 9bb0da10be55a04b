package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// How many rows are shown.
const (
	pageSize    = 50
	resultLimit = 20
	previewSize = 5 // of L2, L3 and what decays, in the overview
	activeSize  = 12
)

// A list is one way to look at the learnings.
type list struct {
	name, title, about, ifEmpty string
	options                     workspace.ListOptions
}

const (
	overview = ""
	decaying = "decaying"
)

func lists() []list {
	return []list{
		{name: overview, title: "Overview"},
		{"l1", "L1", "in memory.json, which agents read whole", "New learnings arrive here.", workspace.ListOptions{Tier: schema.L1}},
		{"l2", "L2", "archived, and still in use", "What overflows L1 comes here.", workspace.ListOptions{Tier: schema.L2}},
		{"l3", "L3", "archived, and found by search only", "What goes unused comes here. Nothing is deleted.", workspace.ListOptions{Tier: schema.L3}},
		{"pinned", "Pinned", "held in their tier", "Open a learning to pin it.", workspace.ListOptions{Pinned: true}},
		{
			name: decaying, title: "Decaying", about: "on their way to L3 unless they are used",
			ifEmpty: fmt.Sprintf("Nothing decays in the next %d days.", decayHorizon),
		},
		{"forgotten", "Forgotten", "hidden from agents until they are restored", "Nothing has been forgotten.", workspace.ListOptions{Hidden: true}},
	}
}

func findList(name string) (list, bool) {
	for _, l := range lists() {
		if l.name == name {
			return l, true
		}
	}
	return list{}, false
}

type tab struct {
	Title, Count, URL string
	Current           bool
}

func (r *pageBuilder) tabs() []tab {
	n := r.status.Learnings
	counts := map[string]int{"l1": n.L1, "l2": n.L2, "l3": n.L3, "pinned": r.status.Pinned, decaying: len(r.decaying), "forgotten": n.Hidden}
	var tabs []tab
	for _, l := range lists() {
		t := tab{Title: l.title, URL: place{List: l.name}.URL(), Current: r.at.Query == "" && r.at.List == l.name}
		if count, ok := counts[l.name]; ok {
			t.Count = text.Number(count)
		}
		tabs = append(tabs, t)
	}
	return tabs
}

// A section is a heading with rows under it.
type section struct {
	Key, Title, About string
	Tally, IfEmpty    string
	Rows              []row
	// Links lead to the rows that are not shown.
	Links []link
}

type link struct{ Text, URL string }

func (r *pageBuilder) sections(ctx context.Context) ([]section, error) {
	if r.at.Query != "" {
		results, err := r.results(ctx)
		return []section{results}, err
	}
	if r.at.List != overview {
		l, _ := findList(r.at.List)
		paged, err := r.paged(l)
		return []section{paged}, err
	}
	var sections []section
	for _, l := range lists() {
		if l.options.Tier != "" {
			s, err := r.preview(l)
			if err != nil {
				return nil, err
			}
			sections = append(sections, s)
		}
	}
	return sections, nil
}

// slice returns a part of a list, and the length of the whole.
func (r *pageBuilder) slice(l list, offset, limit int) (s section, total int, err error) {
	s = section{Key: l.name, Title: l.title, About: l.about, IfEmpty: l.ifEmpty}
	if l.name == decaying {
		total = len(r.decaying)
		for _, shown := range r.decaying[min(offset, total):min(offset+limit, total)] {
			s.Rows = append(s.Rows, r.row(shown.Learning))
		}
		return s, total, nil
	}
	l.options.Offset, l.options.Limit = offset, limit
	listing, err := r.List(l.options)
	for _, learning := range listing.Learnings {
		s.Rows = append(s.Rows, r.row(learning))
	}
	return s, listing.Total, err
}

func (r *pageBuilder) preview(l list) (section, error) {
	size := previewSize
	if l.options.Tier == schema.L1 {
		size = activeSize
	}
	s, total, err := r.slice(l, 0, size)
	if room := r.config.Tiers[l.options.Tier].MaxItems; room > 0 {
		s.Tally = text.Number(total) + " of " + text.Number(room)
	} else {
		s.Tally = text.Number(total)
	}
	if total > len(s.Rows) {
		s.Links = []link{{fmt.Sprintf("All %s in %s", text.Number(total), l.title), place{List: l.name}.URL()}}
	}
	return s, err
}

func (r *pageBuilder) paged(l list) (section, error) {
	current := max(1, r.at.Page)
	offset := (current - 1) * pageSize
	s, total, err := r.slice(l, offset, pageSize)
	last := max(1, (total+pageSize-1)/pageSize)
	s.Tally = text.Number(total)
	if current > last {
		s.IfEmpty = "The list ends before this page."
	} else if last > 1 {
		s.Tally = fmt.Sprintf("%s–%s of %s", text.Number(offset+1), text.Number(offset+len(s.Rows)), text.Number(total))
	}
	if current > 1 {
		s.Links = append(s.Links, link{"Previous", r.at.turnTo(min(current-1, last))})
	}
	if current < last {
		s.Links = append(s.Links, link{"Next", r.at.turnTo(current + 1)})
	}
	return s, err
}

func (r *pageBuilder) decayingNext() *section {
	l, _ := findList(decaying)
	s, total, _ := r.slice(l, 0, previewSize) // this list is read already
	if total > len(s.Rows) {
		s.Links = []link{{"All " + text.Number(total), place{List: decaying}.URL()}}
	}
	return &s
}

func (r *pageBuilder) results(ctx context.Context) (section, error) {
	found, err := r.Search(ctx, workspace.Query{Text: r.at.Query, Limit: resultLimit, All: true, Unrecorded: true})
	s := section{
		Key: "results", Title: "Results", About: "from all tiers, best first", Tally: text.Number(len(found.Results)),
		IfEmpty: "No learning matches. Try the words that identify the error. Forgotten learnings are not searched.",
	}
	for _, result := range found.Results {
		s.Rows = append(s.Rows, r.resultRow(result))
	}
	switch {
	case len(s.Rows) == 0:
		s.About = ""
	case !slices.ContainsFunc(s.Rows, func(row row) bool { return row.Confident }):
		s.About = "none is a confident match"
	}
	return s, err
}
