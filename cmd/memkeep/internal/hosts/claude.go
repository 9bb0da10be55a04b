package hosts

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/memkeep/memkeep/internal/disk"
)

func claude() Host {
	settings := []string{".claude/settings.local.json", ".claude/settings.json", "~/settings.json"}
	return Host{
		Name: "claude", Title: "Claude Code",
		Next: "start a new session, and approve the memkeep server when Claude Code asks",
		Settings: Settings{
			ServerFile: ".mcp.json",
			HookFile:   ".claude/settings.json", Layout: Grouped,
			Triggers: []Trigger{
				{"SessionStart", "", 5},
				{"SubagentStart", "", 5},
				{"PostToolUse", "Write|Edit|MultiEdit|Bash|PowerShell", 5},
				{"PostToolUseFailure", "Bash|PowerShell", 5},
				{"SessionEnd", "", 5},
			},
			RootVariable: "CLAUDE_PROJECT_DIR", RootOnly: true,
			Switches: []Switch{
				{settings, "disableAllHooks", "true"},
				{settings, "env.MEMKEEP_HOOKS", "off"},
				{settings, "disabledMcpjsonServers", "memkeep"},
			},
			// A new CLAUDE.md would stop Claude Code from reading the user's AGENTS.md.
			RuleFiles: []string{"CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/memkeep.md"},
			Home:      Home{"CLAUDE_CONFIG_DIR", ".claude"},
		},
		Sample: Sample{
			Event: "PostToolUseFailure", Tool: "Bash",
			Payload: `{"cwd":$ROOT,"tool_name":"Bash","tool_input":{"command":"make"},"error":"Exit code 1\nError: a sample"}`,
		},
		read: readClaude, reply: replyClaude,
		transcripts: transcriptFormat{
			patterns:   []string{"projects/*/*.jsonl", "projects/*/*/subagents/*.jsonl"},
			recognizes: func(r payload) bool { return r.has("sessionId") && r.has("type") },
			newReader:  newClaudeReader,
		},
	}
}

// readSession reads what Claude Code, Codex and Gemini CLI have in common.
func readSession(event string, in payload) Call {
	call := Call{Dirs: []string{in.text("cwd")}, Session: Session{in.text("session_id"), in.text("agent_id")}}
	switch {
	case event == "SessionStart" && in.text("source") == "compact":
		call.Events = []Event{{Kind: SessionCompacted}}
	case event == "SessionStart" || event == "SubagentStart":
		call.Events = []Event{{Kind: SessionStarted}}
	case event == "SessionEnd":
		call.Events = []Event{{Kind: SessionEnded}}
	}
	return call
}

func readClaude(event string, in payload) Call {
	// Cursor and Copilot CLI run Claude Code's hooks too, with fields of their own.
	if in.has("cursor_version") {
		return borrowedBy(cursor(), readCursor(event, in))
	}
	if in.has("tool_result") || in.has("timestamp") && !in.has("transcript_path") {
		call := readCopilot(event, in)
		call.reply = replyCopilot
		return borrowedBy(copilot(), call)
	}
	call := readSession(event, in)
	input := in.object("tool_input")
	switch {
	case event == "PostToolUse":
		call.Events = claudeSuccess(input, in.object("tool_response"))
	case event == "PostToolUseFailure" && !input.has("file_path") && !in.get("is_interrupt").Bool():
		call.Events = claudeFailure(input.text("command"), in.text("error"))
	}
	return call
}

// borrowedBy returns a call that h made to another host's hook. It is empty if h has memkeep's hooks of its own, so
// that each event counts once.
func borrowedBy(h Host, call Call) Call {
	call.From = h.Name
	for _, dir := range call.Dirs {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			hooks, _, _ := disk.Read(filepath.Join(dir, h.Settings.HookFile), 1<<20)
			if strings.Contains(hooks, " hook "+h.Name+" ") {
				return Call{}
			}
		}
	}
	return call
}

