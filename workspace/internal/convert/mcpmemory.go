package convert

import (
	"strings"

	"github.com/memkeep/memkeep/schema"
)

// The reference MCP memory server keeps a graph as JSON Lines of entities and
// relations (modelcontextprotocol/servers, src/memory/index.ts).

// graph reads the same records as the server's read_graph tool returns them.
func (s *Source) graph(v schema.Value, name string) {
	s.found(MCPMemory)
	for where, entity := range s.numbered(v.Get("entities"), name+" entity") {
		s.entity(entity, where)
	}
	for where, relation := range s.numbered(v.Get("relations"), name+" relation") {
		s.relation(relation, where)
	}
}

// entity gives a learning for each observation, so that one that the server
// adds later comes in alone.
func (s *Source) entity(v schema.Value, where string) {
	s.found(MCPMemory)
	name, category := v.Get("name").Text(), v.Get("entityType").Text()
	if strings.TrimSpace(name) == "" {
		s.skip(where, "the entity has no name")
		return
	}
	var observations []string
	for o := range v.Get("observations").Elements() {
		observations = append(observations, o.Text())
	}
	if list := v.Get("observations"); !list.IsArray() && list.Text() != "" {
		observations = []string{list.Text()}
	}
	if len(observations) == 0 {
		observations = []string{category}
	}
	for _, o := range observations {
		s.add(where, learning(name, o, textField(schema.FieldCategory, category), textField(schema.FieldSource, MCPMemory)))
	}
}

func (s *Source) relation(v schema.Value, where string) {
	s.found(MCPMemory)
	from := v.Get("from").Text()
	verb := v.Get("relationType").Text()
	to := v.Get("to").Text()
	if from == "" || to == "" {
		s.skip(where, "the relation lacks an end")
		return
	}
	s.add(where, learning(from, strings.TrimSpace(verb+" "+to), textField(schema.FieldCategory, "relation"), textField(schema.FieldSource, MCPMemory)))
}
