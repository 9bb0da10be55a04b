package team

import (
	"crypto/rand"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/evidence"
	"github.com/memkeep/memkeep/workspace/internal/team/db"
)

// A base is what the team had under an id when this machine last heard of it.
type base struct {
	Outline schema.Value // empty once the learning is purged or folded
	Key     schema.Key
	Form    uint64
	// Local is a hash of a local text that is known to say the same, so that a scan need not parse it.
	Local uint64
	Era   uint32
}

func newBase(l schema.Learning, era uint32) base {
	return base{Outline: outline(l.Value()), Key: l.Key(), Form: formOf(l), Era: era}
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
	return base{schema.Value(data[baseSize:]), schema.Key(data), le.Uint64(data[16:]), le.Uint64(data[24:]), le.Uint32(data[32:])}, true
}

// The head is the part of the book that is not about one learning.
type checkpoint struct {
	Format int       `json:"format"`
	Cursor db.Cursor `json:"cursor"`
	// Workspace is the name of the team's workspace that the book is about.
	Workspace string `json:"workspace"`
	// Era counts the times that the database went back in time. What it had in an earlier era, it may have lost.
	Era uint32 `json:"era"`
	// State is the team's health and handoff, as they were in StateEra.
	State    schema.Value `json:"state,omitempty"`
	StateEra uint32       `json:"state_era"`
	// Archive is the version of the archive in which nothing waited to be sent. The archive's log tells what changed since.
	Archive string `json:"archive"`
	// Changes is what the store had counted by then.
	Changes int64 `json:"changes"`
	// Follow has the ids that the archive's log would not tell of if they vanished: those in memory.json.
	Follow []string `json:"follow"`
	// Retry has the ids of rows that the cursor has passed, and that could not be taken in yet.
	Retry []string `json:"retry"`

	Hits             disk.Stamp      `json:"hits"` // of the record of hits, when none waited to be sent
	EvidenceSent     evidence.Cursor `json:"evidence_sent"`
	EvidenceReceived int64           `json:"evidence_received"`
}

// An update is a change to the book.
type update struct {
	// Token names the commit that it depends on: the database's if Sent, and otherwise that of the local files.
	Token string
	Sent  bool

	Head   checkpoint
	Bases  map[string]base
	Purges map[schema.Key]bool
	Hits   map[string][]int64
	Empty  []string // buckets
}

func newUpdate(h checkpoint) *update {
	h.Follow, h.Retry = slices.Clone(h.Follow), slices.Clone(h.Retry)
	return &update{Token: rand.Text(), Head: h, Bases: map[string]base{}, Purges: map[schema.Key]bool{}, Hits: map[string][]int64{}}
}

func (h *checkpoint) follow(ids []string) {
	h.Follow = append(h.Follow, ids...)
	slices.Sort(h.Follow)
	h.Follow = slices.Compact(h.Follow)
}
