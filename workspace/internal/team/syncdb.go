package team

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const syncDBFormat = 1

// The book is this machine's record of what the team has. Losing it loses nothing: the next exchange reads everything
// again. It is open only for a moment at a time, so that status never waits for the network.
type syncDB struct{ path string }

// The buckets of the book, and the keys of the first.
const (
	headBucket   = "head"
	basesBucket  = "bases"  // by id
	purgesBucket = "purges" // the purged keys that the team knows of
	hitsBucket   = "hits"   // by id

	headKey   = "head"
	stagedKey = "staged"
)

var errDamaged = errors.New("the record of the team's learnings is damaged")

// read runs fn on the book, which may not exist yet.
func (b syncDB) read(fn func(syncTx) error) error {
	if info, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return fn(syncTx{})
	}
	return b.open(true, func(file *bbolt.DB) error {
		return file.View(func(tx *bbolt.Tx) error { return fn(syncTx{tx}) })
	})
}

func (b syncDB) write(fn func(syncTx) error) error {
	return b.open(false, func(file *bbolt.DB) error {
		return file.Update(func(tx *bbolt.Tx) error {
			for _, name := range []string{headBucket, basesBucket, purgesBucket, hitsBucket} {
				if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
					return err
				}
			}
			return fn(syncTx{tx})
		})
	})
}

// open turns bbolt's ways of failing on a damaged file, panics and faults among them, into errDamaged.
func (b syncDB) open(readOnly bool, fn func(*bbolt.DB) error) (err error) {
	var opened *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			opened.Close() // a panic in bbolt.Open leaves it open and locked
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	file, err := bbolt.Open(b.path, 0o666, &bbolt.Options{
		ReadOnly: readOnly, Timeout: 30 * time.Second,
		OpenFile: func(path string, flag int, mode os.FileMode) (f *os.File, err error) {
			opened, err = os.OpenFile(path, flag, mode)
			return opened, err
		},
	})
	if _, ofSystem := errors.AsType[*fs.PathError](err); ofSystem || errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("open %s: %w", b.path, err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer file.Close()
	return fn(file)
}

// pages is the book while it is open.
type syncTx struct{ tx *bbolt.Tx }

func (p syncTx) bucket(name string) *bbolt.Bucket {
	if p.tx == nil {
		return nil
	}
	return p.tx.Bucket([]byte(name))
}

func (p syncTx) get(bucket, key string) []byte {
	if b := p.bucket(bucket); b != nil {
		return b.Get([]byte(key))
	}
	return nil
}

// put stores a value, or deletes it if it is nil.
func (p syncTx) put(bucket, key string, value []byte) error {
	if value == nil {
		return p.bucket(bucket).Delete([]byte(key))
	}
	return p.bucket(bucket).Put([]byte(key), value)
}

func (p syncTx) checkpoint() (h checkpoint, err error) {
	data := p.get(headBucket, headKey)
	if data == nil {
		return checkpoint{}, nil
	}
	err = json.Unmarshal(data, &h)
	if h.Format > syncDBFormat {
		return checkpoint{}, fmt.Errorf("read %s: %w", p.tx.DB().Path(), store.ErrNewerFormat)
	}
	if err != nil {
		return checkpoint{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return h, nil
}

func (p syncTx) base(id string) (base, bool) { return decodeBase(p.get(basesBucket, id)) }

func (p syncTx) eachBase(fn func(id []byte, b base)) {
	if bucket := p.bucket(basesBucket); bucket != nil {
		_ = bucket.ForEach(func(id, data []byte) error { // fn returns no error
			if b, ok := decodeBase(data); ok {
				fn(id, b)
			}
			return nil
		})
	}
}

func (p syncTx) teamPurged(key schema.Key) bool { return p.get(purgesBucket, string(key[:])) != nil }

func (p syncTx) hits(id string) (times []int64) {
	for data := p.get(hitsBucket, id); len(data) >= 8; data = data[8:] {
		times = append(times, int64(binary.LittleEndian.Uint64(data)))
	}
	return times
}

func (p syncTx) staged() (*update, error) {
	data := p.get(headBucket, stagedKey)
	if data == nil {
		return nil, nil
	}
	u := new(update)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(u); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return u, nil
}

// stage records an update that is due if, and only if, a commit elsewhere succeeds.
func (b syncDB) stage(u *update) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(u); err != nil {
		return err
	}
	return b.write(func(p syncTx) error { return p.put(headBucket, stagedKey, data.Bytes()) })
}

// apply stores an update, and drops the staged one.
func (b syncDB) apply(u *update) error {
	u.Head.Format = syncDBFormat
	text, err := json.Marshal(u.Head)
	if err != nil {
		return err
	}
	return b.write(func(p syncTx) error {
		errs := []error{p.put(headBucket, headKey, text), p.put(headBucket, stagedKey, nil)}
		for _, id := range slices.Sorted(maps.Keys(u.Bases)) { // in order, or each insert shifts its page
			errs = append(errs, p.put(basesBucket, id, u.Bases[id].encode()))
		}
		for key, purged := range u.Purges {
			var mark []byte
			if purged {
				mark = []byte{1}
			}
			errs = append(errs, p.put(purgesBucket, string(key[:]), mark))
		}
		for id, times := range u.Hits {
			data, _ := binary.Append(nil, binary.LittleEndian, times) // integers always encode
			errs = append(errs, p.put(hitsBucket, id, data))
		}
		for _, name := range u.Empty {
			errs = append(errs, p.tx.DeleteBucket([]byte(name)))
		}
		return errors.Join(errs...)
	})
}
