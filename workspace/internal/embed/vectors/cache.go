// Package vectors caches one model's vectors on disk, by the content they stand for.
//
// A cache is a folder of immutable segments, each published by a rename. So there is
// no lock to wait for, and a process that is killed or suspended at any point holds up
// nobody. Two processes may store the same vector; a merge drops the copy. Each record
// has a checksum, and a damaged one reads as missing. Start at [Cache].
// The package touches nothing outside that folder.
package vectors

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/memkeep/memkeep/internal/disk"

	"github.com/memkeep/memkeep/schema"
)

const (
	maxSegments = 16        // above this, Put merges
	draftMaxAge = time.Hour // an older draft was left by a killed process
	attempts    = 8         // at work that another process's merge keeps overtaking
)

var errOvertaken = errors.New("other processes keep rewriting the cache")

// A Cache is the path of its folder, which need not exist. "" holds and takes nothing.
type Cache string

// All yields every vector, some perhaps twice. A Vector is valid until the next one.
// What cannot be read is left out, like what was never stored.
func (c Cache) All() iter.Seq2[schema.Key, Vector] {
	return func(yield func(schema.Key, Vector) bool) {
		segments := c.open()
		defer closeAll(segments)
		for _, s := range segments {
			for key, v := range records(s.File) {
				if !yield(key, v) {
					return
				}
			}
		}
	}
}

// Put stores vectors of one width.
func (c Cache) Put(batch map[schema.Key]Vector) error {
	if c == "" {
		return errors.New("store vectors: their folder cannot be written")
	}
	d, err := newDraft(string(c))
	if err != nil {
		return fmt.Errorf("store vectors: %w", err)
	}
	defer d.discard()
	for key, v := range batch {
		d.add(key, v)
	}
	if err := d.publish(); err != nil {
		return fmt.Errorf("store vectors: %w", err)
	}
	c.merge()
	return nil
}

// Drop erases the vectors of the keys that match.
func (c Cache) Drop(match func(schema.Key) bool) error {
	err := errOvertaken
	for i := 0; i < attempts && errors.Is(err, errOvertaken); i++ {
		// A draft may hold such a vector too. Its writer fails to publish, and loses nothing.
		c.removeDrafts(0)
		segments := c.open()
		var affected []segment
		for _, s := range segments {
			if s.mayHold(match) {
				affected = append(affected, s)
			}
		}
		err = c.rewrite(affected, match)
		closeAll(segments)
	}
	if err != nil {
		return fmt.Errorf("drop vectors: %w", err)
	}
	return nil
}

// merge joins the small segments once there are many. It leaves one that outweighs all
// smaller ones together, so a vector is copied a logarithmic number of times. A merge
// that fails is made up for by the next.
func (c Cache) merge() {
	segments := c.open()
	defer closeAll(segments)
	if len(segments) <= maxSegments {
		return
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.size, b.size) })
	count := 2
	smaller := int64(0)
	for i, s := range segments {
		if s.size <= smaller {
			count = max(count, i+1)
		}
		smaller += s.size
	}
	c.removeDrafts(draftMaxAge)
	_ = c.rewrite(segments[:count], func(schema.Key) bool { return false })
}

// rewrite replaces segments by one, without copies and without the keys to omit.
func (c Cache) rewrite(segments []segment, omit func(schema.Key) bool) error {
	if len(segments) == 0 {
		return nil
	}
	d, err := newDraft(string(c))
	if err != nil {
		return err
	}
	defer d.discard()
	seen := map[schema.Key]struct{}{}
	for _, s := range segments {
		for key, v := range records(s.File) {
			if _, copied := seen[key]; !copied && !omit(key) {
				seen[key] = struct{}{}
				d.add(key, v)
			}
		}
	}
	if err := d.flush(); err != nil {
		return err
	}
	return replace(segments, d)
}

// replace gives way if a segment is gone: publishing could bring back what was dropped from it.
func replace(segments []segment, d *draft) error {
	closeAll(segments) // Windows removes no open file
	for _, s := range segments {
		if _, err := os.Stat(s.Name()); err != nil {
			return errOvertaken
		}
	}
	err := d.publish()
	if err == nil {
		for _, s := range segments {
			err = errors.Join(err, remove(s.Name()))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errOvertaken
	}
	return err
}

// remove returns an error that is [fs.ErrNotExist] if another process was first, and tries again while a virus
// scanner has the file open.
func remove(path string) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.Disk{}.Remove(path)
}

type segment struct {
	*os.File
	size int64
}

// mayHold is also true of a segment that cannot be read, so that no erasure passes it over.
func (s segment) mayHold(match func(schema.Key) bool) bool {
	if _, ok := readHeader(s.File); !ok {
		return true
	}
	for key := range records(s.File) {
		if match(key) {
			return true
		}
	}
	return false
}

// open opens every segment. One that vanished was merged, so it lists the folder again.
func (c Cache) open() (segments []segment) {
	for range attempts {
		closeAll(segments)
		segments = nil
		vanished := false
		for _, path := range c.list(segmentExt) {
			f, info, err := disk.OpenRegular(path)
			if err != nil {
				vanished = vanished || errors.Is(err, fs.ErrNotExist)
				continue
			}
			segments = append(segments, segment{f, info.Size()})
		}
		if !vanished {
			break
		}
	}
	return segments
}

func closeAll(segments []segment) {
	for _, s := range segments {
		_ = s.Close()
	}
}

func (c Cache) list(ext string) (paths []string) {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ext {
			paths = append(paths, filepath.Join(string(c), entry.Name()))
		}
	}
	return paths
}

func (c Cache) removeDrafts(age time.Duration) {
	for _, path := range c.list(draftExt) {
		if info, err := os.Stat(path); err == nil && (age == 0 || time.Since(info.ModTime()) > age) {
			_ = os.Remove(path)
		}
	}
}
