package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/memkeep/memkeep/search/logs"
)

const budget = 2000

// tally sums, over logs, how much of the failure was shown.
type tally struct{ logs, some, whole, first, cause, share, size float64 }

// outcome is how much of the failure of one log was shown.
type outcome struct {
	share        float64
	first, cause bool // some is in the first excerpt, and in the event of the cause
	size         int
}

// failures prints how often the text holds some, and all, of the labelled
// failure. Each folder is a project. The ranking is tuned on the first, third
// and so on, so the others show how it does on projects that it has not seen.
func failures(samples []sample, verbose bool) error {
	var tallies [3]tally
	project, projects := "", 0
	noise := regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|^.{0,120}?\d{4}-\d\d-\d\dT[\d:.]+Z `)
	for _, s := range samples {
		if dir := filepath.Dir(s.path); dir != project {
			project, projects = dir, projects+1
		}
		wanted := failureLines(s, noise)
		if len(wanted) == 0 {
			continue
		}
		report, err := s.analyze(logs.Options{})
		if err != nil {
			return err
		}
		text := report.Text(budget)
		opening := strings.SplitN(text, "\n== ", 3)
		var cause logs.Cluster
		if c := report.Cause(); c != nil {
			cause = *c
		}
		o := outcome{
			share: shareShown(wanted, text),
			first: shareShown(wanted, strings.Join(opening[:min(2, len(opening))], "")) > 0,
			cause: shareShown(wanted, cause.Sample) > 0,
			size:  len(text),
		}
		half := (projects + 1) % 2
		tallies[half].add(o)
		tallies[2].add(o)
		missed := o.share < 1 || !o.first || !o.cause
		if verbose && half == 0 && missed {
			fmt.Printf("  %s: %.2f of lines %d-%d, first %t, cause %t at %d: %.120s\n",
				s.path, o.share, s.labels[0], s.labels[len(s.labels)-1], o.first, o.cause, cause.FirstLine, cause.Message)
		}
	}
	fmt.Printf("%-10s %5s %6s %6s %11s %14s %6s %11s\n", "projects", "logs", "some", "all", "mean share", "first excerpt", "cause", "mean bytes")
	for i, name := range []string{"tuned on", "held out", "both"} {
		t := tallies[i]
		fmt.Printf("%-10s %5.0f %6.3f %6.3f %11.3f %14.3f %6.3f %11.0f\n",
			name, t.logs, t.some/t.logs, t.whole/t.logs, t.share/t.logs, t.first/t.logs, t.cause/t.logs, t.size/t.logs)
	}
	return nil
}

func (t *tally) add(o outcome) {
	t.logs++
	t.share += o.share
	t.size += float64(o.size)
	t.some += float64(count(o.share > 0))
	t.whole += float64(count(o.share == 1))
	t.first += float64(count(o.first))
	t.cause += float64(count(o.cause))
}

// failureLines returns the start of each labelled line that has something to say, as letters and digits.
func failureLines(s sample, noise *regexp.Regexp) map[string]bool {
	lines := strings.Split(string(s.text), "\n")
	wanted := map[string]bool{}
	for _, n := range s.labels {
		if n < 1 || n > len(lines) {
			continue
		}
		text := strings.TrimRight(noise.ReplaceAllString(lines[n-1], ""), "\r")
		key := []rune(letters(text[strings.LastIndexByte(text, '\r')+1:]))
		if len(key) >= 8 && !strings.HasPrefix(string(key), "travis_") {
			wanted[string(key[:min(len(key), 120)])] = true
		}
	}
	return wanted
}

func shareShown(wanted map[string]bool, text string) float64 {
	shown, found := letters(text), 0
	for key := range wanted {
		if strings.Contains(shown, key) {
			found++
		}
	}
	return float64(found) / float64(len(wanted))
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' {
			return r
		}
		return -1
	}, s)
}
