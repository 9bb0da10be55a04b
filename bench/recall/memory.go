package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/memkeep/memkeep/bench/internal/measure"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// A failure is one error, with a learning in three wordings and the runs in which it, or one like it, came up.
type failure struct {
	Name, Part, Resolution        string
	Verbatim, Context, Paraphrase string
	First                         run
	// Variants have the same fix, and NearMisses have not.
	Variants   []run
	NearMisses []run `json:"near_misses"`
}

type run struct {
	Command, Output string
	Exit            int
}

type bench struct {
	cases  []failure
	part   string
	model  bool
	dir    string
	misses io.Writer
}

func (b bench) options() workspace.Options {
	if b.model {
		return workspace.Options{}
	}
	noModel := map[string]string{"XDG_CACHE_HOME": b.dir, "XDG_DATA_HOME": b.dir}
	return workspace.Options{Getenv: func(name string) string { return noModel[name] }}
}

// prepare makes the workspace that each measure starts from.
func (b bench) prepare(ctx context.Context, paths []string) error {
	var others []schema.Learning
	for _, path := range paths {
		rows, err := measure.ReadRows[struct{ Pattern, Resolution string }](path)
		if err != nil {
			return err
		}
		for _, row := range rows {
			id := schema.String(fmt.Sprint("OTHER-", len(others)))
			others = append(others, schema.NewLearning(row.Pattern, row.Resolution).With(schema.FieldID, id))
		}
	}
	w, _, err := workspace.Init(ctx, filepath.Join(b.dir, "start"), b.options())
	if err != nil {
		return err
	}
	archive := filepath.Join(filepath.Dir(w.MemoryPath()), "archived_memory.json")
	if err := os.WriteFile(archive, []byte(schema.NewArchive(time.Now(), "", others)), 0o666); err != nil {
		return err
	}
	return b.warm(ctx, w)
}

// warm builds the index and, with the model, the vectors.
func (b bench) warm(ctx context.Context, w *workspace.Workspace) error {
	_, err := w.Search(ctx, workspace.Query{Text: "warm", Vector: b.model})
	return err
}

func (b bench) newWorkspace() (*workspace.Workspace, error) {
	root, err := os.MkdirTemp(b.dir, "copy")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(root, os.DirFS(filepath.Join(b.dir, "start"))); err != nil {
		return nil, err
	}
	return workspace.Open(root, b.options())
}
