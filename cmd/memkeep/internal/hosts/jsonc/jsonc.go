// Package jsonc edits JSON that may hold comments and trailing commas, and
// changes no byte that an edit does not need. New text follows the indentation
// and line ends around it. It does no I/O. Start reading at [Document];
// layout.go holds the splicing.
package jsonc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxContainers bounds the parser's recursion. Real settings hold hundreds.
const maxContainers = 100_000

// Path names a value by its keys from the root. Inside an array, a key is a
// decimal index.
type Path []string

// Child returns the path of a value below p. It never shares p's storage.
func (p Path) Child(keys ...string) Path { return append(p[:len(p):len(p)], keys...) }

// Document is the text of one JSON object.
//
// Edits are chained without checks: after the first that fails, the rest do
// nothing, and [Document.Text] reports the failure.
type Document struct {
	text string
	eol  string
	root hujson.Value
	err  error
}

// Parse reads a JSON object. Text with no value in it, only blanks and
// comments, stands for an empty object. eol ends the lines that edits add.
func Parse(text, eol string) (*Document, error) {
	if strings.Count(text, "[")+strings.Count(text, "{") > maxContainers {
		return nil, fmt.Errorf("more than %d objects and arrays", maxContainers)
	}
	d := &Document{eol: eol}
	d.load(text)
	if d.err != nil {
		padded := &Document{eol: eol}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += eol
		}
		padded.load(text + "{}" + eol)
		if padded.err != nil || padded.root.StartOffset != len(text) {
			return nil, d.err
		}
		d = padded
	}
	if d.root.Value.Kind() != '{' {
		return nil, d.wrongKind(&d.root, nil, "an object")
	}
	return d, nil
}

func (d *Document) load(text string) {
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		d.err = errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		return
	}
	d.text, d.root = text, root
}

// Text returns the edited text, or the first edit's failure.
func (d *Document) Text() (string, error) { return d.text, d.err }

// Has reports whether path leads to a value.
func (d *Document) Has(path Path) bool { return d.find(path) != nil }

// String returns the string at path, or "" if there is none.
func (d *Document) String(path Path) string {
	if v := d.find(path); v != nil && v.Value.Kind() == '"' {
		return v.Value.(hujson.Literal).String()
	}
	return ""
}

// JSON returns the value at path without comments and trailing commas, or nil if there is none.
func (d *Document) JSON(path Path) json.RawMessage {
	v := d.find(path)
	if v == nil {
		return nil
	}
	plain := v.Clone()
	plain.Minimize()
	return plain.Pack()
}

// Children returns the paths of the members or elements at path, in order.
func (d *Document) Children(path Path) []Path {
	var paths []Path
	for _, it := range items(d.find(path)) {
		paths = append(paths, path.Child(it.key))
	}
	return paths
}

// Bare reports whether path leads to an object or array that holds nothing,
// not even a comment.
func (d *Document) Bare(path Path) bool {
	v := d.find(path)
	return isContainer(v) && strings.TrimSpace(d.text[v.StartOffset+1:v.EndOffset-1]) == ""
}

// Set writes value at path, and creates the objects that lead to it.
func (d *Document) Set(path Path, value any) {
	if d.err != nil {
		return
	}
	if old := d.find(path); old != nil {
		d.load(d.text[:old.StartOffset] + d.encode(value, d.indentAt(old.StartOffset), false) + d.text[old.EndOffset:])
		return
	}
	parentPath, key := path[:len(path)-1], path[len(path)-1]
	switch parent := d.find(parentPath); {
	case parent == nil:
		d.Set(parentPath, map[string]any{key: value})
	case parent.Value.Kind() != '{':
		d.err = d.wrongKind(parent, parentPath, "an object")
	default:
		d.insert(parent, d.encode(key, "", true)+": ", value)
	}
}

// Append adds value to the array at path, and creates what leads to it.
func (d *Document) Append(path Path, value any) {
	if d.err != nil {
		return
	}
	switch array := d.find(path); {
	case array == nil:
		d.Set(path, []any{value})
	case array.Value.Kind() != '[':
		d.err = d.wrongKind(array, path, "an array")
	default:
		d.insert(array, "", value)
	}
}

// Delete removes the value at path, if there is one. Comments beside it stay.
func (d *Document) Delete(path Path) {
	siblings := items(d.find(path[:len(path)-1]))
	if i := lastIndex(siblings, path[len(path)-1]); i >= 0 && d.err == nil {
		d.remove(siblings, i)
	}
}

func (d *Document) find(path Path) *hujson.Value {
	v := &d.root
	for _, key := range path {
		children := items(v)
		i := lastIndex(children, key)
		if i < 0 {
			return nil
		}
		v = children[i].value
	}
	return v
}

func (d *Document) wrongKind(v *hujson.Value, path Path, want string) error {
	name := "the file"
	if len(path) > 0 {
		name = strconv.Quote(strings.Join(path, "."))
	}
	return fmt.Errorf("line %d: %s should hold %s", 1+strings.Count(d.text[:v.StartOffset], "\n"), name, want)
}

// encode writes value on one line, or on several that continue from indent.
func (d *Document) encode(value any, indent string, oneLine bool) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if !oneLine {
		enc.SetIndent(indent, d.step())
	}
	if err := enc.Encode(value); err != nil {
		panic(err) // callers pass plain structs of strings and numbers
	}
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", d.eol)
}
