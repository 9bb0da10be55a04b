package mcp

import (
	"io"
	"strings"
	"testing"
)

func TestMessageFilterPassesMessagesAndAnswersTheRest(t *testing.T) {
	const ping, limit = `{"jsonrpc":"2.0","id":1,"method":"ping"}`, 100_000
	for name, tc := range map[string]struct{ before, answer string }{
		"a byte order mark":  {"\uFEFF", ""},
		"blank lines":        {"\r\n \n", ""},
		"text":               {"hello\n", `"id":null,"error":{"code":-32700`},
		"half a message":     {`{"id":"a","method":` + "\n", `"id":"a","error":{"code":-32700`},
		"no version":         {`{"id":2,"method":"ping"}` + "\n", `"id":2,"error":{"code":-32600`},
		"a batch":            {"[" + ping + "]\n", `"id":null,"error":{"code":-32600`},
		"a very long string": {`{"id":3,"params":"` + strings.Repeat("x", 3*limit) + "\"}\n", `"id":3,"error":{"code":-32600`},
	} {
		var answers strings.Builder
		passed, err := io.ReadAll(newMessageFilter(strings.NewReader(tc.before+ping+" \r\n"+ping), &answers, limit))
		got := answers.String()
		if err != nil || string(passed) != ping+"\n"+ping+"\n" || !strings.Contains(got, tc.answer) || strings.Count(got, "\n") != min(len(tc.answer), 1) {
			t.Errorf("%s: passed %.200q, answered %q, error %v", name, passed, got, err)
		}
	}
}
