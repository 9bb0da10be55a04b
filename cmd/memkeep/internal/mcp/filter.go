package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// A messageFilter stands between the SDK and the host. It answers a line that is no message with an error, and passes
// on the others. The SDK would end the session, and the agent would be without its memory until the host restarts.
type messageFilter struct {
	in      *bufio.Reader
	limit   int
	pending []byte

	writing sync.Mutex
	out     io.Writer
}

func newMessageFilter(in io.Reader, out io.Writer, limit int) *messageFilter {
	return &messageFilter{in: bufio.NewReaderSize(in, 64<<10), out: out, limit: limit}
}

func (f *messageFilter) Read(p []byte) (int, error) {
	for len(f.pending) == 0 {
		line, tooLong, err := f.readLine()
		if err != nil {
			return 0, err
		}
		if tooLong {
			f.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may have %d bytes; give analyze_logs a path instead", f.limit))
			continue
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) > 0 && f.admit(line) {
			line = append(line, '\n')
			f.pending = line
		}
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, nil
}

// readLine keeps only the start of a line that is too long.
func (f *messageFilter) readLine() (line []byte, tooLong bool, err error) {
	for {
		part, err := f.in.ReadSlice('\n')
		if len(line) <= f.limit {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if errors.Is(err, io.EOF) && len(line) > 0 {
			err = nil
		}
		return line, len(line) > f.limit, err
	}
}

// admit reports whether a line is a message, and answers it if it is not.
func (f *messageFilter) admit(line []byte) bool {
	if !json.Valid(line) {
		f.refuse(line, jsonrpc.CodeParseError, "the line is not JSON, or nests too deeply")
		return false
	}
	_, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		f.refuse(line, jsonrpc.CodeInvalidRequest, "send one JSON-RPC 2.0 message to a line")
	}
	return err == nil
}

// refuse answers under the line's id if one can be made out, so that its sender need not wait.
func (f *messageFilter) refuse(line []byte, code int, message string) {
	id := gjson.GetBytes(line, "id")
	if id.Type != gjson.String && id.Type != gjson.Number || !gjson.Valid(id.Raw) {
		id.Raw = "null"
	}
	// If the host has gone, the SDK finds that out by itself.
	_, _ = fmt.Fprintf(f, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id.Raw, code, message)
}

// Write takes one whole message, which is how the SDK writes.
func (f *messageFilter) Write(message []byte) (int, error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	return f.out.Write(message)
}

func (*messageFilter) Close() error { return nil }
