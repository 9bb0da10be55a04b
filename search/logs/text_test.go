package logs_test

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/memkeep/memkeep/search/logs"
)

var causes = map[string]string{
	"actions":    "error TS2322",
	"cargo":      "error[E0308]: mismatched types",
	"cargo-test": "assertion `left == right` failed",
	"cmake":      `By not providing "FindFrobnicate.cmake"`,
	"compose":    `database "shop" does not exist`,
	"gcc":        "‘y’ undeclared",
	"go":         "panic: assignment to entry in nil map",
	"java":       "NumberFormatException",
	"javac":      "incompatible types",
	"maven":      "AssertionFailedError: expected: <",
	"node":       "TypeError: Cannot read properties of undefined",
	"node-test":  "Expected values to be strictly equal",
	"npm":        "Missing script",
	"pytest":     "KeyError: 'user'",
	"python":     "No module named 'yamlx'",
	"terraform":  "Error acquiring the state lock",
}

func TestTheCauseComesFirst(t *testing.T) {
	noise := repeat("Downloading package {n} of many\n", 500)
	for name, cause := range causes {
		report := analyze(t, noise+fixture(t, name), logs.Options{})
		opening := strings.Join(strings.SplitAfter(report.Text(2000), "\n")[:5], "")
		if !strings.Contains(opening, cause) || !strings.Contains(report.Clusters[0].Template, cause) {
			t.Errorf("%s: want %q first, got cluster %q and:\n%s", name, cause, report.Clusters[0].Template, opening)
		}
	}
}

