package main

// A host is how to start one program without a person. $URL stands for the model, and $PROJECT for the project.
type host struct {
	name string
	args []string
	env  []string
	// files go into its home folder. They trust the project, and turn off updates and statistics.
	files map[string]string
	// tool is its shell tool, and arguments that tool's input, with %q for the command.
	tool, arguments string
}

var hosts = []host{{
	name: "claude", args: []string{"-p", "Go.", "--allowedTools", "Bash"},
	env:  []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	tool: "Bash", arguments: `{"command":%q}`,
}, {
	name: "codex", args: []string{"exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "Go."},
	files: map[string]string{".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = {enabled = false}
model_providers.scripted = {name = "scripted", base_url = "$URL"}
projects."$PROJECT" = {trust_level = "trusted"}
`},
	tool: "exec_command", arguments: `{"cmd":%q}`,
}, {
	name: "copilot", args: []string{"-p", "Go.", "--allow-all-tools"},
	env: []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted",
		"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=$URL", "COPILOT_PROVIDER_API_KEY=none",
	},
	files: map[string]string{".copilot/config.json": `{"trustedFolders": ["$PROJECT"]}`},
	tool:  "bash", arguments: `{"command":%q,"description":"A step"}`,
}, {
	name: "gemini", args: []string{"-m", "gemini-2.5-pro", "--yolo", "-p", "Go."},
	env: []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=none"},
	files: map[string]string{
		".gemini/trustedFolders.json": `{"$PROJECT": "TRUST_FOLDER"}`,
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`,
	},
	tool: "run_shell_command", arguments: `{"command":%q}`,
}}
