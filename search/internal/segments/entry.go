package segments

import (
	"encoding/binary"
	"errors"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
)

// The fields of a segment.
const (
	fieldID     = "_id"
	fieldTerms  = "terms"
	fieldFacets = "facets"
	fieldStems  = "stems"
	fieldRecord = "record"
)

// Counts holds a number for each of the two parts of a learning: how often a
// term occurs there, or how long the part is.
type Counts struct{ Pattern, Body int }

// Plus adds two counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Pattern + other.Pattern, c.Body + other.Body}
}

func (c Counts) minus(other Counts) Counts {
	return Counts{c.Pattern - other.Pattern, c.Body - other.Body}
}

// Record is what the index stores about a learning. The text is not part of it.
type Record struct {
	ID     string
	Digest uint64
	Time   int64 // Unix seconds
	Length Counts
}

// Entry is a learning, ready to be indexed.
type Entry struct {
	Record
	Terms  map[string]Counts
	Stems  []string // looked up by their start
	Facets []string // exact values to filter by
}

// A posting carries the counts and the lengths of both parts, packed into
// Bleve's frequency and norm, so that scoring reads one list for each term.
const (
	countBits  = 2
	lengthBits = 8
)

func pack(c Counts, bits int) int {
	return min(c.Pattern, 1<<bits-1) | min(c.Body, 1<<20)<<bits
}

func unpack(packed uint64, bits int) Counts {
	return Counts{Pattern: int(packed & (1<<bits - 1)), Body: int(packed >> bits)}
}

// document leaves out the field of the id, which a Bleve index adds itself.
func (e Entry) document() *document.Document {
	terms := make(index.TokenFrequencies, len(e.Terms))
	slab := make([]index.TokenFreq, len(e.Terms))
	for term, counts := range e.Terms {
		frequency := &slab[len(terms)]
		frequency.SetFrequency(pack(counts, countBits))
		terms[term] = frequency
	}
	doc := document.NewDocument(e.ID)
	doc.AddField(&field{fieldTerms, index.IndexField, nil, terms, max(1, pack(e.Length, lengthBits))})
	doc.AddField(&field{fieldFacets, index.IndexField, nil, exact(e.Facets...), 1})
	doc.AddField(&field{fieldStems, index.IndexField, nil, exact(e.Stems...), 1})
	doc.AddField(&field{fieldRecord, index.StoreField, e.encode(), nil, 0})
	return doc
}

func idField(id string) *field {
	return &field{fieldID, index.IndexField | index.StoreField, []byte(id), exact(id), 1}
}

func exact(values ...string) index.TokenFrequencies {
	once := new(index.TokenFreq)
	once.SetFrequency(1)
	terms := make(index.TokenFrequencies, len(values))
	for _, value := range values {
		terms[value] = once
	}
	return terms
}

const recordSize = 24

func (r Record) encode() []byte {
	b := make([]byte, 0, recordSize)
	b = binary.LittleEndian.AppendUint64(b, r.Digest)
	b = binary.LittleEndian.AppendUint64(b, uint64(r.Time))
	b = binary.LittleEndian.AppendUint32(b, uint32(r.Length.Pattern))
	return binary.LittleEndian.AppendUint32(b, uint32(r.Length.Body))
}

func (p *part) record(number uint32) (Record, error) {
	var r Record
	found := false
	err := p.segment.VisitStoredFields(uint64(number), func(name string, _ byte, value []byte, _ []uint64) bool {
		switch {
		case name == fieldID:
			r.ID = string(value)
		case len(value) == recordSize:
			found = true
			r.Digest = binary.LittleEndian.Uint64(value)
			r.Time = int64(binary.LittleEndian.Uint64(value[8:]))
			r.Length = Counts{int(binary.LittleEndian.Uint32(value[16:])), int(binary.LittleEndian.Uint32(value[20:]))}
		}
		return true
	})
	if err == nil && !found {
		err = errors.New("a record is missing")
	}
	return r, damaged(err)
}

// field is a Bleve field that has been analysed already.
type field struct {
	name    string
	options index.FieldIndexingOptions
	value   []byte
	terms   index.TokenFrequencies
	length  int
}

func (f *field) Name() string                                     { return f.name }
func (f *field) Options() index.FieldIndexingOptions              { return f.options }
func (f *field) Value() []byte                                    { return f.value }
func (f *field) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.terms }
func (f *field) AnalyzedLength() int                              { return f.length }
func (f *field) Analyze()                                         {}
func (f *field) ArrayPositions() []uint64                         { return nil }
func (f *field) EncodedFieldType() byte                           { return 't' }
func (f *field) NumPlainTextBytes() uint64                        { return 0 }
func (f *field) Size() int                                        { return len(f.value) }
