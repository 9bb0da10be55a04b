package catalog

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/memkeep/memkeep/internal/disk"
)

// IntentSuffix names the intent record after its archive. It lies beside the archive, not among the local files, because
// after a crash it holds the only whole copy of the archive's end.
const IntentSuffix = ".intent"

const intentFormat = 1

// An intent describes a write in place, and is flushed before that write starts.
type intent struct {
	Format        int
	OldSize, Size int64
	Patches       []patch
	Under         [][]byte // what each patch overwrites
	Guard         uint64   // a hash of the bytes before the last patch, as they will be
}

func (c Catalog) intentPath() string { return c.Archive + IntentSuffix }

func (in intent) guard(archive io.ReaderAt) uint64 {
	const length = 4096
	if len(in.Patches) == 0 {
		return 0
	}
	end := in.Patches[len(in.Patches)-1].Offset
	before := make([]byte, min(end, length))
	n, _ := patched{archive, in.Patches, in.Size}.ReadAt(before, end-int64(len(before)))
	return xxhash.Sum64(before[:n])
}

// explains reports whether the archive is as the write found it, as it leaves it, or anywhere in between. It goes by
// content alone, so that a copy of a crashed workspace recovers too, and a later edit is never overwritten.
func (in intent) explains(archive io.ReaderAt, size int64) bool {
	if size < min(in.OldSize, in.Size) || size > max(in.OldSize, in.Size) || len(in.Under) != len(in.Patches) {
		return false
	}
	for i, p := range in.Patches {
		under := in.Under[i]
		found := make([]byte, max(len(p.Data), len(under)))
		n, _ := archive.ReadAt(found, p.Offset)
		for at, b := range found[:n] {
			written := at < len(p.Data) && b == p.Data[at]
			unwritten := b == ' ' || b == 0 // past the old end, the room was claimed with spaces
			if at < len(under) {
				unwritten = b == under[at]
			}
			if !written && !unwritten {
				return false
			}
		}
	}
	return in.guard(archive) == in.Guard
}

var errNoIntent = errors.New("no unfinished write fits the archive")

// readIntent returns the unfinished write. It gives errNoIntent if there is none, or if something else has changed the
// archive since. A record of a later format is an error, since it may hold the only whole copy of the archive's end.
func (c Catalog) readIntent(archive *os.File) (intent, error) {
	data, err := disk.ReadFile(c.intentPath())
	if err != nil {
		return intent{}, errNoIntent
	}
	var version struct{ Format int }
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&version) == nil && version.Format > intentFormat {
		return intent{}, fmt.Errorf("read %s: %w", c.intentPath(), disk.ErrNewerFormat)
	}
	var in intent
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&in) != nil || in.Format != intentFormat {
		return intent{}, errNoIntent
	}
	info, err := archive.Stat()
	if err != nil || !in.explains(archive, info.Size()) {
		return intent{}, errNoIntent
	}
	return in, nil
}

func (c Catalog) writeInPlace(p *plan) (changed bool, err error) {
	in := intent{Format: intentFormat, OldSize: p.header.Size, Size: p.next.Size, Patches: p.patches}
	for _, q := range p.patches {
		end := q.end()
		if end == in.Size { // the last patch also stands for what is cut off
			end = in.OldSize
		}
		under := make([]byte, end-q.Offset)
		if _, err := p.text.ReadAt(under, q.Offset); err != nil {
			return false, err
		}
		in.Under = append(in.Under, under)
	}
	in.Guard = in.guard(p.text)
	var record bytes.Buffer
	if err := gob.NewEncoder(&record).Encode(in); err != nil {
		return false, err
	}
	f, err := c.Disk.Open(c.Archive, 0)
	if err != nil {
		return false, err
	}
	defer f.Close()
	// Spaces claim the room first. They leave the JSON valid, so a full disk is met while it can still be undone.
	spaces := bytes.Repeat([]byte{' '}, int(max(0, in.Size-in.OldSize)))
	_, err = f.WriteAt(spaces, in.OldSize)
	if err == nil {
		_, err = c.Disk.ReplaceLike(c.intentPath(), c.Archive, c.Temp, &record)
	}
	if err != nil {
		if undo := c.Disk.Remove(c.intentPath()); undo != nil {
			return true, err
		}
		_ = f.Truncate(in.OldSize) // spaces that stay do no harm
		return false, err
	}
	return true, c.carryOut(f, in)
}

func (c Catalog) carryOut(f disk.File, in intent) error {
	for _, p := range in.Patches {
		if _, err := f.WriteAt(p.Data, p.Offset); err != nil {
			return err
		}
	}
	if err := f.Truncate(in.Size); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return c.Disk.Remove(c.intentPath())
}

// Recover finishes a write in place that a crash cut short. The caller holds the workspace's lock. An intent that no
// longer fits the archive is moved to the path that setAside gives.
func (c Catalog) Recover(setAside func(name string) string) error {
	if _, err := os.Lstat(c.intentPath()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	archive, _, err := disk.OpenRegular(c.Archive)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer archive.Close()
	in, err := c.readIntent(archive)
	if errors.Is(err, errNoIntent) {
		return c.Disk.Rename(c.intentPath(), setAside(c.intentPath()))
	}
	if err != nil {
		return err
	}
	f, err := c.Disk.Open(c.Archive, 0)
	if err == nil {
		defer f.Close()
		err = c.carryOut(f, in)
	}
	if err != nil {
		return fmt.Errorf("finish the last write of %s: %w", c.Archive, err)
	}
	return nil
}
