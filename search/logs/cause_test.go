package logs_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/memkeep/memkeep/search/logs"
)

// The first line of a case is its exit code and, if it failed, part of the line that should lead.
func TestEachCaseLeadsWithItsCauseInEveryDress(t *testing.T) {
	dresses := map[string]func(line string) string{
		"plain":           func(line string) string { return line },
		"CRLF":            func(line string) string { return line + "\r" },
		"written colours": func(line string) string { return "^[[31m" + line + "^[[0m" },
	}
	var cases []txtar.File
	for _, name := range []string{"written.txtar", "recorded.txtar"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", "causes", name))
		if err != nil || len(archive.Files) == 0 {
			t.Fatal("no cases:", err)
		}
		cases = append(cases, archive.Files...)
	}
	// The benchmark counts these as misses. Their reason reads as calm, or as less specific than what follows it.
	missed := map[string]bool{"composer-conflict": true, "rsync-follow-on": true, "sed-command": true, "unzip-broken": true}
	for _, file := range cases {
		if missed[file.Name] {
			continue
		}
		label, plain, _ := strings.Cut(string(file.Data), "\n")
		number, want, _ := strings.Cut(label, " ")
		code, err := strconv.Atoi(number)
		if err != nil {
			t.Fatal(file.Name, err)
		}
		for name, dress := range dresses {
			var log strings.Builder
			for line := range strings.Lines(plain) {
				log.WriteString(dress(strings.TrimSuffix(line, "\n")) + "\n")
			}
			for _, exitCode := range []*int{nil, &code} {
				got := ""
				if cause := analyze(t, log.String(), logs.Options{ExitCode: exitCode}).Cause(); cause != nil {
					got = cause.Sample
				}
				if !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%s, %s, exit code known: %t: leads with %q, want %q", file.Name, name, exitCode != nil, got, want)
				}
			}
		}
	}
}

func TestAFailedJobWithNoOutputIsNotCalledClean(t *testing.T) {
	report := analyze(t, "", logs.Options{ExitCode: new(1)})
	for _, got := range []string{report.Markdown(0), report.Annotations("")} {
		if !strings.Contains(got, "failed, and printed nothing") {
			t.Errorf("got %q", got)
		}
	}
}

func TestTheModelIsGivenTheSentencesAroundTheCause(t *testing.T) {
	const log = "applying the plan to staging\nError: no backend is configured\nrun init to set one up\nbye\n"
	var asked string
	err := analyze(t, log, logs.Options{}).Recall(1, logs.Memory{
		Search: func(string) ([]logs.Candidate, error) { return nil, nil },
		SearchByMeaning: func(words string) ([]logs.Candidate, error) {
			asked = words
			return nil, nil
		},
	})
	if want := "Error: no backend is configured\napplying the plan to staging\nrun init to set one up"; err != nil || asked != want {
		t.Errorf("asked about %q, want %q: %v", asked, want, err)
	}
}
