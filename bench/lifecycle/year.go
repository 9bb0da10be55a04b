package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

const addsPerDay = 10

// A simulation adds learnings of mixed kinds each day, uses two of them regularly, and audits each week.
type simulation struct {
	*workspace.Workspace
	random *rand.Rand
	added  map[string]string // patterns by id
	first  []string          // the ids of the first day
}

func year(root string) error {
	now := time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	w, err := open(root, func() time.Time { return now })
	if err != nil {
		return err
	}
	s := &simulation{Workspace: w, random: rand.New(rand.NewPCG(1, 1)), added: map[string]string{}}
	fmt.Printf("A year of %d learnings a day\n\n%5s %7s %4s %5s %6s %7s %12s %14s %10s\n",
		addsPerDay, "day", "added", "L1", "L2", "L3", "hidden", "memory.json", "context chars", "archive")
	for day := 1; day <= 365; day++ {
		if err := s.runDay(day); err != nil {
			return fmt.Errorf("day %d: %w", day, err)
		}
		if day == 1 || day%73 == 0 {
			if err := s.report(day); err != nil {
				return err
			}
		}
		now = now.AddDate(0, 0, 1)
	}
	return s.verify()
}

func (s *simulation) runDay(day int) error {
	ctx, session := context.Background(), fmt.Sprint("day", day)
	for range addsPerDay {
		d := draft(len(s.added))
		kinds := []string{"decision", "meeting", "research", "debug"}
		if day > 1 && s.random.IntN(4) == 0 {
			d.Kind = kinds[s.random.IntN(len(kinds))]
			d.Session = session
		}
		added, err := s.Add(ctx, d)
		if err != nil {
			return err
		}
		s.added[added.ID] = d.Pattern
		if day == 1 {
			s.first = append(s.first, added.ID)
		}
	}
	if day%10 == 1 {
		if _, err := s.Search(ctx, workspace.Query{Text: s.added[s.first[0]], Limit: 1}); err != nil {
			return err
		}
		if _, err := s.Mark(ctx, s.first[1], workspace.MarkUsed); err != nil {
			return err
		}
	}
	_, err := s.EndSession(ctx, session)
	if err == nil && day%7 == 0 {
		_, err = s.ApplyPolicies(ctx, workspace.PolicyOptions{})
	}
	return err
}

func (s *simulation) report(day int) error {
	status, err := s.Status()
	if err != nil {
		return err
	}
	text, err := s.Context(workspace.DefaultBudget)
	n := status.Learnings
	fmt.Printf("%5d %7d %4d %5d %6d %7d %10d B %14d %6d KiB\n", day, len(s.added), n.L1, n.L2, n.L3, n.Hidden,
		sizeOf(s.MemoryPath()), utf8.RuneCountInString(text), sizeOf(filepath.Join(filepath.Dir(s.MemoryPath()), "archived_memory.json"))>>10)
	return err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *simulation) verify() error {
	var stored, intact, inUse int
	for _, hidden := range []bool{false, true} {
		page, err := s.List(workspace.ListOptions{Hidden: hidden})
		if err != nil {
			return err
		}
		for _, l := range page.Learnings {
			stored++
			if s.added[l.ID()] == l.Pattern() {
				intact++
			}
			if (l.ID() == s.first[0] || l.ID() == s.first[1]) && l.Tier() != schema.L3 {
				inUse++
			}
		}
	}
	fmt.Printf("\n%d added, %d stored, %d under their own id; %d of the 2 in regular use are above L3\n\n", len(s.added), stored, intact, inUse)
	if stored != len(s.added) || intact != stored || inUse != 2 {
		return errors.New("a learning was lost, doubled, or sank while in use")
	}
	return nil
}
