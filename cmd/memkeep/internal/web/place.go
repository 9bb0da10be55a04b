package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/workspace"
)

const (
	// maxQuerySize is lower than the workspace's limit, since every link of the page carries the query.
	maxQuerySize = 16 << 10
	maxPage      = 10_000_000
)

// A place is what the page shows. All of it stands in the URL, so that links, reloads and the back button work.
type place struct {
	Query string // if set, the results stand in place of the list
	List  string // the name of one of the lists; "" is the overview
	Page  int    // from 1; 0 is the first too
	ID    string // the open learning
}

func parsePlace(values url.Values) (place, error) {
	p := place{List: strings.ToLower(values.Get("list")), ID: values.Get("id")}
	if _, ok := findList(p.List); !ok {
		return place{}, badRequest("choose one of the lists above the learnings", "%.40q is not a list", p.List)
	}
	if typed := values.Get("page"); typed != "" {
		number, err := strconv.Atoi(typed)
		if err != nil || number < 1 || number > maxPage {
			return place{}, badRequest("pages count from 1", "%.40q is not a page", typed)
		}
		p.Page = number
	}
	var err error
	p.Query, err = parseQuery(values.Get("q"))
	return p, err
}

// parseQuery redacts a pasted secret, which would otherwise stay in the browser's history.
func parseQuery(text string) (string, error) {
	if len(text) > maxQuerySize {
		return "", errLongQuery()
	}
	return strings.Join(strings.Fields(workspace.Printable(text)), " "), nil
}

func errLongQuery() error {
	return badRequest("search for the lines that identify the error, or give a whole log to `memkeep analyze-logs`",
		"the query is over the page's limit of %d KiB", maxQuerySize>>10)
}

func (p place) values() url.Values {
	values := url.Values{}
	for name, value := range map[string]string{"q": p.Query, "list": p.List, "id": p.ID} {
		if value != "" {
			values.Set(name, value)
		}
	}
	if p.Page > 1 {
		values.Set("page", strconv.Itoa(p.Page))
	}
	return values
}

// URL returns the address of the place.
func (p place) URL() string { return (&url.URL{Path: "/", RawQuery: p.values().Encode()}).String() }

// Open returns the address of the place with another learning open, or with none for "".
func (p place) Open(id string) string {
	p.ID = id
	return p.URL()
}

func (p place) turnTo(page int) string {
	p.Page, p.ID = page, ""
	return p.URL()
}
