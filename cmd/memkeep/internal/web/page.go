package web

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// A page is all that the templates show. Every text in it is printable.
type page struct {
	At                     place
	Project, Root, Persona string
	// Outcome is that of the person's last action, and Failure says why the learnings cannot be shown.
	Outcome, Failure *notice
	Alerts           []notice

	State    *state // nil if the workspace cannot be read
	Tabs     []tab
	Sections []section
	Empty    bool // the workspace has no learnings at all

	// The side has the open learning, or else the state, the chart and what decays next.
	Open     *detail
	Chart    *chart
	Decaying *section
}

// A pageBuilder reads what one page shows.
type pageBuilder struct {
	*workspace.Workspace
	at  place
	now time.Time

	config   schema.Config
	status   workspace.Status
	decaying []workspace.Shown
}

// decayHorizon is how many days ahead "soon" reaches.
const decayHorizon = 14

func (s *server) show(w http.ResponseWriter, r *http.Request) {
	at, badPlace := parsePlace(r.URL.Query())
	p, err := s.page(r.Context(), at)
	p.Outcome = s.notices.take(r.URL.Query().Get("done"))
	if badPlace != nil {
		p.Outcome = noticeOf(badPlace)
	}
	render(w, statusOf(cmp.Or(badPlace, err), http.StatusInternalServerError), p)
}

// page shows as much as can be read. The error is on the page too.
func (s *server) page(ctx context.Context, at place) (page, error) {
	root := s.workspace.Root()
	p := page{At: at, Project: line(filepath.Base(root), shortLine), Root: line(root, longLine), Persona: line(s.Persona, shortLine)}
	r := &pageBuilder{Workspace: s.workspace, at: at, now: s.Now()}
	err := r.fill(ctx, &p)
	switch {
	case err != nil:
		p.Failure = noticeOf(err)
	case at.ID != "":
		p.Open, err = r.detail(ctx)
	}
	return p, err
}

func (r *pageBuilder) fill(ctx context.Context, p *page) (err error) {
	r.config, err = r.Config()
	if err != nil {
		return err
	}
	r.status, err = r.Status()
	if err != nil {
		return err
	}
	p.Alerts = r.alerts()
	p.Empty = r.status.Learnings == workspace.Counts{}
	p.State, err = r.state()
	if err != nil {
		return err
	}
	r.decaying, err = r.Decaying(ctx, decayHorizon)
	if err != nil {
		return err
	}
	p.Tabs = r.tabs()
	p.Sections, err = r.sections(ctx)
	if err != nil || r.at.ID != "" {
		return err
	}
	days, err := r.Growth()
	p.Chart = newChart(days, r.now)
	p.Decaying = r.decayingNext()
	return err
}
