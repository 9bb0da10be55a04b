package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts/jsonc"
	"github.com/memkeep/memkeep/internal/text"
)

// probeLimit is far above a hook's own deadline, so that a busy machine is not taken for a broken set-up.
const probeLimit = 20 * time.Second

// probe runs the server and each hook as h would, and returns the first problem of each.
func (p *Plan) probe(ctx context.Context, h hosts.Host, entry server) []Problem {
	var problems []Problem
	command := strings.Join(append([]string{entry.Command}, entry.Args...), " ")
	if entry.Command != "" && !strings.Contains(command, "${") { // only the host can expand its variables
		start := func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, entry.Command, entry.Args...) }
		if _, err := p.ask(ctx, start, p.root, ""); err != nil {
			problems = append(problems, failedProbe(h, h.Settings.ServerFile, command, err))
		}
	}
	if problem, found := p.probeHooks(ctx, h, entry.Command); found {
		problems = append(problems, problem)
	}
	return problems
}

func failedProbe(h hosts.Host, file, command string, err error) Problem {
	fix := fmt.Sprintf("correct the command in %s, or run: memkeep setup %s --command %s", file, h.Name, shellWord(thisProgram()))
	return Problem{fmt.Sprintf("`%s` %v", command, err), fix, true}
}

func (p *Plan) probeHooks(ctx context.Context, h hosts.Host, program string) (Problem, bool) {
	file, _ := p.file(h.Settings.HookFile) // the plan has read and parsed it
	doc, _ := jsonc.Parse(file.before.body(), "\n")
	input, cleanUp, err := p.sampleInput(h.Sample)
	if err != nil {
		return Problem{fmt.Sprintf("cannot try the hooks: %v", err), "let TMPDIR name a folder that can be written", false}, true
	}
	defer cleanUp()
	for _, t := range h.Settings.Triggers {
		handlers := ownHandlers(h, doc, eventList(h.Settings.Layout).Child(t.Event), []string{program, p.Program})
		getsSample := t.Event == h.Sample.Event
		for _, o := range handlers {
			command := o.launcher + o.rest
			start := func(ctx context.Context) *exec.Cmd { return shellCommand(ctx, command) }
			answer, err := p.ask(ctx, start, filepath.Join(p.root, h.Settings.HookFolder), input)
			if err == nil && getsSample && !answer.SawFailure {
				err = errors.New("did not see the sample failure that it was sent")
			}
			if err != nil {
				return failedProbe(h, file.Path, command, err), true
			}
		}
		runsForCommands := func(o ownHandler) bool { return matchesTool(o.matcher, h.Sample.Tool) }
		if getsSample && len(handlers) > 0 && !slices.ContainsFunc(handlers, runsForCommands) {
			return Problem{
				fmt.Sprintf("the %s hook does not run after commands, since its matcher leaves out %s", t.Event, h.Sample.Tool),
				fmt.Sprintf("set that matcher in %s to %q", file.Path, t.Matcher), true,
			}, true
		}
	}
	return Problem{}, false
}

func matchesTool(matcher, tool string) bool {
	matches, _ := regexp.MatchString(matcher, tool)
	return matches || matcher == "*" || tool == ""
}

// sampleInput returns the sample's payload for this project, and a function that deletes the transcript that it names.
func (p *Plan) sampleInput(sample hosts.Sample) (input string, cleanUp func(), err error) {
	f, err := os.CreateTemp("", "memkeep-sample-*.jsonl")
	if err != nil {
		return "", nil, err
	}
	cleanUp = func() { os.Remove(f.Name()) }
	_, err = f.WriteString(sample.Transcript + "\n")
	if err := errors.Join(err, f.Close()); err != nil {
		cleanUp()
		return "", nil, err
	}
	root, _ := json.Marshal(p.root)
	transcript, _ := json.Marshal(f.Name())
	return strings.NewReplacer("$ROOT", string(root), "$TRANSCRIPT", string(transcript)).Replace(sample.Payload), cleanUp, nil
}

// ask runs a registered command as a probe. Its error continues a sentence that starts with the command.
func (p *Plan) ask(ctx context.Context, start func(context.Context) *exec.Cmd, dir, input string) (hosts.ProbeAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := start(ctx)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), hosts.ProbeVariable+"=1", hosts.HooksVariable+"=", "CLAUDE_PROJECT_DIR="+p.root, "GEMINI_PROJECT_DIR="+p.root)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	stdout, err := cmd.Output()
	complaint := text.OneLine(stderr.String(), 200)
	var answer hosts.ProbeAnswer
	switch {
	case ctx.Err() != nil:
		return answer, fmt.Errorf("gives no answer within %v", probeLimit)
	case err != nil:
		return answer, fmt.Errorf("fails in %s: %s", dir, cmp.Or(complaint, err.Error()))
	case json.Unmarshal(stdout, &answer) != nil || answer.Root == "":
		return answer, fmt.Errorf("does not answer as this memkeep does: %s", cmp.Or(complaint, "it may be an older one, or its output is lost"))
	case resolve(answer.Root) != p.root:
		return answer, fmt.Errorf("uses the workspace of %s", answer.Root)
	}
	return answer, nil
}
