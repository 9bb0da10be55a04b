package logs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/memkeep/memkeep/search/logs"
)

func input(name, text string) logs.Input {
	return logs.Input{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

func analyze(t testing.TB, text string, options logs.Options) *logs.Report {
	t.Helper()
	report, err := logs.Analyze(t.Context(), []logs.Input{input("", text)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".log")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func counts(report *logs.Report) (all []int) {
	for _, c := range report.Clusters {
		all = append(all, c.Count)
	}
	return all
}

// repeat joins n copies of a format, each with its own number.
func repeat(format string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(format, "{n}", fmt.Sprint(i+10)))
	}
	return b.String()
}

func randomWord(dice *rand.Rand) string {
	word := make([]byte, 9)
	for i := range word {
		word[i] = 'g' + byte(dice.IntN(20))
	}
	return string(word)
}

func TestEventsOfManyLinesAreOne(t *testing.T) {
	for name, event := range map[string]string{
		"python":   "Traceback (most recent call last):\n  File \"a.py\", line {n}, in f\n    g()\nKeyError: 'u{n}'\n",
		"chained":  "Traceback (most recent call last):\n  File \"a.py\", line {n}, in f\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 2, in f\nValueError: bad\n",
		"java":     "2026-02-02 10:00:{n} ERROR [main] a.B: save failed\njava.io.IOException: closed\n\tat a.B.c(B.java:{n})\nCaused by: java.net.SocketException: reset\n\t... 3 more\n",
		"go":       "panic: index out of range [{n}]\n\ngoroutine {n} [running]:\nmain.f(0x1)\n\t/src/main.go:{n} +0x1d\ncreated by main.main in goroutine 1\n\t/src/main.go:3 +0x2\n",
		"node":     "/app/a.js:{n}\nthrow e;\n^\n\nTypeError: e is undefined\n    at f (/app/a.js:{n}:1)\n",
		"rust":     "thread 'main' panicked at src/main.rs:{n}:5:\nindex out of bounds\nnote: run with `RUST_BACKTRACE=1` to see more\n",
		"rustc":    "error[E0308]: mismatched types\n --> src/main.rs:{n}:1\n  |\n{n} | let x: u8 = s;\n  |             ^ expected `u8`\n\n",
		"linter":   "F821 Undefined name `z`\n --> app.py:{n}:12\n  |\n{n} |     return z\n  |            ^\n\n",
		"memcheck": "==7{n}== Invalid write of size 4\n==7{n}==    at 0x1091{n}: f (a.c:{n})\n==7{n}==    by 0x10916A: main (a.c:3)\n",
		"javac":    "A.java:{n}: error: cannot find symbol\nfoo();\n^\n  symbol: method foo()\n",
		"ghc":      "src/A.hs:{n}:1: error:\n    Variable not in scope: x\n",
		"box":      "╷\n│ Error: Invalid reference\n│ \n│   on main.tf line {n}:\n╵\n",
		"go test":  "--- FAIL: TestSum (0.{n}s)\n    sum_test.go:{n}: got 1, want 2\n",
		"pytest":   "____ test_sum ____\n\n    def test_sum():\n>       assert 1 == {n}\nE       assert 1 == {n}\n\ntest_a.py:{n}: AssertionError\n",
		"jest":     "  ● cart › adds\n\n    expect(received).toBe(expected)\n\n      at f (a.test.js:{n}:1)\n",
		"mocha":    "  {n}) cart\n       adds an item:\n\n      AssertionError: expected 1 to equal {n}\n      at Context.<anonymous> (test/cart.js:{n}:5)\n\n",
		"rspec":    "  {n}) Cart adds an item\n     Failure/Error: expect(total).to eq({n})\n\n       expected: {n}\n            got: 1\n     # ./spec/cart_spec.rb:{n}:in `block (2 levels)'\n\n",
		"tap":      "not ok {n} - adds an item\n  ---\n  error: 'expected 1 to equal {n}'\n  ...\n",
		"unittest": "FAIL: test_sum (a.T)\n----------------------\nTraceback (most recent call last):\n  File \"a.py\", line {n}, in t\nAssertionError: 1 != {n}\n",
		"syslog":   "Feb  2 10:00:{n} box app[7]: Traceback (most recent call last):\nFeb  2 10:00:{n} box app[7]:   File \"a.py\", line 1, in f\nFeb  2 10:00:{n} box app[7]:     g()\nFeb  2 10:00:{n} box app[7]: OSError: no route\n",
	} {
		report := analyze(t, repeat(event, 7), logs.Options{All: true, LineNumbers: true})
		if !slices.Equal(counts(report), []int{7}) {
			t.Errorf("%s: got clusters %+v, want one of 7", name, report.Clusters)
			continue
		}
		c, lines := report.Clusters[0], strings.Count(strings.TrimRight(event, "\n"), "\n")+1
		if len(c.LineNumbers) != 7*lines || c.Level != "error" && c.Level != "fatal" {
			t.Errorf("%s: got level %s and %d lines, want an error of %d", name, c.Level, len(c.LineNumbers), 7*lines)
		}
	}
}

func TestInterleavedContainersKeepTheirTraces(t *testing.T) {
	c := analyze(t, fixture(t, "compose"), logs.Options{LineNumbers: true}).Clusters[0]
	if want := []int{2, 4, 6, 7}; !slices.Equal(c.LineNumbers, want) {
		t.Errorf("got lines %v of %q, want %v", c.LineNumbers, c.Template, want)
	}
}

func TestMeaningIsNeverMerged(t *testing.T) {
	for format, values := range map[string]string{
		"GET /users status %s in 5ms":           "200 201 301 404 500 502 503",
		`10.0.0.1 "GET /users HTTP/1.1" %s 12`:  "200 201 301 404 500 502 503",
		"container web exited with code %s":     "0 1 2 126 137 139 143",
		"error %s in module app":                "TS2322 TS2345 TS2304 TS1005 TS7006 TS2339",
		"%s: cannot read the value":             "KeyError NameError TypeError OSError ValueError IOException",
		"backup of volume data %s":              "succeeded failed aborted skipped started stopped",
		"replica db-1 healthy=%s":               "true false",
		"the job moved on, state=%s":            "queued running",
		"ERROR cannot read table=%s":            "orders users",
		"ERROR cannot find module '%s'":         "express react",
		"the suite ended: %s failed":            "0 3",
		`{"level":"info","msg":"x","code":%s}`:  "200 500",
		`level=error msg="no write" err="%s"`:   "EACCES ENOSPC",
		"2026-02-02 10:00:00 %s cache is stale": "INFO WARN ERROR",
	} {
		var log strings.Builder
		for value := range strings.FieldsSeq(values) {
			fmt.Fprintf(&log, format+"\n", value)
		}
		if report := analyze(t, log.String(), logs.Options{All: true}); len(report.Clusters) != report.Lines {
			t.Errorf("%q: %d lines became %d clusters", format, report.Lines, len(report.Clusters))
		}
	}
}

func TestAPlaceWithSixValuesIsMerged(t *testing.T) {
	five := "job ann is queued\njob bo is queued\njob cy is queued\njob di is queued\njob flo is queued\n"
	if got := counts(analyze(t, five, logs.Options{})); len(got) != 5 {
		t.Errorf("five values: got %v", got)
	}
	report := analyze(t, five+"job gus is queued\njob 7 is queued\n", logs.Options{LineNumbers: true})
	if c := report.Clusters[0]; c.Template != "job <*> is queued" || c.Sample != "job ann is queued" || !slices.Equal(c.LineNumbers, []int{1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("seven values: got %+v", report.Clusters)
	}
}

func TestANameJoinsTheValuesInItsPlace(t *testing.T) {
	for log, want := range map[string][]int{
		repeat("lease for web{n} renewed\n", 5) + "lease for gateway renewed\n":       {6},
		"emptied the cache 'prices'\nemptied the cache 'users'\n":                     {2},
		repeat("ERROR lease for web{n} lost\n", 5) + "ERROR lease for gateway lost\n": {1, 5},
		repeat("disk usage is {n}%\n", 5) + "disk usage is full\n":                    {1, 5},
		repeat("sent the batch {n}\n", 5) + "sent the batch 7 twice\n":                {1, 5},
	} {
		if got := counts(analyze(t, log, logs.Options{})); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("%q: got %v, want %v", log, got, want)
		}
	}
}

func TestInfoAndDebugAreListedOnRequest(t *testing.T) {
	const log = "DEBUG a\nINFO b\nplain\nWARN c\nERROR d\n"
	for all, want := range map[bool]string{false: "error warn none", true: "error warn none info debug"} {
		var levels []string
		for _, c := range analyze(t, log, logs.Options{All: all}).Clusters {
			levels = append(levels, c.Level)
		}
		if got := strings.Join(levels, " "); got != want {
			t.Errorf("all %t: got %q, want %q", all, got, want)
		}
	}
}

func TestAFloodOfDistinctLinesHidesNothing(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var log strings.Builder
	const lines = 120_000
	for i := range lines {
		switch {
		case i == lines/2:
			log.WriteString("ERROR disk full\n")
		case i%4 == 0:
			fmt.Fprintf(&log, "session of %s opened\n", randomWord(dice))
		default:
			fmt.Fprintln(&log, randomWord(dice), randomWord(dice), randomWord(dice))
		}
	}
	report := analyze(t, log.String(), logs.Options{LineNumbers: true})
	events, numbers := 0, 0
	for _, c := range report.Clusters {
		events, numbers = events+c.Count, numbers+len(c.LineNumbers)
	}
	if events != lines || numbers != lines || len(report.Clusters) > 20_010 {
		t.Errorf("got %d events and %d line numbers in %d clusters", events, numbers, len(report.Clusters))
	}
	if text := report.Text(2000); !strings.Contains(text, "60001> ERROR disk full") || !strings.Contains(text, "session of <*> opened") {
		t.Errorf("the error or the noise is missing:\n%s", text)
	}
}

func TestSeveralInputs(t *testing.T) {
	inputs := []logs.Input{input("a.log", "fine\nERROR disk full"), input("core", "\x00\x00\x00"), input("b.log", "    indented\nERROR disk full\nFATAL no route\n")}
	report, err := logs.Analyze(t.Context(), inputs, logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	text := report.Text(2000)
	for _, want := range []string{"core: skipped: binary data", "5 lines in 3 files", "== error at b.log:2", "3> FATAL no route", "at a.log:2, 2 times, last at b.log:2"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	broken := errors.New("input/output error")
	open := func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader("fine\n"), iotest.ErrReader(broken))), nil
	}
	if _, err := logs.Analyze(t.Context(), []logs.Input{{Name: "a.log", Open: open}}, logs.Options{}); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}

func TestCancellingDoesNotWaitForAQuietPipe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer w.Close()
	open := func() (io.ReadCloser, error) { cancel(); return io.NopCloser(r), nil }
	if _, err := logs.Analyze(ctx, []logs.Input{{Open: open}}, logs.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
