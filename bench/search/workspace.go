package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// workspace is a scratch project that the program runs in.
type workspace struct {
	program, root string
	meaning       bool
	peak          int64 // bytes of memory that the last command took, or 0 if the system does not say
}

func (b bench) newWorkspace(archived iter.Seq[learning]) (*workspace, error) {
	root, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return nil, err
	}
	w := &workspace{program: b.program, root: root, meaning: b.meaning}
	if err := os.MkdirAll(w.path(""), 0o755); err != nil {
		return nil, err
	}
	f, err := os.Create(w.path("archived_memory.json"))
	if err != nil {
		return nil, err
	}
	out, separator := bufio.NewWriter(f), ""
	fmt.Fprint(out, `{"version": "1.0", "learnings": [`)
	for l := range archived {
		line, _ := json.Marshal(l) // strings only
		fmt.Fprintf(out, "%s\n%s", separator, line)
		separator = ","
	}
	fmt.Fprint(out, "\n]}\n")
	return w, errors.Join(out.Flush(), f.Close(), os.WriteFile(w.path("memory.json"), []byte(`{"version": "2.0", "recent_learnings": []}`), 0o644))
}

func (w *workspace) path(name string) string {
	return filepath.Join(w.root, ".antigravity", "state", name)
}

// command hides the user's cache, so that no model takes part unasked.
func (w *workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.program, args...)
	cmd.Dir = w.root
	cmd.Env = append(os.Environ(), "MEMKEEP_DATABASE_URL=")
	if !w.meaning {
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+filepath.Join(w.root, "cache"), "MEMKEEP_EMBEDDINGS_URL=")
	}
	return cmd
}

func (w *workspace) run(stdin string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := w.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("memkeep %s: %w\n%s", args[0], err, &stderr)
	}
	w.peak = peakMemory(cmd.ProcessState)
	return out, nil
}

// search returns the ids found, and the confidence of the first.
func (w *workspace) search(text string, limit int) (ids []string, confidence float64, err error) {
	mode := "--lexical"
	if w.meaning {
		mode = "--vector"
	}
	out, err := w.run(text, "search-memory", "--json", mode, "--limit", fmt.Sprint(limit), "-")
	if err != nil {
		return nil, 0, err
	}
	var answer struct {
		Results []struct {
			ID         string
			Confidence float64
		}
	}
	err = json.Unmarshal(out, &answer)
	for _, result := range answer.Results {
		ids = append(ids, result.ID)
		confidence = answer.Results[0].Confidence
	}
	return ids, confidence, err
}
