// Package statepath reads and sets the values of memory.json by path, such as health_status.overall. It refuses what
// would break the protocol or belongs to another operation. It does no I/O.
package statepath

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

const (
	longestPath  = 1024
	largestState = schema.MaxMemorySize / 4
	// Each list, object and modifier that a query builds can multiply the size of the answer.
	mostBuilders = 6
	mostCommas   = 18
)

func refuse(hint, format string, args ...any) error {
	return access.Fail(access.ErrBadRequest, hint, format, args...)
}

// CheckQuery refuses a gjson path whose answer could be huge.
func CheckQuery(path string) error {
	if len(path) > longestPath {
		return refuse("", "read the state: the path is longer than %d bytes", longestPath)
	}
	builders := strings.Count(path, "[") + strings.Count(path, "{") + strings.Count(path, "@")
	if builders > mostBuilders || strings.Count(path, ",") > mostCommas {
		return refuse("pipe `memkeep state get` to jq instead",
			"read the state: a path has at most %d of [, { and @, and %d commas", mostBuilders, mostCommas)
	}
	return nil
}

// Get returns the value at a gjson path, the whole document for "", or the empty Value if the path leads nowhere.
func Get(document schema.Value, path string) schema.Value {
	if path == "" {
		return document
	}
	value, _ := schema.ParseValue(gjson.Get(string(document), path).Raw)
	return value
}

// ParseValue reads the text that is to be set at path: as JSON if it is that, and otherwise as a string.
func ParseValue(path, text string) (schema.Value, error) {
	if len(text) > schema.MaxLearningSize || len(path) > longestPath {
		return "", refuse("", "set the state: a value has %d KiB at most, and a path %d bytes", schema.MaxLearningSize>>10, longestPath)
	}
	value := schema.String(text)
	if json.Valid([]byte(text)) {
		parsed, err := schema.ParseValue(text)
		if err != nil {
			return "", refuse("", "set %s: %w", path, err)
		}
		value = parsed
	}
	if health, err := schema.ParseHealth(value.Text()); err == nil && path == "health_status.overall" {
		value = schema.String(string(health))
	}
	return value, nil
}

// Redact redacts the names in a path, and a value in view of the name that it is stored under, as in db.password or
// db.passwords.0.
func Redact(path string, value schema.Value) (string, schema.Value) {
	named := strings.TrimRight(path, ".-0123456789")
	value = redact.Member(named[strings.LastIndexByte(named, '.')+1:], value)
	// Brackets have a meaning in a path, so the mask goes without them.
	return strings.ReplaceAll(redact.Secrets(path), redact.Mask, strings.Trim(redact.Mask, "[]")), value
}
