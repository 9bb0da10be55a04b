package archiver

import (
	"cmp"
	"time"

	"github.com/memkeep/memkeep/schema"
)

const (
	day = 24 * time.Hour

	grace           = 7 * day  // from the flag to the move
	hitWindow       = 14 * day // how long a hit protects
	hitExtension    = 30 * day
	usedExtension   = 60 * day
	deadlineOverrun = 7 * day
	sessionLimit    = day // some hosts never signal the end of a session

	// EvidenceWindow is how far back evidence keeps the learnings that it mentions alive.
	EvidenceWindow = 7 * day
)

// Kinds lists the kinds that set a priority, from the longest life to the shortest.
func Kinds() []string {
	return []string{
		"credential", "config", "contact", "commitment", "action", "deadline", "decision", "project", "runbook",
		"meeting", "conversation", "research", "debug", "lookup", "status",
	}
}

// priorityOf returns a learning's own priority, or else its kind's, or "".
func priorityOf(l schema.Learning) schema.Priority {
	if own := l.Priority(); own != "" {
		return own
	}
	switch l.Kind() {
	case "credential", "config", "contact", "commitment", "action", "deadline":
		return schema.P0
	case "decision", "project", "runbook":
		return schema.P1
	case "meeting", "conversation", "research":
		return schema.P2
	case "debug", "lookup", "status":
		return schema.P3
	}
	return ""
}

func isOpenProject(l schema.Learning) bool {
	kind := l.Kind()
	isProject := kind == "project" || kind == "runbook"
	return isProject && l.Get(schema.FieldDoneAt) == "" && !isSuperseded(l)
}

func isSuperseded(l schema.Learning) bool { return l.Get(schema.FieldSupersededBy) != "" }

// ended says why a learning's purpose is over, or "".
func (s *State) ended(l schema.Learning) string {
	switch end := deadlineEnd(l); {
	case l.Get(schema.FieldDoneAt) != "":
		return "it is done"
	case !end.IsZero() && !s.in.Now.Before(end):
		return "its deadline has passed"
	}
	return ""
}

func deadlineEnd(l schema.Learning) time.Time {
	if due := l.Get(schema.FieldDue).Time(); !due.IsZero() && l.Kind() == "deadline" {
		return due.Add(deadlineOverrun)
	}
	return time.Time{}
}

// lifetime returns how long a learning lasts in a tier, or false if age does not move it.
func (s *State) lifetime(l schema.Learning, tier schema.Tier) (time.Duration, bool) {
	switch priority := priorityOf(l); {
	case tier == schema.L3, priority == schema.P0, isOpenProject(l):
		return 0, false
	case priority == schema.P1:
		return 365 * day, true
	case priority == schema.P2 && l.Priority() == "" && l.Kind() == "research":
		return 14 * day, true
	case priority == schema.P2:
		return 30 * day, true
	case priority == schema.P3:
		return sessionLimit, true
	}
	maxAge := s.in.Config.Tiers[schema.L2].MaxAge
	return maxAge, tier == schema.L2 && maxAge > 0
}

// clockStart returns when a learning's age is counted from.
func (s *State) clockStart(l schema.Learning) time.Time {
	start := latest(s.Created(l), l.Get(schema.FieldReferencedAt).Time(), l.Get(schema.FieldPromotedAt).Time(), l.Get(schema.FieldActiveAt).Time())
	if hasNewMarker(l) {
		start = latest(start, cmp.Or(s.records.FirstSeen[l.ID()], s.in.Now))
	}
	return cmp.Or(start, s.in.Now)
}

// score returns the time that a learning has left, or false if it has no end.
func (s *State) score(l schema.Learning, tier schema.Tier) (time.Duration, bool) {
	if tier != schema.L3 && s.ended(l) != "" {
		return 0, true
	}
	left, ends := s.lifetime(l, tier)
	switch {
	case priorityOf(l) == schema.P3:
	case l.Get(schema.FieldReferencedAt) != "":
		left += usedExtension
	case s.hitLately(l):
		left += hitExtension
	}
	const farAhead = 100 * 365 * day // a later date would overflow the sum
	return left - max(s.in.Now.Sub(s.clockStart(l)), -farAhead), ends
}

func (s *State) allHits() map[string][]time.Time {
	if s.hits == nil && s.in.Hits != nil {
		s.hits = s.in.Hits()
	}
	return s.hits
}

func (s *State) lastHit(l schema.Learning) time.Time {
	last := latest(s.allHits()[l.ID()]...)
	if accessed := l.Get(schema.FieldLastAccessedAt); accessed != l.Get(schema.FieldReferencedAt) { // or it tells of that reference
		last = latest(last, accessed.Time())
	}
	return last
}

func (s *State) hitLately(l schema.Learning) bool { return s.in.Now.Sub(s.lastHit(l)) <= hitWindow }

// LastUse returns the time of the last hit or reference, or the zero time.
func (s *State) LastUse(l schema.Learning) time.Time {
	return latest(s.lastHit(l), l.Get(schema.FieldReferencedAt).Time())
}

func latest(times ...time.Time) (last time.Time) {
	for _, t := range times {
		if t.After(last) {
			last = t
		}
	}
	return last
}
