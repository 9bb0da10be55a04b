package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An archive has learnings in a number of wordings. A look-up costs more the more of them share its words.
type archive struct{ learnings, wordings int }

// newSubject makes a workspace with an archive and its index.
func newSubject(program, root string, a archive) (*subject, error) {
	entries := make([]string, a.learnings)
	for n := range entries {
		wording := "lost its lease"
		if kind := n % a.wordings; kind > 0 {
			wording = fmt.Sprintf("did%s its part%[1]s", word(kind))
		}
		entries[n] = fmt.Sprintf(`{"id":"LRN-%d","pattern":"worker%[1]d %s on queue%[1]d","resolution":"drain queue%[1]d"}`, n+1, wording)
	}
	state := filepath.Join(root, ".antigravity", "state")
	if err := os.MkdirAll(state, 0o777); err != nil {
		return nil, err
	}
	content := `{"version":"1.0","learnings":[` + "\n" + strings.Join(entries, ",\n") + "\n]}\n"
	if err := os.WriteFile(filepath.Join(state, "archived_memory.json"), []byte(content), 0o666); err != nil {
		return nil, err
	}
	s := &subject{program: program, root: root, cpu: make([][]time.Duration, len(calls)), wall: make([][]time.Duration, len(calls))}
	for _, args := range [][]string{{"init"}, {"add", "--pattern", "cache is down", "--resolution", "restart redis"}, {"search", "--lexical", "lease"}} {
		if out, err := s.command(args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w: %s", args[0], err, out)
		}
	}
	return s, nil
}

// fillErrorLog has the workspace learn far more sessions and errors than its log keeps, and returns how many errors stay.
func (s *subject) fillErrorLog() (int, error) {
	const sessions, distinct = 8000, 6000
	dir := filepath.Join(s.root, "transcripts")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return 0, err
	}
	for n := range sessions {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%05d.jsonl", n)), []byte(transcript(n, word(n%distinct))), 0o666); err != nil {
			return 0, err
		}
	}
	if out, err := s.command("learn", dir).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("learn: %w: %s", err, out)
	}
	out, err := s.command("errors", "--json").Output()
	logged := int(gjson.GetBytes(out, "errors.#").Int())
	if err == nil && (logged > distinct/2 || logged < distinct/10) {
		err = fmt.Errorf("the error log holds %d of %d errors, so it is not at its bound", logged, distinct)
	}
	return logged, err
}

// transcript is a session of Codex that meets a missing module and installs it.
func transcript(session int, module string) string {
	const ran = `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution",` +
		`"command":["sh","-c",%q],"exit_code":%d,"aggregated_output":%q}}}` + "\n"
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":"past%d","cwd":"/project"}}`+"\n", session) +
		fmt.Sprintf(ran, "pytest", 1, "ModuleNotFoundError: No module named 'lib"+module+"'") +
		fmt.Sprintf(ran, "pip install lib"+module, 0, "") +
		fmt.Sprintf(ran, "pytest", 0, "3 passed")
}

// word spells n in letters, since errors that differ only in a number are the same error.
func word(n int) string {
	return strings.Map(func(digit rune) rune { return 'k' + digit - '0' }, strconv.Itoa(n))
}
