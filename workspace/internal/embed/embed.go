// Package embed compares texts by meaning. It pulls and runs the built-in model, or asks
// the user's endpoint, and keeps the vectors of learnings so that each is computed once.
//
// Start at [Open] and [Embedder]. Every text passes through [Embedder.Embed], which redacts it.
// The package touches the model's folder, the cache of vectors, and no server but the hub and the endpoint of its [Settings].
package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/embed/vectors"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// recipe names the way from a learning to a text. A change to that way needs a new name.
const recipe = "pattern, line break, resolution"

// A Vector stands for the meaning of a text.
type Vector = vectors.Vector

// A model returns a vector for each text. They have one width and any length. A text that it refuses gets zeros.
// With an error it may return the vectors of the first texts.
type model interface {
	id() string
	embed(ctx context.Context, texts []string) ([][]float32, error)
	close()
}

// An Embedder is one model and the vectors that it gave, for use by one goroutine.
type Embedder struct {
	model   model
	cache   vectors.Cache
	unsaved map[schema.Key]Vector // what the cache could not take, as on a read-only checkout
	saveErr error

	calibrated bool
	probed     []Vector
	background float64 // the cosine that counts as no similarity
}

// Open returns the embedder of the model that the settings choose, or [ErrNoModel]. It keeps
// vectors under root, if any, and computes on up to threads processors. It loads nothing yet.
func Open(s Settings, root string, threads int) (*Embedder, error) {
	if !s.Available() {
		return nil, ErrNoModel
	}
	embedder := &Embedder{model: &local{dir: s.Dir, threads: max(threads, 1)}, calibrated: true, unsaved: map[schema.Key]Vector{}}
	if s.URL != "" {
		remote, err := newEndpoint(s)
		if err != nil {
			return nil, err
		}
		embedder.model = remote
		embedder.calibrated = false
	}
	name := sha256.Sum256([]byte(recipe + "\n" + embedder.model.id()))
	if root != "" {
		embedder.cache = vectors.Cache(filepath.Join(root, hex.EncodeToString(name[:8])))
	}
	if !embedder.calibrated {
		embedder.loadProbes()
	}
	return embedder, nil
}

// Close gives back the model's memory. The next text, if any, loads it again.
func (e *Embedder) Close() { e.model.close() }

// Embed returns a vector for each text, and keeps none of them. With no texts, it only
// makes sure that the cache is of the model which an endpoint serves now. With an error,
// it returns the vectors of as many of the first texts as were done.
func (e *Embedder) Embed(ctx context.Context, texts ...string) ([]Vector, error) {
	var input []string
	if !e.calibrated {
		input = probes()
	}
	skipped := len(input)
	for _, text := range texts {
		text = strings.TrimSpace(redact.Secrets(text))
		input = append(input, cmp.Or(text, ".")) // endpoints refuse an empty text
	}
	if len(input) == 0 {
		return nil, nil
	}
	values, err := e.model.embed(ctx, input)
	if err != nil && len(values) <= skipped {
		return nil, err
	}
	out := make([]Vector, len(values))
	for i := range values {
		out[i] = vectors.New(values[i])
	}
	if !e.calibrated {
		e.calibrate(out[:skipped])
	}
	return out[skipped:], err
}

// Add computes and keeps the vectors of learnings, also those that were done before an error. If
// the cache cannot be written they last as long as the Embedder, and [Embedder.SaveError] says why.
func (e *Embedder) Add(ctx context.Context, learnings []schema.Learning) (map[schema.Key]Vector, error) {
	texts := make([]string, len(learnings))
	for i, l := range learnings {
		texts[i] = l.Pattern() + "\n" + l.Resolution()
	}
	computed, err := e.Embed(ctx, texts...)
	if len(computed) == 0 {
		return nil, err
	}
	batch := make(map[schema.Key]Vector, len(computed))
	for i, v := range computed {
		batch[learnings[i].Key()] = v
	}
	e.saveErr = e.cache.Put(batch)
	if e.saveErr != nil {
		maps.Copy(e.unsaved, batch)
	}
	return batch, err
}

// SaveError returns why the last Add could not write the cache, if it could not.
func (e *Embedder) SaveError() error { return e.saveErr }

// All yields the vectors that are kept, some perhaps twice. Each is valid until the next.
func (e *Embedder) All() iter.Seq2[schema.Key, Vector] {
	return func(yield func(schema.Key, Vector) bool) {
		for key, v := range e.cache.All() {
			if !yield(key, v) {
				return
			}
		}
		maps.All(e.unsaved)(yield)
	}
}

// Incomparable is the similarity to a text that the model refused. It is below any other.
const Incomparable = -math.MaxFloat64

// Similarity is about 0 for unrelated texts and 1 for equal ones, whatever the model.
// For the built-in one it is the cosine.
func (e *Embedder) Similarity(a, b Vector) float64 {
	if a.Blank() || b.Blank() {
		return Incomparable
	}
	return min(1, (a.Cosine(b)-e.background)/(1-e.background))
}

// A Neighbour is a learning's content and its similarity to a query.
type Neighbour struct {
	Key        schema.Key
	Similarity float64
}

// Nearest returns up to n kept vectors that are more similar to v than floor, best first.
// It also returns the similarity of each wanted key that has a vector.
func (e *Embedder) Nearest(v Vector, n int, floor float64, wanted []schema.Key) ([]Neighbour, map[schema.Key]float64) {
	// Keys are hashes, so their first bytes rule out most before the slower look-up.
	var perhaps [1 << 16]bool
	isWanted := make(map[schema.Key]bool, len(wanted))
	for _, key := range wanted {
		perhaps[binary.LittleEndian.Uint16(key[:])] = true
		isWanted[key] = true
	}
	var nearest []Neighbour
	found := make(map[schema.Key]float64, len(wanted))
	for key, w := range e.All() {
		similarity := e.Similarity(v, w)
		if perhaps[binary.LittleEndian.Uint16(key[:])] && isWanted[key] {
			found[key] = similarity
		}
		if similarity > floor {
			nearest = append(nearest, Neighbour{key, similarity})
			if len(nearest) > 4*n {
				nearest = Best(nearest, n)
				floor = nearest[len(nearest)-1].Similarity
			}
		}
	}
	return Best(nearest, n), found
}

// Best sorts neighbours and returns the first n, each once.
func Best(all []Neighbour, n int) []Neighbour {
	slices.SortFunc(all, func(a, b Neighbour) int {
		if a.Similarity != b.Similarity {
			return cmp.Compare(b.Similarity, a.Similarity)
		}
		return slices.Compare(a.Key[:], b.Key[:])
	})
	all = slices.Compact(all)
	return all[:min(n, len(all))]
}

// Drop erases the matching vectors of every model under root. It needs no model.
func Drop(root string, match func(schema.Key) bool) error {
	folders, err := os.ReadDir(root)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, folder := range folders {
		if folder.IsDir() {
			err = errors.Join(err, vectors.Cache(filepath.Join(root, folder.Name())).Drop(match))
		}
	}
	return err
}
