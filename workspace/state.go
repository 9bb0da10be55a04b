package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const longestPath = 1024

// State returns the value at a gjson path in memory.json, such as health_status.overall, or the whole document for "".
// A path that leads nowhere gives the empty Value.
func (w *Workspace) State(path string) (schema.Value, error) {
	if len(path) > longestPath {
		return "", access.Fail(ErrBadRequest, "", "read the state: the path is longer than %d bytes", longestPath)
	}
	// Each list, object and modifier that a path builds can multiply the size of the answer.
	const mostBuilders, mostCommas = 6, 18
	if strings.Count(path, "[")+strings.Count(path, "{")+strings.Count(path, "@") > mostBuilders || strings.Count(path, ",") > mostCommas {
		return "", access.Fail(ErrBadRequest, "pipe `memkeep state get` to jq instead",
			"read the state: a path has at most %d of [, { and @, and %d commas", mostBuilders, mostCommas)
	}
	var value schema.Value
	err := w.access.View(access.Anyone, func(tx *store.Tx) error {
		if value = redact.Value(tx.Memory().Value()); path != "" {
			value, _ = schema.ParseValue(gjson.Get(string(value), path).Raw)
		}
		return nil
	})
	return value, err
}

// SetState sets the value at a path of names and indexes joined by dots, and last_updated and updated_by with it.
// The text is read as JSON if it is that, and otherwise as a string. Learnings and the infra lock have their own
// operations. It returns the value as stored.
func (w *Workspace) SetState(ctx context.Context, path, text string) (schema.Value, error) {
	value, err := w.stateValue(path, text)
	if err != nil {
		return "", err
	}
	_, err = w.access.Update(ctx, schema.MayState, func(tx *store.Tx) error {
		before := tx.Memory()
		after, err := withState(before, path, value)
		if err != nil {
			return err
		}
		tx.SetFields(after.Fields, fmt.Sprintf("set %s to %.80s", path, value))
		tx.Touch(w.access.Persona) // also for the same value: somebody has confirmed it
		return nil
	})
	return value, err
}

func (w *Workspace) stateValue(path, text string) (schema.Value, error) {
	if len(text) > schema.MaxLearningSize || len(path) > longestPath {
		return "", access.Fail(ErrBadRequest, "", "set the state: a value has %d KiB at most, and a path %d bytes", schema.MaxLearningSize>>10, longestPath)
	}
	value := schema.String(text)
	if json.Valid([]byte(text)) {
		var err error
		if value, err = schema.ParseValue(text); err != nil {
			return "", access.Fail(ErrBadRequest, "", "set %s: %w", path, err)
		}
	}
	if health, err := schema.ParseHealth(value.Text()); err == nil && path == "health_status.overall" {
		value = schema.String(string(health))
	}
	if clean := redactNamed(path, value); clean != value {
		w.access.Warnf("redacted a secret: record where a secret lives, never its value")
		value = clean
	}
	return value, nil
}

// redactNamed redacts a value in view of the name that it is stored under, as in db.password or db.passwords.0.
func redactNamed(path string, value schema.Value) schema.Value {
	path = strings.TrimRight(path, ".-0123456789")
	name := path[strings.LastIndexByte(path, '.')+1:]
	return redact.Value(schema.Object(schema.Member{Name: name, Value: value})).Members()[0].Value
}

func withState(m schema.Memory, path string, value schema.Value) (schema.Memory, error) {
	if err := checkStatePath(m.Fields, path); err != nil {
		return m, err
	}
	text, err := sjson.SetRaw(string(m.Fields), path, string(value))
	after := m
	if err == nil {
		after.Fields, err = schema.ParseValue(text)
	}
	if err == nil && len(text) > schema.MaxMemorySize/4 {
		err = fmt.Errorf("the state would be larger than %d MiB", schema.MaxMemorySize/4>>20)
	}
	if err != nil {
		return m, access.Fail(ErrBadRequest, "", "set %s: %w", path, err)
	}
	if old, now := m.Fields.Get("context_handoff"), after.Fields.Get("context_handoff"); now != old && !now.IsObject() {
		return m, access.Fail(ErrBadRequest, "set one name in it, such as context_handoff.notes", "set %s: context_handoff must be an object", path)
	} else if lock := old.Get("infra_lock"); lock != "" && now.Get("infra_lock") == "" { // a new handoff does not drop the lock
		after.Fields = after.Fields.With("context_handoff", now.With("infra_lock", lock))
	}
	if !after.InfraLock().Equal(m.InfraLock()) {
		return m, access.Fail(ErrBadRequest, "use `memkeep lock acquire` and `memkeep lock release`", "set %s: that would change the infra lock", path)
	}
	if old, now := m.Fields.Get("health_status"), after.Fields.Get("health_status"); now.Get("overall") != old.Get("overall") || now != old && !now.IsObject() {
		health, err := schema.ParseHealth(after.Health())
		if err != nil {
			return m, access.Fail(ErrBadRequest, "", "set health_status.overall: %w", err)
		}
		after.Fields = after.Fields.With("health_status", now.With("overall", schema.String(string(health))))
	}
	return after, nil
}

// checkStatePath refuses what sjson would read as a query, what belongs to other operations, and an index so far past
// the end of a list that filling the gap would take gigabytes.
func checkStatePath(fields schema.Value, path string) error {
	const stand = "\x00" // for an escaped dot, while the path is split
	names := strings.Split(strings.ReplaceAll(path, `\.`, stand), ".")
	if slices.Contains(names, "") || strings.ContainsAny(path, "*?#|@"+stand) {
		return access.Fail(ErrBadRequest, `a dot in a name is written \.`, "set %.80q: a path is names and indexes joined by dots, such as context_handoff.vpc_id", path)
	}
	switch strings.ToLower(strings.NewReplacer("_", "", `\`, "", ":", "").Replace(names[0])) {
	case "recentlearnings", "learnings":
		return access.Fail(ErrBadRequest, "use `memkeep add`, `forget` or `pin`", "set %s: learnings are not set this way", path)
	case "revision", "lastupdated", "updatedby":
		return access.Fail(ErrBadRequest, "", "set %s: memkeep keeps that field itself", path)
	}
	for i, name := range names {
		parent := gjson.Get(string(fields), strings.ReplaceAll(strings.Join(names[:i], "."), stand, `\.`))
		if i == 0 || parent.IsObject() || strings.Trim(name, "0123456789") != "" {
			continue
		}
		if n, err := strconv.Atoi(name); err != nil || n > len(parent.Array()) {
			return access.Fail(ErrBadRequest, "the index -1 appends; a name made of digits is written :123", "set %s: the index %.20s is past the end of its list", path, name)
		}
	}
	return nil
}
