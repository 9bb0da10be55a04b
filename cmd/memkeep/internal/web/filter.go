package web

import (
	"net/url"

	"github.com/memkeep/memkeep/workspace"
)

// A filter narrows and orders a list of learnings, or narrows the results of a search.
type filter struct {
	Tag, Author string
	Scope       workspace.Scope
	Order       workspace.ListOrder
}

func parseFilter(values url.Values) (filter, error) {
	f := filter{Tag: line(values.Get("tag"), rowLine), Author: line(values.Get("author"), rowLine), Order: workspace.ListOrder(values.Get("sort"))}
	if _, ok := labelOf(orders(), string(f.Order)); !ok {
		return filter{}, badRequest("choose one in the form above the learnings", "%.40q is not an order", f.Order)
	}
	var err error
	f.Scope, err = workspace.ParseScope(values.Get("scope"))
	return f, err
}

// narrows reports whether the filter leaves some learnings out.
func (f filter) narrows() bool { return f.Tag != "" || f.Author != "" || f.Scope != "" }

func (f filter) appliedToList(o workspace.ListOptions) workspace.ListOptions {
	o.Tag, o.Persona, o.Scope, o.Order = f.Tag, f.Author, f.Scope, f.Order
	return o
}

func (f filter) appliedToQuery(q workspace.Query) workspace.Query {
	q.Scope = f.Scope
	if f.Tag != "" {
		q.Tags = []string{f.Tag}
	}
	if f.Author != "" {
		q.Personas = []string{f.Author}
	}
	return q
}

// An option is one choice of a select or of a group of radio buttons.
type option struct {
	Value, Label string
	Chosen       bool
}

func orders() []option {
	return []option{
		{Label: "By tier"},
		{Value: string(workspace.OrderNew), Label: "Newest"},
		{Value: string(workspace.OrderHelped), Label: "Worked most"},
		{Value: string(workspace.OrderFailed), Label: "Failed most"},
		{Value: string(workspace.OrderUnused), Label: "Longest unused"},
	}
}

func scopes() []option {
	return []option{
		{Label: "All scopes"},
		{Value: string(workspace.ScopeWorkspace), Label: "This workspace"},
		{Value: string(workspace.ScopeRepository), Label: "Other branches"},
		{Value: string(workspace.ScopeUser), Label: "All my projects"},
	}
}

func labelOf(options []option, value string) (string, bool) {
	for _, o := range options {
		if o.Value == value {
			return o.Label, true
		}
	}
	return "", false
}

func choose(options []option, value string) []option {
	for i, o := range options {
		options[i].Chosen = o.Value == value
	}
	return options
}

// A filterForm sets the filter of a list or of a search.
type filterForm struct {
	filter
	Query, List    string
	Scopes, Orders []option
	// Clear is the address without the filter, if there is one.
	Clear string
}

// filterFormAt returns nil for a place that no filter applies to.
func filterFormAt(at place) *filterForm {
	l, _ := findList(at.List)
	takesFilter := at.Query != "" || at.Log == "" && l.filterable
	if !takesFilter {
		return nil
	}
	form := &filterForm{filter: at.filter, Query: at.Query, List: at.List, Scopes: choose(scopes(), string(at.Scope))}
	if at.Query == "" { // results always come best first
		form.Orders = choose(orders(), string(at.Order))
	}
	if at.filter != (filter{}) {
		form.Clear = place{Query: at.Query, List: at.List}.URL()
	}
	return form
}