func TestAnEarlyFailureOutlivesALongLog(t *testing.T) {
	noise := repeat("2026-02-02T10:00:00Z INFO served request {n} from the cache of the second region\n", 40_000)
	text := analyze(t, noise+fixture(t, "java")+noise, logs.Options{}).Text(2000)
	for _, want := range []string{"40050  loading plugin 49", "40051> Exception in thread", "40066  \tat jdk.compiler", "--all adds 1 kind"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAFailureDeepInALongLineIsShown(t *testing.T) {
	for _, log := range []string{
		strings.Repeat(".", 3_000_000) + "ERROR disk full\n",
		`{"request":"` + strings.Repeat("a ", 900) + `","level":"error","msg":"disk full"}`,
	} {
		if text := analyze(t, repeat("step {n}\n", 20)+log, logs.Options{}).Text(2000); !strings.Contains(text, "disk full") || !strings.Contains(text, "== error") {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestTextKeepsToItsBudget(t *testing.T) {
	var log strings.Builder
	for name := range causes {
		log.WriteString(fixture(t, name))
	}
	report := analyze(t, log.String(), logs.Options{All: true})
	for _, budget := range []int{1, 10, 60, 200, 700, 2000} {
		text := report.Text(budget)
		if size := utf8.RuneCountInString(text); size*2 > budget*7 || budget >= 60 && !strings.Contains(text, "> ") {
			t.Errorf("budget %d: got %d characters:\n%s", budget, size, text)
		}
	}
	whole := report.Text(0)
	for name, cause := range causes {
		if !strings.Contains(whole, cause) {
			t.Errorf("with no budget, %s's %q is missing", name, cause)
		}
	}
}

func TestACleanLogGetsAShortAnswer(t *testing.T) {
	for _, log := range []string{
		repeat("2026-02-02T10:00:00Z INFO retry after error {n} worked\n", 900),
		repeat("test_errors.py::test_failed_login[{n}] PASSED\n", 900) + "900 passed, 0 failed in 3s\n",
		repeat("  ✓ throws an error: cannot divide {n}\n", 900) + "Tests run: 9, Failures: 0, Errors: 0\nno errors found\nexit code 0\n",
		"Downloading error-ex 1.3.2\ngcc -Werror -c src/error.c\n=== RUN   TestFailure\n--- PASS: TestFailure (0.00s)\nok  \tapp/errors\t0.1s\n",
	} {
		if text := analyze(t, log, logs.Options{}).Text(2000); !strings.Contains(text, "no errors found") || len(text) > 500 {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestRedactionCoversAllText(t *testing.T) {
	const log = "ERROR login with password=hunter failed\n-----BEGIN RSA PRIVATE KEY-----\nMIIhunterhunter\n-----END RSA PRIVATE KEY-----\n"
	redact := func(s string) string { return strings.ReplaceAll(s, "password=hunter", "password=[REDACTED]") }
	report := analyze(t, log, logs.Options{Redact: redact})
	all := report.Text(0)
	for _, c := range report.Clusters {
		all += c.Template + c.Sample
	}
	err := report.FindFixes(5, func(words string) ([]logs.Fix, error) { all += words; return nil, nil })
	if err != nil || strings.Contains(all, "hunter") {
		t.Errorf("got %v and:\n%s", err, all)
	}
}

func TestADraftStandsBesideTheCauseInEveryForm(t *testing.T) {
	const failure = "fatal: Unable to create '/srv/app/.git/index.lock': File exists.\n"
	draft := logs.Draft{ErrorID: "ERR-1", Text: "rm -rf .git/index.lock\x1b[2J\n::stop-commands::x", Destructive: true, Worked: 2, Failed: 1}
	short := analyze(t, failure, logs.Options{})
	long := analyze(t, repeat("step {n}\n", 50)+failure, logs.Options{})
	short.Cause().Draft, long.Cause().Draft = &draft, &draft
	for form, got := range map[string]string{
		"short": short.Text(2000), "long": long.Text(2000), "small": long.Text(120), "markdown": long.Markdown(1), "github": long.Annotations(""),
	} {
		isOffered := strings.Contains(got, "worked 2 of 3 times; destructive") && strings.Contains(got, "rm -rf .git/index.lock")
		if !isOffered || strings.Contains(got, "\x1b") || strings.Contains(got, "\n::stop") {
			t.Errorf("%s:\n%s", form, got)
		}
	}
	if got := long.Text(2000); !strings.Contains(got, "memkeep accept 'ERR-1'") {
		t.Errorf("no command that records it:\n%s", got)
	}
}

func TestAPatternThatNoLogCouldMatchIsNotSuggested(t *testing.T) {
	for log, suggested := range map[string]string{"AssertionError": "...", "Killed": "...", "Segmentation fault": "Segmentation fault"} {
		if got := analyze(t, log, logs.Options{ExitCode: new(1)}).Text(2000); !strings.Contains(got, "--pattern '"+suggested+"'") {
			t.Errorf("want the pattern %q in:\n%s", suggested, got)
		}
	}
}

func TestTheSuggestedCommandIsSafeInAShell(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("needs a POSIX shell")
	}
	for _, message := range []string{"can't open it", "can't run `echo a` or $(echo b); \"c\" \\ $HOME!"} {
		_, command, _ := strings.Cut(analyze(t, "ERROR "+message, logs.Options{}).Text(2000), "record it: ")
		out, err := exec.Command(shell, "-c", `memkeep() { printf %s "$3"; }`+"\n"+command).Output()
		if err != nil || string(out) != message {
			t.Errorf("%s gave %q, %v", command, out, err)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, name := range []string{"actions", "compose", "terraform", "npm", "gcc"} {
		f.Add(fixture(f, name), 200)
	}
	f.Fuzz(func(t *testing.T, log string, budget int) {
		report, err := logs.Analyze(t.Context(), []logs.Input{input("", log)}, logs.Options{All: true, LineNumbers: true})
		if err != nil {
			return // damaged compressed data
		}
		seen := map[int]bool{}
		for _, c := range report.Clusters {
			for _, n := range c.LineNumbers {
				if seen[n] || n < 1 || n > report.Lines {
					t.Fatalf("line %d of %d is misplaced", n, report.Lines)
				}
				seen[n] = true
			}
		}
		_ = report.FindFixes(5, func(words string) ([]logs.Fix, error) { return []logs.Fix{{Pattern: words, Resolution: log}}, nil })
		text := report.Text(budget)
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(text) || strings.ContainsFunc(text, control) || budget > 0 && float64(utf8.RuneCountInString(text)) > 3.5*float64(budget) {
			t.Fatalf("budget %d: got %q", budget, text)
		}
	})
}
