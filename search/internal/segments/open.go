package segments

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"github.com/memkeep/memkeep/search/internal/generations"
)

// format changes with the fields of an entry and with the way text becomes terms. An index of any other format, earlier
// or later, is not read.
const format = 5

// summaryKey is where Bleve keeps the summary, among the values that it stores for its user.
const summaryKey = "memkeep"

// A summary says what an index holds. It is stored as JSON.
type summary struct {
	Format  int    `json:"format"`
	Version string `json:"version"` // see [Set.Version]
	Entries int    `json:"entries"`
	Length  Counts `json:"length"`
}

// stored is a generation that Bleve has open for reading.
type stored struct {
	generation *generations.Generation
	index      bleve.Index
	snapshot   *scorch.IndexSnapshot
	version    string
}

// Open reads the newest generation in a folder. If there is none, or it is damaged or of another format, the set is empty.
func Open(folder generations.Folder) *Set {
	generation, err := folder.Newest()
	if err != nil {
		return new(Set)
	}
	set, err := OpenGeneration(generation)
	if err != nil {
		return new(Set)
	}
	return set
}

// OpenGeneration reads one generation. It releases it if it fails, and otherwise when the set is closed.
func OpenGeneration(generation *generations.Generation) (*Set, error) {
	s := &Set{stored: &stored{generation: generation}}
	err := Guard(func() error {
		if err := s.stored.open(); err != nil {
			return err
		}
		return s.load()
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *stored) open() error {
	touched, err := s.generation.TouchedSegments()
	if err != nil {
		return err
	}
	for _, path := range touched {
		if err := verifyChecksum(path); err != nil {
			return err
		}
	}
	// Only Bleve's own tools can hold a generation for writing. Nobody waits for those.
	index, err := bleve.OpenUsing(s.generation.Path, map[string]any{"read_only": true, "bolt_timeout": "1ms"})
	if err != nil {
		return err
	}
	s.index = index
	s.snapshot, err = takeSnapshot(index)
	return err
}

// close ignores errors, since nothing was written.
func (s *stored) close() {
	if s.snapshot != nil {
		_ = s.snapshot.Close()
	}
	if s.index != nil {
		_ = s.index.Close()
	}
	s.generation.Release()
}

// load fills the set from its stored index.
func (s *Set) load() error {
	text, err := s.stored.snapshot.GetInternal([]byte(summaryKey))
	if err != nil {
		return err
	}
	var sum summary
	if err := json.Unmarshal(text, &sum); err != nil {
		return damaged(err)
	}
	if sum.Format != format {
		return fmt.Errorf("the search index has format %d, not %d", sum.Format, format)
	}
	if err := s.addSnapshot(s.stored.snapshot); err != nil {
		return err
	}
	if entries, _ := s.Totals(); entries != sum.Entries {
		return damaged(fmt.Errorf("it has %d entries of %d", entries, sum.Entries))
	}
	s.stored.version = sum.Version
	s.length = sum.Length
	return nil
}

func (s *Set) addSnapshot(snapshot *scorch.IndexSnapshot) error {
	for _, seg := range snapshot.Segments() {
		if err := s.addPart(seg.Segment(), seg.Deleted()); err != nil {
			return err
		}
	}
	return nil
}

// takeSnapshot returns Bleve's index reader, which keeps its segments open until it is closed.
func takeSnapshot(index bleve.Index) (*scorch.IndexSnapshot, error) {
	advanced, err := index.Advanced()
	if err != nil {
		return nil, err
	}
	reader, err := advanced.Reader()
	if err != nil {
		return nil, err
	}
	snapshot, ok := reader.(*scorch.IndexSnapshot)
	if !ok {
		return nil, errors.Join(damaged(errors.New("it is not of the type scorch")), reader.Close())
	}
	return snapshot, nil
}

// segmentNames returns the names of the files that a snapshot reads.
func segmentNames(snapshot *scorch.IndexSnapshot) []string {
	var names []string
	for _, seg := range snapshot.Segments() {
		if file, ok := seg.Segment().(segment.PersistedSegment); ok {
			names = append(names, filepath.Base(file.Path()))
		}
	}
	return names
}

// verifyChecksum checks a segment file against the CRC-32 that it ends in. Bleve writes that, and never reads it.
func verifyChecksum(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, file, info.Size()-crc32.Size); err != nil {
		return damaged(err)
	}
	var want uint32
	if err := binary.Read(file, binary.BigEndian, &want); err != nil {
		return damaged(err)
	}
	if sum.Sum32() != want {
		return damaged(fmt.Errorf("%s has the wrong checksum", path))
	}
	return nil
}
