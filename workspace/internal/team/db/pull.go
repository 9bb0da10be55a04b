package db

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/memkeep/memkeep/schema"
)

// A Row is a learning as the team has it.
type Row struct {
	ID        string
	Seq, Born int64
	Body      schema.Value // empty once the learning is purged, or folded into its twin
	Twin      string
	Tier      schema.Tier
	// Keys and Forms have the present key and digest first, and then the latest earlier ones.
	Keys  []schema.Key
	Forms []uint64
}

// Origin returns the earliest key that the row remembers. It tells one learning from another that had the same id.
func (r Row) Origin() schema.Key { return r.Keys[len(r.Keys)-1] }

// A Hit says how often searches returned a learning within one second.
type Hit struct {
	ID    string
	At    int64 // Unix time
	Count int
}

// A Claim is an id that was given out for some content, which has yet to arrive.
type Claim struct {
	ID  string
	Key schema.Key
}

// A Cursor says how far a machine has read.
type Cursor struct {
	Epoch string
	Seq   int64
	// Commit and Token name the latest transaction at that time.
	Commit int64
	Token  string
}

// A Page is what changed after a cursor, at one moment.
type Page struct {
	Next Cursor
	// Rewound means that the database has lost transactions that the cursor had seen, as after a restore.
	Rewound bool
	Rows    []Row
	Purges  []schema.Key
	Claims  []Claim // on the present and earlier content of those rows, and on that of the purges
	Hits    []Hit
	// State and Locks are as they are now, whether or not they changed.
	State State
	Locks Locks
}

// More reports whether another page follows.
func (p Page) More() bool { return p.Next.Seq < p.Next.Commit }

// The most that one page or one push carries.
const (
	MaxRows  = 10_000
	MaxBytes = 8 << 20
)

// commitsKept is how many changes back the record of a transaction lasts.
const commitsKept = 1_000_000

const rowColumns = `id, seq, born, coalesce(body, '') as body, twin, tier, keys, forms`

// Pull reads the changes after a cursor. If Next has another epoch or Rewound is set, the caller must start over.
func (c *Conn) Pull(ctx context.Context, from Cursor) (p Page, err error) {
	var seen bool
	var purges []numbered[schema.Key]
	var hits []numbered[Hit]
	err = c.send(ctx, func(b *batch) {
		b.Queue(`begin isolation level repeatable read read only`)
		b.checkVersion()
		b.add(`select epoch::text, seq,
				coalesce((select token from memkeep_commits c where c.workspace = $1 and c.seq = w.seq), ''),
				exists (select from memkeep_commits where workspace = $1 and seq = $2 and token = $3)
			from memkeep_workspaces w where workspace = $1`, from.Commit, from.Token).
			QueryRow(scanInto(&p.Next.Epoch, &p.Next.Commit, &p.Next.Token, &seen))
		b.add(`select `+rowColumns+` from (
				select *, sum(octet_length(body)) over (order by seq rows between unbounded preceding and 1 preceding) as before
				from (select * from memkeep_learnings where workspace = $1 and seq > $2 order by seq limit $3) next
			) sized where coalesce(before, 0) < $4 order by seq`, from.Seq, MaxRows, MaxBytes).Query(collect(&p.Rows, scanRow))
		b.add(`select seq, key from memkeep_purges where workspace = $1 and seq > $2`, from.Seq).Query(collect(&purges, scanPurge))
		b.add(`select id, key from memkeep_claims where workspace = $1 and key in (
				select key from memkeep_purges where workspace = $1 and seq > $2
				union all select substring(keys from at for 16)
				from (select keys from memkeep_learnings where workspace = $1 and seq > $2 order by seq limit $3) next,
					generate_series(1, length(keys), 16) at)`, from.Seq, MaxRows).
			Query(collect(&p.Claims, scanClaim))
		b.add(`select seq, id, at, count from memkeep_hits where workspace = $1 and seq > $2`, from.Seq).Query(collect(&hits, scanHit))
		b.readState(&p.State)
		b.readLocks(&p.Locks)
		b.Queue(`commit`)
	})
	p.Rewound = from.Commit > 0 && !seen && p.Next.Commit-from.Commit < commitsKept
	p.Next.Seq = p.Next.Commit
	size := 0
	for _, r := range p.Rows {
		size += len(r.Body)
	}
	if len(p.Rows) == MaxRows || size >= MaxBytes {
		p.Next.Seq = p.Rows[len(p.Rows)-1].Seq
	}
	p.Purges = upTo(purges, p.Next.Seq)
	p.Hits = upTo(hits, p.Next.Seq)
	return p, err
}

// Fetch reads the rows that have some ids, and the claims on others.
func (c *Conn) Fetch(ctx context.Context, ids, claimed []string) (rows []Row, claims []Claim, err error) {
	err = c.send(ctx, func(b *batch) {
		b.add(`select `+rowColumns+` from memkeep_learnings where workspace = $1 and id = any($2::text[])`, ids).Query(collect(&rows, scanRow))
		b.readClaims(claimed, &claims)
	})
	return rows, claims, err
}

func (b *batch) readClaims(ids []string, claims *[]Claim) {
	b.add(`select id, key from memkeep_claims where workspace = $1 and id = any($2::text[])`, ids).Query(collect(claims, scanClaim))
}

type numbered[T any] struct {
	seq  int64
	item T
}

func upTo[T any](list []numbered[T], last int64) (items []T) {
	for _, n := range list {
		if n.seq <= last {
			items = append(items, n.item)
		}
	}
	return items
}

func scanRow(row pgx.CollectableRow) (r Row, err error) {
	var keys, forms []byte
	err = row.Scan(&r.ID, &r.Seq, &r.Born, (*string)(&r.Body), &r.Twin, (*string)(&r.Tier), &keys, &forms)
	for key := range slices.Chunk(keys, len(schema.Key{})) {
		r.Keys = append(r.Keys, keyOf(key))
	}
	r.Forms = splitForms(forms)
	return r, err
}

func scanPurge(row pgx.CollectableRow) (n numbered[schema.Key], err error) {
	var key []byte
	err = row.Scan(&n.seq, &key)
	n.item = keyOf(key)
	return n, err
}

func scanClaim(row pgx.CollectableRow) (c Claim, err error) {
	var key []byte
	err = row.Scan(&c.ID, &key)
	c.Key = keyOf(key)
	return c, err
}

func scanHit(row pgx.CollectableRow) (n numbered[Hit], err error) {
	err = row.Scan(&n.seq, &n.item.ID, &n.item.At, &n.item.Count)
	return n, err
}

func keyOf(data []byte) (key schema.Key) {
	copy(key[:], data)
	return key
}

const formSize = 8

func splitForms(data []byte) (forms []uint64) {
	for ; len(data) >= formSize; data = data[formSize:] {
		forms = append(forms, binary.BigEndian.Uint64(data))
	}
	return forms
}

func formBytes(form uint64) []byte { return binary.BigEndian.AppendUint64(nil, form) }
