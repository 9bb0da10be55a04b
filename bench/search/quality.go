package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

// ranking sums Recall@5 and the reciprocal rank within the first ten.
type ranking struct{ recall, reciprocal, count float64 }

func (r *ranking) add(found, relevant []string) {
	r.count++
	first := true
	for i, id := range found {
		if !slices.Contains(relevant, id) {
			continue
		}
		if i < 5 {
			r.recall += 1 / float64(len(relevant))
		}
		if first {
			r.reciprocal += 1 / float64(i+1)
			first = false
		}
	}
}

// include adds the means of other as one more observation.
func (r *ranking) include(other ranking) {
	r.recall += other.recall / other.count
	r.reciprocal += other.reciprocal / other.count
	r.count++
}

func (r ranking) String() string {
	return fmt.Sprintf("%.3f / %.3f", r.recall/r.count, r.reciprocal/r.count)
}

// outcome is the result of one file of queries.
type outcome struct {
	name                   string
	ours, theirs           ranking
	confident, right, both float64 // counts of top hits
}

func (b bench) quality(folders []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "queries\tcount\tRecall@5 / MRR@10\tFTS5\tconfident top hits that are right\tright ones that are confident")
	var ours, theirs ranking
	for _, folder := range folders {
		outcomes, err := b.judgeFolder(folder)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			fmt.Fprintf(table, "%s\t%.0f\t%v\t%v\t%.2f\t%.2f\n", o.name, o.ours.count, o.ours, o.theirs, o.both/max(1, o.confident), o.both/max(1, o.right))
			ours.include(o.ours)
			theirs.include(o.theirs)
		}
	}
	fmt.Fprintf(table, "mean\t\t%v\t%v\t\t\n", ours, theirs)
	return table.Flush()
}

func (b bench) judgeFolder(folder string) ([]outcome, error) {
	learnings, err := readLearnings(folder)
	if err != nil {
		return nil, err
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "queries*.jsonl*"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("read %s: it has no queries.jsonl", folder)
	}
	w, err := b.newWorkspace(slices.Values(learnings))
	if err != nil {
		return nil, err
	}
	baseline, err := startFTS5(slices.Values(learnings))
	if err != nil {
		return nil, err
	}
	defer baseline.close()
	outcomes := make([]outcome, len(paths))
	for i, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		outcomes[i].name = filepath.Base(folder) + "/" + name
		if err := outcomes[i].judge(path, w, baseline); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (o *outcome) judge(path string, w *workspace, baseline *fts5) error {
	queries, err := measure.ReadRows[query](path)
	if err != nil {
		return err
	}
	for _, q := range queries {
		found, confidence, err := w.search(q.Text, 10)
		if err != nil {
			return err
		}
		o.ours.add(found, q.Relevant)
		right := len(found) > 0 && slices.Contains(q.Relevant, found[0])
		o.right += count(right)
		o.confident += count(confidence >= 0.5)
		o.both += count(right && confidence >= 0.5)
		found, err = baseline.search(q.Text, 10)
		if err != nil {
			return err
		}
		o.theirs.add(found, q.Relevant)
	}
	return nil
}

func count(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
