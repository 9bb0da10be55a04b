package statepath

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/memkeep/memkeep/schema"
)

// Set returns m with the value at a path of names and indexes joined by dots.
func Set(m schema.Memory, path string, value schema.Value) (schema.Memory, error) {
	if err := checkPath(m.Fields, path); err != nil {
		return m, err
	}
	fields, err := setRaw(m.Fields, path, value)
	if err != nil {
		return m, refuse("", "set %s: %w", path, err)
	}
	after := m
	after.Fields = fields
	after, err = keepLock(m, after, path)
	if err != nil {
		return m, err
	}
	return checkHealth(m, after)
}

func setRaw(fields schema.Value, path string, value schema.Value) (schema.Value, error) {
	text, err := sjson.SetRaw(string(fields), path, string(value))
	if err != nil {
		return "", err
	}
	if len(text) > largestState {
		return "", fmt.Errorf("the state would be larger than %d MiB", largestState>>20)
	}
	return schema.ParseValue(text)
}

// keepLock carries the infra lock over into a new handoff, and refuses any other change to it.
func keepLock(before, after schema.Memory, path string) (schema.Memory, error) {
	was := before.Fields.Get("context_handoff")
	now := after.Fields.Get("context_handoff")
	if now != was && !now.IsObject() {
		return before, refuse("set one name in it, such as context_handoff.notes", "set %s: context_handoff must be an object", path)
	}
	if lock := was.Get("infra_lock"); lock != "" && now.Get("infra_lock") == "" {
		after.Fields = after.Fields.With("context_handoff", now.With("infra_lock", lock))
	}
	if !after.InfraLock().Equal(before.InfraLock()) {
		return before, refuse("use `memkeep lock acquire` and `memkeep lock release`", "set %s: that would change the infra lock", path)
	}
	return after, nil
}

// checkHealth refuses a new health that the protocol does not have, and spells any other as the protocol does.
func checkHealth(before, after schema.Memory) (schema.Memory, error) {
	was := before.Fields.Get("health_status")
	now := after.Fields.Get("health_status")
	newOverall := now.Get("overall") != was.Get("overall")
	newShape := now != was && !now.IsObject()
	if !newOverall && !newShape {
		return after, nil
	}
	health, err := schema.ParseHealth(after.Health())
	if err != nil {
		return before, refuse("", "set health_status.overall: %w", err)
	}
	after.Fields = after.Fields.With("health_status", now.With("overall", schema.String(string(health))))
	return after, nil
}

// escapedDot stands for `\.` while a path is split.
const escapedDot = "\x00"

// checkPath refuses what sjson would read as a query, and what belongs to other operations.
func checkPath(fields schema.Value, path string) error {
	names := strings.Split(strings.ReplaceAll(path, `\.`, escapedDot), ".")
	if slices.Contains(names, "") || strings.ContainsAny(path, "*?#|@"+escapedDot) {
		return refuse(`a dot in a name is written \.`, "set %.80q: a path is names and indexes joined by dots, such as context_handoff.vpc_id", path)
	}
	switch strings.ToLower(strings.NewReplacer("_", "", `\`, "", ":", "").Replace(names[0])) {
	case "recentlearnings", "learnings":
		return refuse("use `memkeep add`, `forget` or `pin`", "set %s: learnings are not set this way", path)
	case "revision", "lastupdated", "updatedby":
		return refuse("", "set %s: memkeep keeps that field itself", path)
	}
	return checkIndexes(fields, names, path)
}

// checkIndexes refuses an index past the end of a list, since filling the gap could take gigabytes.
func checkIndexes(fields schema.Value, names []string, path string) error {
	for i, name := range names {
		parent := gjson.Get(string(fields), strings.ReplaceAll(strings.Join(names[:i], "."), escapedDot, `\.`))
		isNumber := strings.Trim(name, "0123456789") == ""
		if i == 0 || parent.IsObject() || !isNumber {
			continue
		}
		if n, err := strconv.Atoi(name); err != nil || n > len(parent.Array()) {
			return refuse("the index -1 appends; a name made of digits is written :123", "set %s: the index %.20s is past the end of its list", path, name)
		}
	}
	return nil
}
