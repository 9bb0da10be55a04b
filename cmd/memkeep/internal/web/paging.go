package web

import (
	"fmt"

	"github.com/memkeep/memkeep/internal/text"
)

// How many entries a page has.
const (
	rowsPerPage    = 50
	resultsPerPage = 20 // also of errors and of items to review
)

type link struct{ Text, URL string }

// A pager says which part of a list is shown, and leads to the others.
type pager struct {
	Tally string
	Links []link
	// PastEnd is true if the list ends before the page.
	PastEnd bool
}

// offset returns how many entries come before the place's page.
func (p place) offset(size int) int { return (max(1, p.Page) - 1) * size }

func (p place) pager(size, total int) pager {
	current := max(1, p.Page)
	last := max(1, (total+size-1)/size)
	shown := pager{Tally: text.Number(total), PastEnd: current > last}
	if last > 1 && !shown.PastEnd {
		first := p.offset(size) + 1
		shown.Tally = fmt.Sprintf("%s–%s of %s", text.Number(first), text.Number(min(total, first+size-1)), text.Number(total))
	}
	if current > 1 {
		shown.Links = append(shown.Links, link{"Previous", p.turnTo(min(current-1, last))})
	}
	if current < last {
		shown.Links = append(shown.Links, link{"Next", p.turnTo(current + 1)})
	}
	return shown
}

// window returns at most size entries, from an offset.
func window[T any](all []T, offset, size int) []T {
	return all[min(offset, len(all)):min(offset+size, len(all))]
}
