package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts/jsonc"
)

// serverName is the key under which every host lists the MCP server.
const serverName = "memkeep"

// Variables returns the names of the variables that the server reads. Set-up has a host pass them on, if it would not.
func Variables() []string {
	return []string{
		"MEMKEEP_PERSONA", "MEMKEEP_DATABASE_URL", "MEMKEEP_WORKSPACE", "STM_TTL_DAYS", "XDG_CACHE_HOME", "XDG_DATA_HOME",
		"MEMKEEP_EMBEDDINGS_URL", "MEMKEEP_EMBEDDINGS_MODEL", "MEMKEEP_EMBEDDINGS_KEY",
		"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE",
		"PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY",
	}
}

// IsPlaceholder reports whether a variable's value is only set-up's reference to it. A host passes that on when the
// variable is not set.
func IsPlaceholder(name, value string) bool {
	return slices.ContainsFunc(hosts.All(), func(h hosts.Host) bool {
		return h.Settings.Variable != "" && value == fmt.Sprintf(h.Settings.Variable, name)
	})
}

// A server is memkeep's entry in a list of MCP servers.
type server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
	// Passed are the variables that Codex passes on: names, or tables with a name.
	Passed []any `json:"-" toml:"env_vars"`
}

// serverList reads and edits the list of MCP servers in one file format.
type serverList interface {
	// find returns memkeep's entry, and whether there is one.
	find(text string) (server, bool, error)
	// add creates the entry. Of an entry that exists it changes the program and adds the missing [Variables], so the
	// user's own arguments and environment stay.
	add(program string) edit
	remove() edit
}

func serversOf(h hosts.Host) serverList {
	if strings.HasSuffix(h.Settings.ServerFile, ".toml") {
		return tomlServers{}
	}
	return jsonServers{h.Settings.Variable}
}

type jsonServers struct {
	variable string // see [hosts.Settings]
}

func (jsonServers) entry() jsonc.Path { return jsonc.Path{"mcpServers", serverName} }

func (s jsonServers) find(text string) (server, bool, error) {
	doc, err := jsonc.Parse(text, "\n")
	if err != nil {
		return server{}, false, err
	}
	found := server{Command: doc.String(s.entry().Child("command"))}
	for _, arg := range doc.Children(s.entry().Child("args")) {
		found.Args = append(found.Args, doc.String(arg))
	}
	return found, doc.Has(s.entry()), nil
}

func (s jsonServers) add(program string) edit {
	return editJSON(func(doc *jsonc.Document) {
		switch command := s.entry().Child("command"); doc.String(command) {
		case program:
		case "":
			doc.Set(s.entry(), server{Command: program, Args: []string{"mcp"}})
		default:
			doc.Set(command, program)
		}
		if s.variable == "" {
			return
		}
		for _, name := range Variables() {
			if path := s.entry().Child("env", name); !doc.Has(path) {
				doc.Set(path, fmt.Sprintf(s.variable, name))
			}
		}
	})
}

// adopt copies memkeep's entry from the text of another file, unless there is an entry already.
func (s jsonServers) adopt(from string) edit {
	return editJSON(func(doc *jsonc.Document) {
		source, err := jsonc.Parse(from, "\n")
		if err == nil && source.Has(s.entry()) && !doc.Has(s.entry()) {
			doc.Set(s.entry(), source.JSON(s.entry()))
		}
	})
}

func (s jsonServers) remove() edit {
	return editJSON(func(doc *jsonc.Document) { deleteAndPrune(doc, s.entry()) })
}

// addManifest declares the folder of the server's file to be a plugin.
func addManifest() edit {
	return editJSON(func(doc *jsonc.Document) {
		if name := (jsonc.Path{"name"}); !doc.Has(name) {
			doc.Set(name, serverName)
		}
	})
}

func removeManifest() edit {
	return editJSON(func(doc *jsonc.Document) {
		if name := (jsonc.Path{"name"}); doc.String(name) == serverName {
			doc.Delete(name)
		}
	})
}

// editJSON turns a change to a document into an edit of its text. A document
// that the change leaves with nothing in it becomes empty text.
func editJSON(change func(*jsonc.Document)) edit {
	return func(text, eol string) (string, error) {
		doc, err := jsonc.Parse(text, eol)
		if err != nil {
			return "", err
		}
		before, _ := doc.Text()
		change(doc)
		after, err := doc.Text()
		switch {
		case err != nil:
			return "", err
		case after == before:
			return text, nil
		case strings.Join(strings.Fields(after), "") == "{}":
			return "", nil
		}
		return after, nil
	}
}

// deleteAndPrune deletes path, then each of its parents that this leaves bare.
func deleteAndPrune(doc *jsonc.Document, path jsonc.Path) {
	for doc.Has(path) {
		doc.Delete(path)
		path = path[:len(path)-1]
		if len(path) == 0 || !doc.Bare(path) {
			return
		}
	}
}
