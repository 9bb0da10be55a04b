// Package bert turns text into a sentence vector with all-MiniLM-L6-v2, in pure Go.
//
// The weights are mapped and used as they lie in the file, so a fresh process has
// its first vector in milliseconds. Start at [Open] and [Model.Embed]; forward.go
// is the network, and kernel.go the one loop in which it spends its time.
// It only reads the two files that it is given.
package bert

import (
	"fmt"
	"os"

	"github.com/blevesearch/mmap-go"
)

// The shape of the network. Open refuses weights of any other.
const (
	// Width is the length of a vector.
	Width = 384
	// MaxTokens is how much of a text the model reads, as in sentence-transformers.
	MaxTokens = 256

	depth      = 6
	heads      = 12
	headWidth  = Width / heads
	innerWidth = 1536
	positions  = 512
)

// A Model is safe for concurrent use until it is closed.
type Model struct {
	file                       mmap.MMap
	tokenizer                  *tokenizer
	words, positions, segments []float32
	norm                       layerNorm
	layers                     [depth]layer
}

type layer struct {
	query, key, value, merge, expand, shrink linear
	attentionNorm, outputNorm                layerNorm
}

// Open loads a model.safetensors and its vocab.txt.
func Open(weightsPath, vocabularyPath string) (*Model, error) {
	vocabulary, err := os.ReadFile(vocabularyPath)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	m.tokenizer, err = newTokenizer(string(vocabulary))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", vocabularyPath, err)
	}
	f, err := os.Open(weightsPath)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m.file, err = mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", weightsPath, err)
	}
	if err := m.bindWeights(); err != nil {
		m.Close()
		return nil, fmt.Errorf("read %s: %w", weightsPath, err)
	}
	return m, nil
}

// Close gives the weights' memory back.
func (m *Model) Close() error { return m.file.Unmap() }

func (m *Model) bindWeights() error {
	f, err := parseTensors(m.file)
	if err != nil {
		return err
	}
	dense := func(name string, outputs, inputs int) linear {
		return linear{f.floats(name+".weight", outputs, inputs), f.floats(name+".bias", outputs)}
	}
	norm := func(name string) layerNorm {
		return layerNorm{f.floats(name+".LayerNorm.weight", Width), f.floats(name+".LayerNorm.bias", Width)}
	}
	m.words = f.floats("embeddings.word_embeddings.weight", m.tokenizer.size, Width)
	m.positions = f.floats("embeddings.position_embeddings.weight", positions, Width)
	m.segments = f.floats("embeddings.token_type_embeddings.weight", 2, Width)
	m.norm = norm("embeddings")
	for i := range m.layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers[i] = layer{
			query:         dense(at+"attention.self.query", Width, Width),
			key:           dense(at+"attention.self.key", Width, Width),
			value:         dense(at+"attention.self.value", Width, Width),
			merge:         dense(at+"attention.output.dense", Width, Width),
			attentionNorm: norm(at + "attention.output"),
			expand:        dense(at+"intermediate.dense", innerWidth, Width),
			shrink:        dense(at+"output.dense", Width, innerWidth),
			outputNorm:    norm(at + "output"),
		}
	}
	return f.err
}

// Tokens returns the ids that the model reads of a text.
func (m *Model) Tokens(text string) []int32 { return m.tokenizer.encode(text, MaxTokens) }

// Embed returns the mean of the text's token states, not yet scaled to length 1.
// It uses up to threads goroutines, and gives the same result with any number.
func (m *Model) Embed(text string, threads int) []float32 {
	return m.forward(m.Tokens(text), max(threads, 1))
}
