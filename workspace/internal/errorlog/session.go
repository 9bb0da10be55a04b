package errorlog

import (
	"slices"
	"time"
)

const (
	// maxOpen is how many uncleared errors a session is followed for, and openFor how long.
	maxOpen = 6
	openFor = 2 * time.Hour
	// maxMet is how many errors a session is remembered to have met, or to have been told of.
	maxMet = 200
)

var sessions = table[session]{name: "sessions", rowsPerFile: 16}

// A session is what the log remembers of one session. A session that has met no error has no row.
type session struct {
	Last time.Time `json:"last"`
	// Live is true if its steps came as they happened. Otherwise Replayed counts those that came from its transcript.
	Live     bool `json:"live,omitempty"`
	Replayed int  `json:"replayed,omitempty"`
	// Met lists the errors that it has met, and Told those for which it was offered something.
	Met  []string  `json:"met,omitempty"`
	Told []string  `json:"told,omitempty"`
	Open []episode `json:"open,omitempty"`
}

// A Source says where steps come from.
type Source struct {
	// Session is the host's id for it. Without one, the steps of a worktree are linked until it has been idle for a while.
	Session  string
	Worktree string
}

func (s Source) key() string {
	if s.Session == "" {
		return keyOf("worktree " + s.Worktree)
	}
	return keyOf("session " + s.Session)
}

func (tx *Tx) session(source Source, now time.Time) session {
	s, _ := sessions.get(tx, source.key())
	if source.Session == "" && now.Sub(s.Last) > openFor {
		return session{}
	}
	s.dropStale(now)
	return s
}

func (s *session) dropStale(now time.Time) {
	s.Open = slices.DeleteFunc(s.Open, func(ep episode) bool { return now.Sub(ep.Last) > openFor })
}

// Following reports whether a session has an error that is not cleared. If not, its steps that pass change nothing.
func (tx *Tx) Following(source Source, now time.Time) bool {
	return len(tx.session(source, now).Open) > 0
}

// Told reports whether a session was offered something for an error.
func (tx *Tx) Told(source Source, id string, now time.Time) bool {
	return slices.Contains(tx.session(source, now).Told, id)
}

// ForgetOffers lets a session be told again, since it no longer has what it was told.
func (tx *Tx) ForgetOffers(source Source) {
	if s, ok := sessions.get(tx, source.key()); ok {
		s.Told = nil
		sessions.put(tx, source.key(), s, s.Last)
	}
}

// withID adds an id to a bounded list, and reports whether it is new there.
func withID(ids []string, id string) ([]string, bool) {
	if slices.Contains(ids, id) {
		return ids, false
	}
	return append(ids[max(0, len(ids)-maxMet+1):], id), true
}

// episodeOf returns the open episode of an error, which it opens if need be.
func (s *session) episodeOf(f Failure) *episode {
	i := slices.IndexFunc(s.Open, func(ep episode) bool { return ep.Error == f.ID })
	if i < 0 {
		s.Open = append(s.Open[max(0, len(s.Open)-maxOpen+1):], episode{Error: f.ID})
		i = len(s.Open) - 1
	}
	s.Open[i].Message = f.Message
	return &s.Open[i]
}
