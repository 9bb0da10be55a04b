package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlServers is Codex's list of servers: the tables below [mcp_servers].
type tomlServers struct{}

const tomlServer = `[mcp_servers.memkeep]
command = %s
args = ["mcp"]
env_vars = [%s]
`

// tomlStatement is a table header or an assignment.
type tomlStatement struct {
	key        []string // in full, from the root
	start, end int      // its whole lines
	value      unstable.Range
}

func (tomlServers) find(text string) (server, bool, error) {
	var config struct {
		Servers map[string]server `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(text), &config); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(at.Error(), "toml: "))
		}
		return server{}, false, err
	}
	entry, found := config.Servers[serverName]
	return entry, found, nil
}

func (s tomlServers) add(program string) edit {
	return func(text, eol string) (string, error) {
		entry, found, err := s.find(text)
		if err != nil {
			return "", err
		}
		// Codex hands a server only the variables that its entry lists.
		missing := slices.DeleteFunc(Variables(), func(name string) bool { return slices.Contains(entry.Passed, any(name)) })
		if entry.Command == program && len(missing) == 0 {
			return text, nil
		}
		own, err := ownStatements(text)
		if err != nil {
			return "", err
		}
		quoted, _ := json.Marshal(program) // a JSON string is a TOML basic string
		names := withEOL(tomlNames(missing), eol)
		if !found {
			return appendBlock(text, withEOL(fmt.Sprintf(tomlServer, quoted, names+"\n"), eol), eol), nil
		}
		command, hasCommand := statementOf(own, "command")
		if !hasCommand {
			return "", fmt.Errorf("line %d: memkeep's entry has no line of its own that says command = %s", lineAt(text, own[0].start), quoted)
		}
		if entry.Command != program {
			return s.add(program)(text[:command.value.Offset]+string(quoted)+text[command.value.Offset+command.value.Length:], eol)
		}
		return passVariables(text, eol, own, names), nil
	}
}

// passVariables adds names to the start of the entry's env_vars, or else adds that list before its command.
func passVariables(text, eol string, own []tomlStatement, names string) string {
	if list, found := statementOf(own, "env_vars"); found {
		inside := list.start + strings.IndexByte(text[list.start:], '[') + 1
		return text[:inside] + names + text[inside:]
	}
	command, _ := statementOf(own, "command")
	line := text[command.start:command.value.Offset]
	keyPrefix := strings.TrimRight(line[:max(strings.LastIndex(line, "command"), 0)], `"'`) // of a dotted key
	return text[:command.start] + keyPrefix + "env_vars = [" + names + eol + "]" + eol + text[command.start:]
}

// tomlNames writes names as items of a list. Each line of them starts with a line end, and ends with a comma.
func tomlNames(names []string) string {
	var items strings.Builder
	for line := range slices.Chunk(names, 5) {
		items.WriteString("\n  \"" + strings.Join(line, `", "`) + `",`)
	}
	return items.String()
}

func statementOf(own []tomlStatement, key string) (tomlStatement, bool) {
	for _, st := range own {
		if slices.Equal(st.key[2:], []string{key}) {
			return st, true
		}
	}
	return tomlStatement{}, false
}

func (s tomlServers) remove() edit {
	return func(text, _ string) (string, error) {
		if _, found, err := s.find(text); !found {
			return text, err
		}
		own, err := ownStatements(text)
		for _, st := range slices.Backward(own) {
			text = cutBlock(text, st.start, st.end)
		}
		return text, err
	}
}

// ownStatements returns the statements of memkeep's entry in valid TOML. They
// include the tables that Codex adds below it, such as a tool's approval.
func ownStatements(text string) ([]tomlStatement, error) {
	var own []tomlStatement
	for _, st := range tomlStatements(text) {
		switch {
		case st.key[0] != "mcp_servers":
		case len(st.key) == 1 && st.value != (unstable.Range{}):
			return nil, fmt.Errorf("line %d: mcp_servers is an inline table, which cannot be extended; write each server as [mcp_servers.NAME]",
				lineAt(text, st.start))
		case len(st.key) > 1 && st.key[1] == serverName:
			own = append(own, st)
		}
	}
	return own, nil
}

func tomlStatements(text string) []tomlStatement {
	var (
		all    []tomlStatement
		table  []string
		parser unstable.Parser
	)
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		var st tomlStatement
		span := node.Raw
		if node.Kind == unstable.KeyValue {
			st.key = slices.Clone(table)
			st.value = node.Value().Raw
		}
		for keys := node.Key(); keys.Next(); {
			st.key = append(st.key, string(keys.Node().Data))
			if node.Kind != unstable.KeyValue {
				table, span = st.key, keys.Node().Raw
			}
		}
		st.start = strings.LastIndexByte(text[:span.Offset], '\n') + 1
		st.end = len(text)
		if n := strings.IndexByte(text[span.Offset+span.Length:], '\n'); n >= 0 {
			st.end = int(span.Offset+span.Length) + n + 1
		}
		all = append(all, st)
	}
	return all
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
