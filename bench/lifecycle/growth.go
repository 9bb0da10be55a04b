package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/memkeep/memkeep/bench/internal/measure"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

func growth(scratch string) error {
	var spaces [2]*workspace.Workspace
	for i, size := range []int{1_000, 100_000} {
		w, err := filled(filepath.Join(scratch, fmt.Sprint(size)), size)
		if err != nil {
			return err
		}
		spaces[i] = w
	}
	fmt.Printf("%-30s %9s %9s %6s\n", "median of 41, taking turns", "1,000", "100,000", "ratio")
	for _, operation := range []struct {
		name string
		run  func(*workspace.Workspace) error
	}{
		{"context", func(w *workspace.Workspace) error {
			_, err := w.Context(workspace.DefaultBudget)
			return err
		}},
		{"apply-policies, nothing due", applyPolicies},
	} {
		medians, err := measure.InTurns(spaces[:], 41, operation.run)
		if err != nil {
			return err
		}
		small, large := medians[0][0], medians[1][0]
		fmt.Printf("%-30s %6.1f ms %6.1f ms %6.2f\n", operation.name, small, large, large/small)
	}
	return nil
}

func applyPolicies(w *workspace.Workspace) error {
	_, err := w.ApplyPolicies(context.Background(), workspace.PolicyOptions{})
	return err
}

// filled returns a workspace with a full L2 and the rest in L3, whose policies have just run.
func filled(root string, size int) (*workspace.Workspace, error) {
	w, err := open(root, time.Now)
	if err != nil {
		return nil, err
	}
	learnings := make([]schema.Learning, size)
	for n := range learnings {
		d := draft(n)
		learnings[n] = schema.NewLearning(d.Pattern, d.Resolution).
			With(schema.FieldID, schema.String(fmt.Sprint("LRN-", n+1))).With(schema.FieldTimestamp, schema.Time(time.Now()))
		if n >= size-500 {
			learnings[n] = learnings[n].With(schema.FieldTier, schema.String(string(schema.L2)))
		}
	}
	archive := filepath.Join(filepath.Dir(w.MemoryPath()), "archived_memory.json")
	if err := os.WriteFile(archive, []byte(schema.NewArchive(time.Now(), "", learnings)), 0o666); err != nil {
		return nil, err
	}
	return w, applyPolicies(w)
}
