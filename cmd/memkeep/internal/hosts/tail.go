package hosts

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/memkeep/memkeep/internal/disk"
)

// No maker promises the format of its transcripts and saved outputs, so a hook that cannot read one does without it.

// MaxOutput is how many bytes of a command's output count, from its end.
const MaxOutput = 256 << 10

// The ends of a transcript that a hook reads. The first nearly always holds what it looks for.
const nearTail, farTail = 128 << 10, 16 << 20

func endOf(output string) string {
	if len(output) <= MaxOutput {
		return output
	}
	return fromNextLine(output[len(output)-MaxOutput:])
}

// fromNextLine drops the part of a line at the start of s, unless there is nothing else.
func fromNextLine(s string) string {
	_, rest, _ := strings.Cut(s, "\n")
	return cmp.Or(rest, s)
}

// readTail returns the lines in the last limit bytes of a regular file, and whether there is nothing before them.
func readTail(path string, limit int64) (tail string, whole bool) {
	f, info, err := disk.OpenRegular(path)
	if err != nil {
		return "", true
	}
	defer f.Close()
	start := max(info.Size()-limit, 0)
	data := make([]byte, info.Size()-start)
	n, err := f.ReadAt(data, start)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", true
	}
	if start == 0 {
		return string(data[:n]), true
	}
	return fromNextLine(string(data[:n])), false
}

// savedOutput returns the end of the file in which a host kept a long output, or else the part that it showed.
func savedOutput(path, shown string) string {
	if path == "" {
		return shown
	}
	saved, _ := readTail(path, MaxOutput)
	return cmp.Or(saved, shown)
}

// searchTail gives search the last records of a transcript, oldest first. If it returns false, it is given more.
func searchTail(path string, search func(records []payload) bool) {
	for _, limit := range []int64{nearTail, farTail} {
		tail, whole := readTail(path, limit)
		var records []payload
		for line := range strings.Lines(tail) {
			records = append(records, payload(strings.TrimSpace(line)))
		}
		if search(records) || whole {
			return
		}
	}
}
