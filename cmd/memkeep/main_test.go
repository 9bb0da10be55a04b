package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"memkeep": main}) }

// TestScripts runs the specification of the command line. Besides testscript's own commands, a script has:
//
//	exits CODE COMMAND...        runs a command that must end with that exit code
//	[!] eventually REGEXP FILE   waits until a file matches, or no longer does
//	needmodel                    skips without the embedding model, and sets $MODEL to its folder
//	database                     starts a PostgreSQL, and sets $MEMKEEP_DATABASE_URL and $PASSWORD
//
// $REPO is the root of the repository.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("REPO", repo)
			env.Setenv("TZ", "UTC")
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each command takes a second under the race detector
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".home", "cache"))
			return nil
		},
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "eventually": eventually, "needmodel": needModel, "database": database},
		UpdateScripts: os.Getenv("UPDATE_GOLDEN") != "",
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE COMMAND...")
	}
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func eventually(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: eventually REGEXP FILE")
	}
	pattern := regexp.MustCompile("(?m)" + args[0])
	var text []byte
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		path := ts.MkAbs(args[1])
		if matches, _ := filepath.Glob(path); len(matches) > 0 {
			path = matches[0]
		}
		text, _ = os.ReadFile(path)
		if len(text) > 0 && pattern.Match(text) != negated {
			return
		}
	}
	ts.Fatalf("gave up waiting on %s, which holds:\n%s", args[1], text)
}
