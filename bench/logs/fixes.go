package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/bench/internal/measure"
	"github.com/memkeep/memkeep/search"
	"github.com/memkeep/memkeep/search/logs"
)

// fixes measures known fixes both ways. With learnings about other things,
// every fix counts as false. With the pattern that the report itself suggests,
// whole or in part, the fix should come back in each later log of the project
// that leads with the same template.
func fixes(samples []sample, paths []string, verbose bool) error {
	unrelated, err := readLearnings(paths)
	if err != nil {
		return err
	}
	if err := falseFixes(samples, unrelated, verbose); err != nil {
		return err
	}
	twoThirds := func(pattern string) string {
		words := strings.Fields(pattern)
		return strings.Join(words[len(words)/3:], " ")
	}
	if err := trueFixes("the suggested pattern", samples, unrelated, func(s string) string { return s }, verbose); err != nil {
		return err
	}
	return trueFixes("its last two thirds", samples, unrelated, twoThirds, verbose)
}

func falseFixes(samples []sample, unrelated []search.Document, verbose bool) error {
	index, err := openIndex(unrelated)
	if err != nil {
		return err
	}
	defer index.Close()
	var lookups, wrong, logsWrong int
	for _, s := range samples {
		report, n, err := s.withFixes(index)
		if err != nil {
			return err
		}
		before := wrong
		for _, c := range report.Clusters {
			if len(c.Fixes) == 0 {
				continue
			}
			wrong++
			if verbose {
				fmt.Printf("  false: %.2f %.100q for %.100q\n", c.Fixes[0].Confidence, c.Fixes[0].Pattern, c.Template)
			}
		}
		lookups += n
		logsWrong += min(1, wrong-before)
	}
	fmt.Printf("%d unrelated learnings: a fix for %d of %d clusters looked up, in %d of %d logs\n", len(unrelated), wrong, lookups, logsWrong, len(samples))
	return nil
}

func trueFixes(name string, samples []sample, unrelated []search.Document, reword func(string) string, verbose bool) error {
	learnt, returns, err := learn(samples, reword)
	if err != nil {
		return err
	}
	index, err := openIndex(append(learnt, unrelated...))
	if err != nil {
		return err
	}
	defer index.Close()
	found := 0
	for _, r := range returns {
		report, _, err := r.withFixes(index)
		if err != nil {
			return err
		}
		if c := report.Clusters[0]; len(c.Fixes) > 0 && c.Fixes[0].Resolution == c.Template {
			found++
		} else if verbose {
			fmt.Printf("  missed: %.150q %.150v\n", c.Template, c.Fixes)
		}
	}
	fmt.Printf("%s: the fix comes first in %d of %d logs where the error returns\n", name, found, len(returns))
	return nil
}

// learn records a learning for each new leading error, with its template as
// the resolution, and returns the logs in which one of them returns.
func learn(samples []sample, reword func(string) string) (learnt []search.Document, returns []sample, err error) {
	seen := map[string]bool{}
	for _, s := range samples {
		report, err := s.analyze(logs.Options{})
		if err != nil {
			return nil, nil, err
		}
		cause := report.Cause()
		if cause == nil || cause.Pattern == "" {
			continue
		}
		key := filepath.Dir(s.path) + cause.Template
		if seen[key] {
			returns = append(returns, s)
			continue
		}
		seen[key] = true
		learnt = append(learnt, search.Document{ID: s.path, Pattern: reword(cause.Pattern), Resolution: cause.Template})
	}
	return learnt, returns, nil
}

func (s sample) withFixes(index *search.Index) (report *logs.Report, lookups int, err error) {
	report, err = s.analyze(logs.Options{})
	if err != nil {
		return nil, 0, err
	}
	find := func(words string) ([]logs.Candidate, error) {
		lookups++
		hits, err := index.Search(context.Background(), search.Query{Text: words, Exact: true, Limit: 12})
		var candidates []logs.Candidate
		for _, hit := range hits {
			fix := logs.Fix{ID: hit.ID, Pattern: hit.Pattern, Resolution: hit.Resolution, Confidence: hit.Confidence}
			candidates = append(candidates, logs.Candidate{Fix: fix})
		}
		return candidates, err
	}
	err = report.Recall(50, logs.Memory{Search: find, Rarity: index.Rarity})
	return report, lookups, err
}

func openIndex(learnings []search.Document) (*search.Index, error) {
	return search.Open(context.Background(), "", noArchive{}, search.Options{Active: learnings})
}

// noArchive leaves all learnings to Options.Active.
type noArchive struct{}

func (noArchive) Version() string                                       { return "empty" }
func (noArchive) Changed(string) ([]string, bool)                       { return nil, true }
func (noArchive) Walk(func(uint64, func() search.Document) error) error { return nil }
func (noArchive) Len() int                                              { return 0 }
func (noArchive) Err() error                                            { return nil }
func (noArchive) Get(string) (search.Document, bool)                    { return search.Document{}, false }

// readLearnings reads JSON lines of {id, pattern, resolution}.
func readLearnings(paths []string) ([]search.Document, error) {
	var all []search.Document
	for _, path := range paths {
		rows, err := measure.ReadRows[struct{ ID, Pattern, Resolution string }](path)
		if err != nil {
			return nil, err
		}
		for _, l := range rows {
			all = append(all, search.Document{ID: path + l.ID, Pattern: l.Pattern, Resolution: l.Resolution})
		}
	}
	return all, nil
}
