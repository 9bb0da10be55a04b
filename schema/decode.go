package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/transform"

	plain "github.com/memkeep/memkeep/internal/text"
)

// Limits on what is read. Each lies far above real use.
const (
	MaxDepth        = 100       // levels of nested objects and arrays
	MaxMemorySize   = 16 << 20  // bytes of memory.json or the config
	MaxArchiveSize  = 4 << 30   // bytes of archived_memory.json
	MaxLearningSize = 256 << 10 // bytes of a learning that is added or imported
)

// A SyntaxError says where a file stops making sense, and why.
type SyntaxError struct {
	Line, Column int // from 1; the column counts characters
	Cause        string

	kind error // ErrConflict or nil
}

// ErrConflict is the kind of a [SyntaxError] for a file that git could not merge.
var ErrConflict = errors.New("an unresolved git conflict")

// Unwrap returns [ErrConflict] if that is the cause, or else nil.
func (e *SyntaxError) Unwrap() error { return e.kind }

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

func errorAt(text string, offset int, cause string) *SyntaxError {
	before := text[:min(max(offset, 0), len(text))]
	return &SyntaxError{
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
		Cause:  cause,
	}
}

// DecodeText drops a byte order mark and turns UTF-16 into UTF-8. Other text comes back as it is.
func DecodeText(text string) string {
	const sampleSize = 4 // two characters, which are ASCII in any JSON object or list that has a member
	decoder := plain.Decoder([]byte(text[:min(len(text), sampleSize)]))
	decoded, _, err := transform.String(decoder, text)
	if err != nil {
		return text
	}
	return strings.TrimLeft(decoded, "\ufeff") // some tools add a mark to a file that has one
}

// Decode turns a JSON file as people and tools save it into strict UTF-8 JSON. It reads a byte order mark, UTF-16,
// comments, trailing commas and a Markdown code fence. Strict JSON comes back unchanged; what cannot be read gives a
// [*SyntaxError].
func Decode(text string) (string, error) {
	text = DecodeText(text)
	if !utf8.ValidString(text) {
		return "", errorAt(text, firstInvalid(text), "the text is not UTF-8 or UTF-16")
	}
	if checkShape(text) == nil && gjson.Valid(text) {
		return text, nil
	}
	blanked := blankExtras(text)
	if at := conflictStart(blanked); at >= 0 { // first, since a conflict also makes keys stand twice
		conflict := errorAt(text, at, ErrConflict.Error()+" starts here")
		conflict.kind = ErrConflict
		return "", conflict
	}
	if err := checkShape(blanked); err != nil {
		return "", err
	}
	if !gjson.Valid(blanked) {
		return "", explain(blanked)
	}
	return dropBlanked(text, blanked), nil
}

func firstInvalid(text string) int {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return i
		}
	}
	return len(text)
}

// checkShape refuses deep nesting, and a key that stands twice in one object: JSON readers disagree on which counts.
func checkShape(text string) error {
	var open []keySet
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if len(open) == MaxDepth {
				return errorAt(text, i, fmt.Sprintf("nested more than %d levels deep", MaxDepth))
			}
			open = slices.Grow(open, 1)[:len(open)+1]
			open[len(open)-1].reset()
		case '}', ']':
			open = open[:max(len(open)-1, 0)]
		case '"':
			end := skipString(text, i)
			isKey := len(open) > 0 && strings.HasPrefix(text[skipSpace(text, end):], ":")
			if isKey && !open[len(open)-1].add(unquote(text[i:end])) {
				return errorAt(text, i, fmt.Sprintf("the key %.60q stands twice in one object", unquote(text[i:end])))
			}
			i = end - 1
		}
	}
	return nil
}

// A keySet holds the keys of one object. Most objects are small, and a short list beats a map.
type keySet struct {
	few  []string
	many map[string]bool
}

func (s *keySet) reset() { s.few, s.many = s.few[:0], nil }

func (s *keySet) add(key string) (isNew bool) {
	switch {
	case slices.Contains(s.few, key) || s.many[key]:
		return false
	case len(s.few) < 32:
		s.few = append(s.few, key)
	case s.many == nil:
		s.many = map[string]bool{key: true}
	default:
		s.many[key] = true
	}
	return true
}

// explain locates the first error in invalid JSON.
func explain(text string) *SyntaxError {
	if strings.Trim(text, whitespace) == "" {
		return errorAt(text, 0, "the file is empty")
	}
	if err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)); errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(text, len(strings.TrimRight(text, whitespace)), "the JSON is cut off here")
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return errorAt(text, 0, "not JSON")
	}
	at := max(int(syntax.Offset)-1, 0)
	if r, _ := utf8.DecodeRuneInString(text[at:]); r >= utf8.RuneSelf {
		return errorAt(text, at, fmt.Sprintf("unexpected character %q", r))
	}
	return errorAt(text, at, syntax.Error())
}

// HasConflictMarkers reports whether text holds an unresolved git merge.
func HasConflictMarkers(text string) bool { return conflictStart(text) >= 0 }

// conflictStart returns the offset of the first marker of an unresolved git merge, or -1.
func conflictStart(text string) int {
	const opening, closing = "<<<<<<< ", "\n>>>>>>> "
	if !strings.Contains(text, closing) {
		return -1
	}
	if strings.HasPrefix(text, opening) {
		return 0
	}
	if at := strings.Index(text, "\n"+opening); at >= 0 {
		return at + 1
	}
	return -1
}
