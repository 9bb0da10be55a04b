package locks

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/locktable"
)

// A Session is a holder that outlives one call, such as an MCP server. The zero Session is ready, and it is safe for
// concurrent use.
type Session struct {
	mu    sync.Mutex
	taken []sessionGrant
}

type sessionGrant struct {
	Grant
	access *access.Handle
	hold   *locktable.Hold
}

func (s *Session) add(h *access.Handle, grant Grant, hold *locktable.Hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// An earlier grant of the same lock is over, or this one would not have been given.
	s.discard(func(old sessionGrant) bool { return old.Name == grant.Name && old.access.Root == h.Root })
	s.taken = append(s.taken, sessionGrant{grant, h.Quiet(), hold})
}

func (s *Session) discard(isOver func(sessionGrant) bool) {
	var kept []sessionGrant
	for _, g := range s.taken {
		if isOver(g) {
			g.hold.Discard()
		} else {
			kept = append(kept, g)
		}
	}
	s.taken = kept
}

// has reports whether the session took a grant. A nil session took none.
func (s *Session) has(grant Grant) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.taken, func(g sessionGrant) bool { return g.ID == grant.ID })
}

// drop forgets a grant that is over.
func (s *Session) drop(grant Grant) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discard(func(g sessionGrant) bool { return g.ID == grant.ID })
}

// Close ends the session. Its locks stay held, and from now on their persona may release them.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, g := range s.taken {
		g.hold.Close()
		if g.Team {
			_, _ = List(ctx, g.access) // this tells the team; failing that, the next exchange does
		}
	}
	s.taken = nil
}
