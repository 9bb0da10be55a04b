package input

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
)

const (
	// BlockLines is the most lines in one block.
	BlockLines = 4096
	blockSize  = 256 << 10
	// longLineEnds is how much is kept of each end of a line longer than a block.
	longLineEnds = 16 << 10
)

// Blocks cuts text into runs of whole lines, in constant memory.
type Blocks struct {
	r       io.Reader
	closers []func()
	bareCR  bool // no line feed so far, so a carriage return ends a line
	buf     []byte
	rest    []byte // read, and not yet returned
	err     error
}

// Next returns one or more lines. Each ends in a line feed, but for the last
// of the input. All that could be read comes before an error, or io.EOF.
func (b *Blocks) Next() (string, error) {
	if bytes.IndexByte(b.rest, '\n') < 0 {
		b.fill()
	}
	if len(b.rest) == 0 {
		return "", explain(b.err)
	}
	end := bytes.LastIndexByte(b.rest, '\n') + 1
	if end == 0 && b.err == nil {
		return b.longLine(), nil
	}
	if end == 0 {
		end = len(b.rest)
	}
	if bytes.Count(b.rest[:end], []byte{'\n'}) > BlockLines {
		end = 0
		for range BlockLines {
			end += bytes.IndexByte(b.rest[end:], '\n') + 1
		}
	}
	block := string(b.rest[:end])
	b.rest = b.rest[end:]
	return block, nil
}

// Close frees the decompressors. It leaves the caller's reader open.
func (b *Blocks) Close() {
	for _, release := range b.closers {
		release()
	}
}

// fill reads until the buffer is full or the input ends.
func (b *Blocks) fill() {
	if b.buf == nil {
		b.buf = make([]byte, blockSize)
	}
	n := copy(b.buf, b.rest)
	for n < len(b.buf) && b.err == nil {
		var read int
		read, b.err = b.r.Read(b.buf[n:])
		n += read
	}
	b.rest = b.buf[:n]
	b.bareCR = b.bareCR && bytes.IndexByte(b.rest, '\n') < 0
	if b.bareCR {
		for i, c := range b.rest {
			if c == '\r' {
				b.rest[i] = '\n'
			}
		}
	}
}

// longLine reads to the end of the line that fills the buffer, and returns its two ends.
func (b *Blocks) longLine() string {
	head := string(b.rest[:longLineEnds])
	for {
		b.rest = b.rest[len(b.rest)-longLineEnds:]
		b.fill()
		end := bytes.IndexByte(b.rest, '\n')
		if end < 0 && b.err == nil {
			continue
		}
		if end < 0 {
			end = len(b.rest)
		}
		tail := string(b.rest[end-longLineEnds : end])
		b.rest = b.rest[min(end+1, len(b.rest)):]
		if space := strings.IndexAny(tail[:256], " \r"); space >= 0 {
			tail = tail[space:]
		}
		return text.ClipWords(head, longLineEnds-1) + tail + "\n"
	}
}

// Truncated reports whether err means that compressed input stopped short.
func Truncated(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }
