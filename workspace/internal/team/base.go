package team

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/schema"
)

// A base is what the team had under an id when this machine last heard of it.
type base struct {
	Outline schema.Value // empty once the learning is purged or folded
	Key     schema.Key
	// Origin is the first key that it had under the id. It is stored apart, and only if it differs from Key.
	Origin schema.Key
	Form   uint64
	// Local is a hash of a local text that is known to say the same, so that a scan need not parse it.
	Local uint64
	Era   uint32
}

func newBase(l schema.Learning, era uint32) base {
	return base{Outline: outline(l.Value()), Key: l.Key(), Origin: l.Key(), Form: formOf(l), Era: era}
}

func (b base) live() bool { return b.Outline != "" }

// matches reports whether a shared learning is unchanged.
func (b base) matches(l schema.Learning) bool { return b.Outline.Equal(outline(l.Value())) }

// sharesHalf reports whether a shared learning still has the pattern or the resolution, and so is an edit.
func (b base) sharesHalf(l schema.Learning) bool {
	return slices.ContainsFunc([]schema.Field{schema.FieldPattern, schema.FieldResolution}, func(field schema.Field) bool {
		return l.Get(field).Text() != "" && b.Outline.Get(string(field)) == outline(l.Get(field))
	})
}

func localHash(l schema.Learning) uint64 { return xxhash.Sum64String(string(l.Value())) }

const baseSize = 36 // without the outline

func (b base) encode() []byte {
	le := binary.LittleEndian
	data := le.AppendUint32(le.AppendUint64(le.AppendUint64(b.Key[:], b.Form), b.Local), b.Era)
	return append(data, b.Outline...)
}

func decodeBase(data []byte) (base, bool) {
	if len(data) < baseSize {
		return base{}, false
	}
	le := binary.LittleEndian
	return base{
		Outline: schema.Value(data[baseSize:]), Key: schema.Key(data), Origin: schema.Key(data),
		Form: le.Uint64(data[16:]), Local: le.Uint64(data[24:]), Era: le.Uint32(data[32:]),
	}, true
}
