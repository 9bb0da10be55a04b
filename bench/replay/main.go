// Command replay shows what memkeep would have done for past sessions. It plays the transcripts in a folder, oldest
// first, to the hooks of an empty workspace, and prints the repeated errors, the offers and the tokens that they cost.
// From the repository's root:
//
//	go run ./bench/replay ~/.claude/projects/-home-me-shop
//
// The agents in the transcripts never saw the offers, so this counts chances to help, and not time saved.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

// A step is one line of `memkeep learn --steps`.
type step struct {
	Session  string    `json:"session"`
	Time     time.Time `json:"time"`
	Command  string    `json:"command"`
	Output   string    `json:"output"`
	ExitCode int       `json:"exit_code"`
	Edited   []string  `json:"edited"`
}

// hookInput is what Claude Code would have sent.
type hookInput struct {
	Session string `json:"session_id"`
	Input   struct {
		Command string `json:"command,omitempty"`
		File    string `json:"file_path,omitempty"`
	} `json:"tool_input"`
	Response struct {
		Stdout   string `json:"stdout"`
		ExitCode int    `json:"exit_code"`
	} `json:"tool_response"`
}

// A tally counts the runs of one kind of hook, those that had something to say, and the characters that they said.
type tally struct{ runs, answers, characters int }

func (t tally) tokens() int { return t.characters * 2 / 7 }

type replay struct {
	program, root           string
	session                 string
	starts, failures, other tally
}

func main() {
	program := flag.String("memkeep", "", "the binary to measure (default: build one)")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("name one folder of transcripts")
	}
	if err := run(*program, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(program, transcripts string) error {
	transcripts, err := filepath.Abs(transcripts)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "memkeep-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	program, err = measure.Program(program, root)
	if err != nil {
		return err
	}
	r := &replay{program: program, root: root}
	if err := os.MkdirAll(filepath.Join(root, ".antigravity", "state"), 0o777); err != nil {
		return err
	}
	learned, err := r.command("learn", "--dry-run", "--json", transcripts).Output()
	if err != nil {
		return err
	}
	if err := r.playAll(transcripts); err != nil {
		return err
	}
	count := func(key string) int64 { return gjson.GetBytes(learned, key).Int() }
	fmt.Printf("%d sessions, %d failures logged, %d repeats of an earlier session's error, %d drafts\n",
		count("sessions"), count("failures"), count("repeats"), count("drafts"))
	fmt.Printf("%-16s %8s %8s %8s\n", "", "hooks", "offers", "tokens")
	row := func(name string, t tally) { fmt.Printf("%-16s %8d %8d %8d\n", name, t.runs, t.answers, t.tokens()) }
	row("session starts", r.starts)
	row("failed commands", r.failures)
	row("other steps", r.other)
	fmt.Printf("%d tokens a session\n", (r.starts.tokens()+r.failures.tokens()+r.other.tokens())/max(r.starts.runs, 1))
	return nil
}

// command keeps the user's own learnings out of the replay.
func (r *replay) command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.program, args...)
	cmd.Dir = r.root
	cmd.Env = append(cmd.Environ(), "XDG_DATA_HOME="+r.root, "MEMKEEP_DATABASE_URL=", "MEMKEEP_HOOKS=")
	cmd.Stderr = os.Stderr
	return cmd
}

func (r *replay) playAll(transcripts string) error {
	learn := r.command("learn", "--steps", transcripts)
	lines, err := learn.StdoutPipe()
	if err != nil {
		return err
	}
	if err := learn.Start(); err != nil {
		return err
	}
	for steps := json.NewDecoder(lines); err == nil; {
		var s step
		err = steps.Decode(&s)
		if err == nil {
			err = r.play(s)
		}
	}
	if errors.Is(err, io.EOF) {
		return learn.Wait()
	}
	return errors.Join(err, learn.Process.Kill())
}

func (r *replay) play(s step) error {
	input := hookInput{Session: s.Session}
	if s.Session != r.session {
		r.session = s.Session
		if err := r.hook("SessionStart", input, s.Time, &r.starts); err != nil {
			return err
		}
	}
	if len(s.Edited) > 0 {
		var errs []error
		for _, file := range s.Edited {
			input.Input.File = file
			errs = append(errs, r.hook("PostToolUse", input, s.Time, &r.other))
		}
		return errors.Join(errs...)
	}
	input.Input.Command = s.Command
	input.Response.Stdout = s.Output
	input.Response.ExitCode = s.ExitCode
	if s.ExitCode != 0 {
		return r.hook("PostToolUse", input, s.Time, &r.failures)
	}
	return r.hook("PostToolUse", input, s.Time, &r.other)
}

func (r *replay) hook(event string, input hookInput, at time.Time, t *tally) error {
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	cmd := r.command("hook", "claude", event)
	if !at.IsZero() {
		cmd.Args = append(cmd.Args, "--now", at.Format(time.RFC3339))
	}
	cmd.Stdin = bytes.NewReader(encoded)
	reply, err := cmd.Output()
	said := gjson.GetBytes(reply, "hookSpecificOutput.additionalContext").Str
	t.runs++
	t.answers += min(len(said), 1)
	t.characters += utf8.RuneCountInString(said)
	return err
}
