package mcp

import (
	"encoding/json"
	"testing"
)

func TestArgumentsTakeTheTypesOfTheSchema(t *testing.T) {
	schema := schemaOf[struct {
		ID    string          `json:"id"`
		Tags  []string        `json:"tags"`
		Limit int             `json:"limit"`
		All   bool            `json:"all"`
		Value json.RawMessage `json:"value"`
	}](nil)
	for given, want := range map[string]string{
		`{"tags": "[\"ci\", \"a,b\"]"}`:        `{"tags":["ci","a,b"]}`,
		`{"tags": "ci, docker"}`:               `{"tags":["ci","docker"]}`,
		`{"tags": "2024"}`:                     `{"tags":["2024"]}`,
		`{"tags": "[ci"}`:                      `{"tags":"[ci"}`,
		`{"limit": " 3 ", "all": "True"}`:      `{"all":true,"limit":3}`,
		`{"limit": "three", "all": "perhaps"}`: `{"all":"perhaps","limit":"three"}`,
		`{"limit": "", "tags": null}`:          `{}`,
		`{"id": 12}`:                           `{"id":"12"}`,
		`{"id": "[1]", "value": "2"}`:          `{"id":"[1]","value":"2"}`,
		`{"id": "", "value": null}`:            `{"id":"","value":null}`,
		`{"other": "3", "unset": null}`:        `{"other":"3"}`,
		`[1]`:                                  `[1]`,
	} {
		if got := convertArguments(json.RawMessage(given), schema); string(got) != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestToolsTakeStringsForOtherTypes(t *testing.T) {
	c := connect(t, newRoot(t), "")
	c.want("add_learning", `{"pattern": "stale build", "resolution": "make clean", "tags": "[\"make\"]"}`, "id", "LRN-1")
	c.want("add_learning", `{"pattern": "slow shell", "resolution": "drop the plugin", "scope": "user"}`, "id", "USR-1")
	c.want("get_learning", `{"id": 1}`, "fields.tags", `["make"]`)
	c.want("analyze_logs", `{"text": "INFO started", "all": "true", "budget": "500"}`, "report", "started")
	c.refuses("search_memory", `{"query": "x", "limit": 1e30}`, "Next: call again")
}
