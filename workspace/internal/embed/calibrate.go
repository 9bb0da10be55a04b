package embed

import (
	"bytes"
	"crypto/rand"
	"path/filepath"
	"slices"

	"github.com/memkeep/memkeep/internal/disk"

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
	// probeFile has the version of its format, and of the probes, in its name.
	probeFile = "probes-1"
)

// loadProbes reads the probes' vectors as the last process saw them, so that cached vectors
// can be compared with no request.
func (e *Embedder) loadProbes() {
	if e.cache == "" {
		return
	}
	content, _ := disk.ReadFile(filepath.Join(string(e.cache), probeFile))
	if count := len(probes()); len(content) > 0 && len(content)%count == 0 {
		e.setProbed(slices.Collect(slices.Chunk(Vector(content), len(content)/count)))
	}
}

func (e *Embedder) setProbed(probed []Vector) {
	e.probed = probed
	// Some models put unrelated texts at 0.7 and more.
	e.background = min(max(0, (meanCosine(probed)-builtInBackground)/(1-builtInBackground)), maxBackground)
}

// calibrate empties the cache unless it is that of the model which gave these vectors.
func (e *Embedder) calibrate(probed []Vector) {
	e.loadProbes()
	earlier := e.probed
	e.setProbed(probed)
	e.calibrated = true
	if earlier != nil && probed[0].Cosine(earlier[0]) >= sameModel {
		return
	}
	if e.resetCache() != nil {
		e.cache = "" // what it holds may be another model's
	}
}

// resetCache leaves nothing in the cache but the probes' vectors.
func (e *Embedder) resetCache() error {
	if e.cache == "" {
		return nil
	}
	if err := e.cache.Drop(func(schema.Key) bool { return true }); err != nil {
		return err
	}
	if err := disk.MkdirAll(string(e.cache), 0o777); err != nil {
		return err
	}
	path := filepath.Join(string(e.cache), probeFile)
	_, err := disk.Disk{}.Replace(path, path+"."+rand.Text()+".tmp", bytes.NewReader(slices.Concat(e.probed...)))
	return err
}

func meanCosine(all []Vector) float64 {
	sum, pairs := 0.0, 0.0
	for i, a := range all {
		for _, b := range all[:i] {
			sum += a.Cosine(b)
			pairs++
		}
	}
	return sum / pairs
}