func claudeSuccess(input, response payload) []Event {
	switch command := input.text("command"); {
	case command == "":
		return filesEdited(input.text("file_path"))
	case response.get("interrupted").Bool():
		return nil
	case response.has("backgroundTaskId"):
		return sentToBackground(command)
	default:
		output, exitCode := shellResult(response)
		return commandEnded(command, savedOutput(response.text("persistedOutputPath"), output), exitCode)
	}
}

// shellResult reads the result of a command that the host counts as a success: its output, or an object that holds it.
// Some scripts report an error on stderr and still exit 0, so the code is then left unknown.
func shellResult(result payload) (output string, exitCode *int) {
	if !result.get("@this").IsObject() {
		return string(result), new(0)
	}
	stderr := result.text("stderr")
	output = strings.TrimSpace(cmp.Or(result.text("stdout"), result.text("output")) + "\n" + stderr)
	exitCode = cmp.Or(result.number("exit_code", "exitCode"), new(0))
	if *exitCode == 0 && soundsFailed(stderr) {
		return output, nil
	}
	return output, exitCode
}

func soundsFailed(stderr string) bool {
	const ending = 2000
	end := strings.ToLower(stderr[max(len(stderr)-ending, 0):])
	for _, word := range []string{"error", "err!", "fail", "fatal", "panic", "exception", "denied", "refused", "not found", "no such"} {
		if strings.Contains(end, word) {
			return true
		}
	}
	return false
}

func claudeFailure(command, message string) []Event {
	status, output, _ := strings.Cut(message, "\n")
	code, exited := strings.CutPrefix(status, "Exit code ")
	if !exited {
		return commandEnded(command, message, new(1))
	}
	events := commandEnded(command, output, parseCode(code))
	events[0].EndLost = claudeLostEnd(output)
	return events
}

// claudeLostEnd reports whether a failed command wrote more than Claude Code keeps. It keeps the first 30,000
// characters, and then cuts out their middle and says how much that was.
func claudeLostEnd(output string) bool {
	const kept, marker = 30_000, 100
	if !strings.Contains(output, " characters truncated] ...") {
		return false
	}
	match := regexp.MustCompile(`\.\.\. \[(\d+) characters truncated\]`).FindStringSubmatch(output)
	if match == nil {
		return false
	}
	cut, _ := strconv.Atoi(match[1])
	length := utf8.RuneCountInString(output) + cut
	return kept <= length && length <= kept+marker
}

// replyClaude is also the form that Codex and Gemini CLI read.
func replyClaude(event, text string) any {
	type output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	return struct {
		Output output `json:"hookSpecificOutput"`
	}{output{event, text}}
}

func newClaudeReader(t *Transcript) recordReader {
	inputs := map[string]payload{} // of the calls that have no result yet, by id
	return func(record payload) (events []Event) {
		if kind := record.text("type"); kind != "assistant" && kind != "user" {
			return nil
		}
		t.note(Session{record.text("sessionId"), record.text("agentId")}, record.text("cwd"))
		for _, block := range record.list("message.content") {
			switch block.text("name") {
			case "Bash", "PowerShell", "Write", "Edit", "MultiEdit":
				inputs[block.text("id")] = block.object("input")
			}
			id := block.text("tool_use_id")
			if input, called := inputs[id]; called && id != "" {
				delete(inputs, id)
				events = append(events, claudeResult(input, block, record.object("toolUseResult"))...)
			}
		}
		return events
	}
}

func claudeResult(input, block, details payload) []Event {
	shown := block.text("content")
	if block.get("content").IsArray() {
		shown = strings.Join(block.texts("content.#.text"), "\n")
	}
	switch {
	case !block.get("is_error").Bool():
		return claudeSuccess(input, cmp.Or(details, payload(shown)))
	case input.has("command") && strings.HasPrefix(shown, "Exit code "):
		return claudeFailure(input.text("command"), shown)
	}
	return nil // the call was refused or interrupted
}
