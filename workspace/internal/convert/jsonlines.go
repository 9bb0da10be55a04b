package convert

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// opensLines reports whether text starts with a whole object on a line, and another after it.
func opensLines(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "{") || !strings.HasPrefix(strings.TrimSpace(rest), "{") {
		return false
	}
	_, err := schema.ParseValue(first)
	return err == nil || isSequence(strings.TrimSpace(first))
}

// lines reads JSON Lines. A broken line costs only itself.
func (s *Source) lines(text, name string) error {
	if !strings.Contains(text, "\n") {
		text = withNewlines(text)
	}
	n := 0
	for line := range strings.Lines(text) {
		if s.isFull() {
			break
		}
		n++
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		if line != "" && !isCommentOrFence(line) {
			s.line(line, name+":"+strconv.Itoa(n))
		}
	}
	if s.Format == "" && len(s.Skipped) > 0 {
		return fmt.Errorf("%s: %s; %w", s.Skipped[0].Where, s.Skipped[0].Reason, errUnknown)
	}
	return s.recognised(true)
}

func isCommentOrFence(line string) bool {
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```")
}

// line reads the records of one line. It has several if a writer appended to a file with no last newline.
func (s *Source) line(line, where string) {
	v, err := schema.ParseValue(line)
	syntax, isBroken := errors.AsType[*schema.SyntaxError](err)
	if !isBroken {
		s.record(v, where)
		return
	}
	for line != "" && !s.isFull() {
		object, rest, ok := cutObject(line)
		if !ok {
			s.skip(where, "it is broken: "+syntax.Cause)
			return
		}
		s.record(object, where)
		line = rest
	}
}

// cutObject splits off the JSON object that text starts with, and the comma and spaces after it.
func cutObject(text string) (object schema.Value, rest string, ok bool) {
	var raw json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(text))
	if !strings.HasPrefix(text, "{") || decoder.Decode(&raw) != nil {
		return "", text, false
	}
	end := decoder.InputOffset()
	object, err := schema.ParseValue(text[:end])
	return object, strings.TrimLeft(text[end:], ", \t\r\n\ufeff"), err == nil
}

// isSequence reports whether text is nothing but objects, one after another in any layout, as jq prints them.
func isSequence(text string) bool {
	n := 0
	for ; text != "" && n <= maxRecords; n++ {
		var ok bool
		_, text, ok = cutObject(text)
		if !ok {
			return false
		}
	}
	return n > 1
}

// sequence reads a text for which isSequence holds.
func (s *Source) sequence(text, name string) {
	for n := 1; text != "" && !s.isFull(); n++ {
		var object schema.Value
		object, text, _ = cutObject(text)
		s.record(object, name+" #"+strconv.Itoa(n))
	}
}

// WriteJSONLines writes each learning on a line, with all its fields.
func WriteJSONLines(w *bufio.Writer, learnings iter.Seq[schema.Learning]) {
	for l := range learnings {
		if l.Get(schema.FieldPattern) == "" { // or it would not be known for a learning
			l = l.With(schema.FieldPattern, `""`)
		}
		fmt.Fprintln(w, redact.JSON(string(l.Value())))
	}
}
