package evidence

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/memkeep/memkeep/internal/disk"
)

// logNames are the evidence files. Arrays that have an element for each follow this order.
var logNames = [...]string{"journal_entries.jsonl", "conversation_turns.jsonl"}

// logOf is the index in logNames of the file that keeps e.
func logOf(e Entry) int {
	if e.Source == Turn {
		return 1
	}
	return 0
}

// A log is an evidence file as it was when opened. Since files only grow, it
// can be read without a lock. A file that does not exist is an empty log.
type log struct {
	file *os.File
	size int64
}

func openLog(path string) (log, error) {
	f, info, err := disk.OpenRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return log{}, nil
	}
	if err != nil {
		return log{}, err
	}
	return log{f, info.Size()}, nil
}

func (l log) close() {
	if l.file != nil {
		_ = l.file.Close() // only read
	}
}

// A record is one line of a log.
type record struct {
	Entry
	start, end int64
	isEntry    bool // false for a line that a crash tore
	isBlank    bool
	isWhole    bool // false for a last line with no newline, which may still be being written
}

// records calls visit with each line from start to end, until visit returns false. Every reader comes through
// here, so none passes over a line of a later format.
func (l log) records(start, end int64, visit func(record) bool) error {
	var refusal error
	err := l.lines(start, end, func(offset int64, line []byte) bool {
		e, err := decode(line)
		if errors.Is(err, disk.ErrNewerFormat) {
			refusal = fmt.Errorf("read %s: %w", l.file.Name(), err)
			return false
		}
		return visit(record{
			Entry: e, start: offset, end: offset + int64(len(line)),
			isEntry: err == nil, isBlank: len(bytes.TrimSpace(line)) == 0, isWhole: isWhole(line),
		})
	})
	return errors.Join(err, refusal)
}

// lines calls visit with each line from start to end, its newline included if
// it has one, until visit returns false. The line is valid only during the call.
func (l log) lines(start, end int64, visit func(offset int64, line []byte) bool) error {
	if start >= end {
		return nil
	}
	r := bufio.NewReaderSize(io.NewSectionReader(l.file, start, end-start), int(min(end-start, blockSize)))
	var long []byte
	for {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			long = append(long, line...)
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(long) > 0 {
			long = append(long, line...)
			line = long
			long = nil
		}
		if len(line) == 0 || !visit(start, line) {
			return nil
		}
		start += int64(len(line))
	}
}

// A Position is a place in an evidence file. Its checksum of the bytes before
// it tells when the file was replaced or edited, and the offset means nothing.
type Position struct {
	Offset   int64  `json:"offset"`
	Checksum uint32 `json:"checksum"`
}

func (l log) position(offset int64) (Position, error) {
	if offset == 0 {
		return Position{}, nil
	}
	before := make([]byte, min(offset, 4096))
	_, err := l.file.ReadAt(before, offset-int64(len(before)))
	return Position{offset, crc32.ChecksumIEEE(before)}, err
}

// holds reports whether p is a position in this very file.
func (l log) holds(p Position) bool {
	if p.Offset < 0 || p.Offset > l.size {
		return false
	}
	actual, err := l.position(p.Offset)
	return err == nil && actual == p
}

// appendLines adds whole lines to the file at path and flushes it. It first
// ends a torn last line, which would otherwise swallow the first new one.
func appendLines(path string, lines []byte) (created bool, err error) {
	f, err := disk.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return false, err
	}
	last := []byte{'\n'}
	if info.Size() > 0 {
		if _, err := f.ReadAt(last, info.Size()-1); err != nil {
			return false, err
		}
	}
	if !isWhole(last) {
		lines = append([]byte{'\n'}, lines...)
	}
	if _, err := f.Write(lines); err != nil {
		return false, err
	}
	return info.Size() == 0, f.Sync()
}

func isWhole(line []byte) bool { return bytes.HasSuffix(line, []byte{'\n'}) }
