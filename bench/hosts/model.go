package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// A model answers in the streaming APIs of Anthropic, OpenAI and Google. It calls the host's shell tool with each of
// its commands in turn, and then says that it is done.
type model struct {
	host host

	mu       sync.Mutex
	commands []string
	calls    int
	last     string // the last request that offered the shell tool, which holds the whole conversation
}

func (m *model) script(commands ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commands = commands
	m.last = ""
}

func (m *model) conversation() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

// next returns the arguments of the next call as JSON, or "" for none. Hosts also ask for titles and the like.
func (m *model) next(request string) (arguments string, serial int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	if !strings.Contains(request, `"`+m.host.tool+`"`) {
		return "", m.calls
	}
	m.last = request
	if len(m.commands) == 0 {
		return "", m.calls
	}
	arguments = fmt.Sprintf(m.host.arguments, m.commands[0])
	m.commands = m.commands[1:]
	return arguments, m.calls
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	arguments, serial := m.next(string(request))
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fmt.Sprintf(format, args...))
	}
	switch {
	case strings.Contains(r.URL.Path, "/messages"):
		block := `{"type":"text","text":""}`
		delta := `{"type":"text_delta","text":"Done."}`
		stop := "end_turn"
		if arguments != "" {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, serial, m.host.tool)
			delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, arguments)
			stop = "tool_use"
		}
		send("message_start", `,"message":{"id":"m%d","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, serial)
		send("content_block_start", `,"index":0,"content_block":%s`, block)
		send("content_block_delta", `,"index":0,"delta":%s`, delta)
		send("content_block_stop", `,"index":0`)
		send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop)
		send("message_stop", "")
	case strings.Contains(r.URL.Path, "/responses"):
		item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
		if arguments != "" {
			item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%q}`, serial, m.host.tool, arguments)
		}
		send("response.output_item.done", `,"item":%s`, item)
		send("response.completed", `,"response":{"id":"r%d"}`, serial)
	default:
		part := `{"text":"Done."}`
		if arguments != "" {
			part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, m.host.tool, arguments)
		}
		fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}]}`+"\n\n", part)
	}
}
