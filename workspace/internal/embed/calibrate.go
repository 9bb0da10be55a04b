package embed

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"

	"github.com/memkeep/memkeep/schema"
)

// An endpoint's model is unknown, and may be swapped under the same name. A few fixed
// texts, sent along with the first request, tell which model it is and what its cosines mean.
func probes() []string {
	return []string{
		"the certificate of the mail server has expired",
		"unit tests fail after upgrading the compiler",
		"meeting moved to Thursday afternoon",
		"database query is slow without an index",
	}
}

const (
	// builtInBackground is the mean cosine among the probes under the built-in model.
	builtInBackground = 0.1
	maxBackground     = 0.95
	// sameModel allows for the rounding that differs between a server's batches.
	sameModel = 0.99
	probeFile = "probes-1"
)

// recall reads the probes' vectors as the last process saw them, so that cached vectors
// can be compared with no request.
func (s *Embedder) recall() {
	if s.cache == "" {
		return
	}
	content, _ := os.ReadFile(filepath.Join(string(s.cache), probeFile))
	if count := len(probes()); len(content) > 0 && len(content)%count == 0 {
		s.setProbed(slices.Collect(slices.Chunk(Vector(content), len(content)/count)))
	}
}

func (s *Embedder) setProbed(probed []Vector) {
	s.probed = probed
	// Some models put unrelated texts at 0.7 and more.
	s.background = min(max(0, (meanCosine(probed)-builtInBackground)/(1-builtInBackground)), maxBackground)
}

// calibrate empties the cache unless it is that of the model which gave these vectors.
func (s *Embedder) calibrate(probed []Vector) {
	s.recall()
	earlier := s.probed
	s.setProbed(probed)
	if s.calibrated = true; earlier != nil && probed[0].Cosine(earlier[0]) >= sameModel {
		return
	}
	err := s.cache.Drop(func(schema.Key) bool { return true })
	if err == nil {
		err = os.MkdirAll(string(s.cache), 0o777)
	}
	if err == nil {
		err = replaceFile(filepath.Join(string(s.cache), probeFile), slices.Concat(probed...))
	}
	if err != nil {
		s.cache = "" // what it holds may be another model's
	}
}

func meanCosine(all []Vector) float64 {
	sum, pairs := 0.0, 0.0
	for i, a := range all {
		for _, b := range all[:i] {
			sum, pairs = sum+a.Cosine(b), pairs+1
		}
	}
	return sum / pairs
}

func replaceFile(path string, content []byte) error {
	draft := path + "." + rand.Text() + ".tmp"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, content, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
