// Package input turns the bytes of a log into lines of clean text. Open
// undoes compression and encoding, Blocks cuts the result into runs of whole
// lines, and Clean leaves of one line what a terminal would have shown.
// It reads only the reader that it is given.
package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/memkeep/memkeep/internal/text"
)

const (
	sniffSize = 64 << 10
	maxLayers = 4
	// maxWindow admits every zstd level short of --ultra -22 and --long.
	maxWindow = 64 << 20
)

// ErrBinary reports input that is not text.
var ErrBinary = errors.New("binary data, not a log")

// Open returns the text of r in blocks. The caller closes them.
func Open(r io.Reader) (*Blocks, error) {
	b := &Blocks{}
	if err := b.open(r); err != nil {
		b.Close()
		return nil, explain(err)
	}
	return b, nil
}

func explain(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return fmt.Errorf("%w: pipe the file through `zstd -dc --long=31`", err)
	}
	return err
}

func (b *Blocks) open(r io.Reader) error {
	for range maxLayers + 1 {
		buffered, head, err := peek(r)
		if err != nil {
			return err
		}
		r, err = b.unwrap(buffered, head)
		if err != nil {
			return err
		}
		if r == nil {
			return b.decode(buffered, head)
		}
	}
	return fmt.Errorf("%w: compressed more than %d times", ErrBinary, maxLayers)
}

// peek returns the first bytes of r, and a reader that still has them.
func peek(r io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(&sticky{r: r}, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	return buffered, head, nil
}

// decode sets b to read r, which starts with head, as text.
func (b *Blocks) decode(r io.Reader, head []byte) error {
	decoded, head, err := peek(transform.NewReader(r, text.Decoder(head[:min(len(head), 4096)])))
	if err != nil {
		return err
	}
	if isBinary(head) {
		return ErrBinary
	}
	b.r = decoded
	b.bareCR = bytes.IndexByte(head, '\n') < 0
	return nil
}

// unwrap removes one layer of compression or of leading zeros, or returns nil.
func (b *Blocks) unwrap(r *bufio.Reader, head []byte) (io.Reader, error) {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return gzip.NewReader(r)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18")):
		z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		b.closers = append(b.closers, z.Close)
		return z, nil
	case len(head) > 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY":
		return bzip2.NewReader(r), nil
	}
	if len(head) == sniffSize && len(bytes.Trim(head, "\x00")) == 0 {
		return r, skipHole(r)
	}
	return nil, nil
}

// skipHole passes the zeros that lead a log truncated under its writer.
func skipHole(r *bufio.Reader) error {
	for {
		head, err := r.Peek(sniffSize)
		rest := bytes.TrimLeft(head, "\x00")
		if len(rest) == 0 && errors.Is(err, io.EOF) {
			return ErrBinary
		}
		if len(rest) == 0 && err != nil {
			return err
		}
		if _, err := r.Discard(len(head) - len(rest)); err != nil || len(rest) > 0 {
			return err
		}
	}
}

// isBinary counts control bytes that no terminal program writes. A run of
// one byte counts once, since a crash leaves runs of zeros in a good log.
func isBinary(head []byte) bool {
	odd, size := 0, 0
	for i, c := range head {
		control := isOddControl(c)
		if control && i > 0 && head[i-1] == c {
			continue
		}
		size++
		if control {
			odd++
		}
	}
	allOdd := odd > 0 && odd == size
	manyOdd := odd > 8 && odd*25 > size
	return allOdd || manyOdd
}

func isOddControl(c byte) bool {
	usual := c >= '\a' && c <= '\r' || c == escape
	return c < ' ' && !usual
}

// sticky repeats its reader's first error, which Peek would otherwise use up.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
