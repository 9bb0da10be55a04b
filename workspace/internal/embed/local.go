package embed

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/memkeep/memkeep/workspace/internal/embed/bert"
)

// The built-in model, pinned to one commit of its repository.
const (
	ModelName = "all-MiniLM-L6-v2"

	repository     = "sentence-transformers/" + ModelName
	revision       = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
	weightsFile    = "model.safetensors"
	vocabularyFile = "vocab.txt"
)

func builtIn() []modelFile {
	return []modelFile{
		{vocabularyFile, 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{weightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
}

// local runs the built-in model, which it loads for the first text.
type local struct {
	dir     string
	threads int
	model   *bert.Model
}

func (l *local) id() string { return repository + "@" + revision }

func (l *local) embed(ctx context.Context, texts []string) (_ [][]float32, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if l.model == nil {
		l.model, err = bert.Open(filepath.Join(l.dir, weightsFile), filepath.Join(l.dir, vocabularyFile))
		if err != nil {
			return nil, fmt.Errorf("load the model: %w", err)
		}
	}
	// Whole texts share the processors best; a lone one is split among them.
	workers := min(l.threads, len(texts))
	out := make([][]float32, len(texts))
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			// Each does one text however long the loading took, so that the slowest machine gets ahead too.
			for i := int(taken.Add(1)) - 1; i < len(texts); i = int(taken.Add(1)) - 1 {
				out[i] = l.model.Embed(texts[i], l.threads/workers)
				if ctx.Err() != nil {
					return
				}
			}
		})
	}
	group.Wait()
	if done := int(taken.Load()); done < len(texts) {
		return out[:done], context.Cause(ctx)
	}
	return out, nil
}

func (l *local) close() {
	if l.model != nil {
		_ = l.model.Close()
		l.model = nil
	}
}
