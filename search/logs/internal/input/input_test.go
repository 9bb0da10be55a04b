package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	utf16 "golang.org/x/text/encoding/unicode"
)

func readAll(data string) (string, error) {
	blocks, err := Open(iotest.HalfReader(strings.NewReader(data)))
	if err != nil {
		return "", err
	}
	defer blocks.Close()
	var all strings.Builder
	for {
		block, err := blocks.Next()
		if errors.Is(err, io.EOF) {
			return all.String(), nil
		} else if err != nil {
			return all.String(), err
		}
		all.WriteString(block)
	}
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s)
	w.Close()
	return b.String()
}

func TestEveryFormGivesTheSameText(t *testing.T) {
	text := strings.Repeat("ERROR café is closed\n", 20_000)
	wide := func(order utf16.Endianness, mark utf16.BOMPolicy) string {
		s, _ := utf16.UTF16(order, mark).NewEncoder().String(text)
		return s
	}
	encoder, _ := zstd.NewWriter(nil)
	for name, data := range map[string]string{
		"plain":           text,
		"gzip":            gzipped(text),
		"two gzips":       gzipped(text[:5]) + gzipped(text[5:]),
		"zstd":            string(encoder.EncodeAll([]byte(text), nil)),
		"UTF-16":          wide(utf16.LittleEndian, utf16.UseBOM),
		"UTF-16, no mark": wide(utf16.BigEndian, utf16.IgnoreBOM),
		"UTF-16 in gzip":  gzipped(wide(utf16.LittleEndian, utf16.UseBOM)),
		"bare CR":         strings.ReplaceAll(text, "\n", "\r"),
		"after a hole":    strings.Repeat("\x00", 200_000) + text,
	} {
		if got, err := readAll(data); err != nil || got != text {
			t.Errorf("%s: got %d bytes starting %.30q, %v", name, len(got), got, err)
		}
	}
}

func TestTruncatedInputGivesWhatItHas(t *testing.T) {
	data := gzipped("ERROR first\nsecond\n")
	if got, err := readAll(data[:len(data)-4]); !Truncated(err) || got != "ERROR first\nsecond\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBinaryIsRefused(t *testing.T) {
	noise := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range []string{string(noise), strings.Repeat("\x00", 300_000), "\x00"} {
		if _, err := readAll(data); !errors.Is(err, ErrBinary) {
			t.Errorf("%.10q: got %v", data, err)
		}
	}
}

func TestALongLineKeepsItsEnds(t *testing.T) {
	for _, size := range []int{blockSize, 3 * blockSize, 5_000_000} {
		got, err := readAll("start " + strings.Repeat("x", size) + " end\nnext")
		if err != nil || !strings.HasPrefix(got, "start ") || !strings.HasSuffix(got, " end\nnext") || len(got) > blockSize || strings.Count(got, "\n") != 1 {
			t.Errorf("%d: got %d bytes, %v", size, len(got), err)
		}
	}
}

func TestClean(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31merror\x1b[0m: x\r":                  "error: x",
		"10%\r50%\rdone":                               "done",
		"marker\r\x1b[0K":                              "",
		"kept\r\x1b[0m":                                "kept",
		"\x1b]8;;https://example.com\x1b\\a\x1b]8;;\a": "a",
		"\x1b(Bab\bc\x00":                              "ac",
		"\ufeffcaf\xe9\ta\u202e":                       "café\ta",
	} {
		if got := Clean(raw); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestWithoutWrittenColours(t *testing.T) {
	for raw, want := range map[string]string{
		"^[[0m^[[1;31merror^[[0m: x^[[K":       "error: x",
		`\x1b[31ma\033[0m #033[32mb\u001b[39m`: "a b",
		"␛[31ma␛[m":                            "a",
		"took [5m] to match ^[[:alpha:]]":      "took [5m] to match ^[[:alpha:]]",
		"[":                                    "[",
	} {
		if got := WithoutWrittenColours(raw); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{"a\r\nb\x1b[31mc\rd", "\xff\xfea\x00\n\x00", gzipped("a\nb")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		text, _ := readAll(data)
		for raw := range strings.SplitSeq(text, "\n") {
			got := Clean(raw)
			control := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
			if !utf8.ValidString(got) || strings.ContainsFunc(got, control) || Clean(got) != got {
				t.Fatalf("%q became %q", raw, got)
			}
		}
	})
}
