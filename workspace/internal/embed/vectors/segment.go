package vectors

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/internal/disk"

	"github.com/memkeep/memkeep/schema"
)

// A segment is a file that never changes once it has its name:
//
//	header  "MKVEC", 0, 0, the format's version, the size of a Vector (uint32)
//	record  key, Vector, CRC-32C of both (uint32)
//
// Numbers are little-endian. A file with another header, as of a later version, is not read.
const (
	magic      = "MKVEC\x00\x00\x01"
	headerSize = len(magic) + 4
	keySize    = len(schema.Key{})
	sumSize    = 4

	segmentExt = ".vec"
	draftExt   = ".tmp"
	bufferSize = 256 << 10
)

// records yields what is intact in a segment. A Vector is valid until the next one.
func records(f *os.File) iter.Seq2[schema.Key, Vector] {
	return func(yield func(schema.Key, Vector) bool) {
		size, ok := readHeader(f)
		if !ok {
			return
		}
		table := crc32.MakeTable(crc32.Castagnoli)
		body := keySize + size
		stride := body + sumSize
		buffer := make([]byte, bufferSize/stride*stride)
		for offset := int64(headerSize); ; offset += int64(len(buffer)) {
			n, err := f.ReadAt(buffer, offset)
			for rest := buffer[:n]; len(rest) >= stride; rest = rest[stride:] {
				intact := crc32.Checksum(rest[:body], table) == binary.LittleEndian.Uint32(rest[body:])
				if intact && !yield(schema.Key(rest), Vector(rest[keySize:body])) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}

func readHeader(f io.ReaderAt) (vectorSize int, ok bool) {
	var header [headerSize]byte
	if _, err := f.ReadAt(header[:], 0); err != nil || string(header[:len(magic)]) != magic {
		return 0, false
	}
	size := binary.LittleEndian.Uint32(header[len(magic):])
	return int(size), scaleSize < size && size <= scaleSize+MaxWidth
}

// A draft is a segment that is still being written, under a name that readers pass over.
type draft struct {
	path   string
	file   disk.File
	out    *bufio.Writer // keeps the first error for publish
	size   int           // of each Vector; 0 before the first
	record []byte
}

func newDraft(dir string) (*draft, error) {
	if err := disk.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, rand.Text()+draftExt)
	f, err := disk.Disk{}.Open(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	return &draft{path: path, file: f, out: bufio.NewWriterSize(io.NewOffsetWriter(f, 0), bufferSize)}, nil
}

// add leaves out a vector whose width is not that of the first.
func (d *draft) add(key schema.Key, v Vector) {
	if d.size == 0 {
		d.size = len(v)
		_, _ = d.out.Write(binary.LittleEndian.AppendUint32([]byte(magic), uint32(d.size)))
	}
	if len(v) == d.size {
		d.record = append(append(d.record[:0], key[:]...), v...)
		sum := crc32.Checksum(d.record, crc32.MakeTable(crc32.Castagnoli))
		d.record = binary.LittleEndian.AppendUint32(d.record, sum)
		_, _ = d.out.Write(d.record)
	}
}

// flush puts the draft on the disk, which a draft that replaces segments needs.
func (d *draft) flush() error { return errors.Join(d.out.Flush(), d.file.Sync()) }

// publish names the draft as a segment, unless it is empty.
func (d *draft) publish() error {
	if err := errors.Join(d.out.Flush(), d.file.Close()); err != nil || d.size == 0 {
		return err
	}
	return disk.Disk{}.Rename(d.path, strings.TrimSuffix(d.path, draftExt)+segmentExt)
}

// discard removes a draft that was not published.
func (d *draft) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.path)
}
