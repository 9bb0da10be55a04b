package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"strings"
	"unicode"
)

// fts5 is a running sqlite3 program with the learnings in a table in memory.
type fts5 struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
}

func startFTS5(learnings iter.Seq[learning]) (*fts5, error) {
	f := &fts5{process: exec.Command("sqlite3", "-batch", "-bail", ":memory:")}
	var err error
	f.in, err = f.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := f.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	f.out = bufio.NewScanner(out)
	f.process.Stderr = f.process.Stdout
	if err := f.process.Start(); err != nil {
		return nil, err
	}
	w := bufio.NewWriter(f.in)
	fmt.Fprintln(w, "create virtual table t using fts5(id unindexed, pattern, resolution, tokenize=porter); begin;")
	for l := range learnings {
		fmt.Fprintf(w, "insert into t values (x'%x' || '', x'%x' || '', x'%x' || '');\n", l.ID, l.Pattern, l.Resolution)
	}
	_ = w.Flush() // ask reports a program that has ended
	if _, err := f.ask("commit"); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// search returns the ids of the best matches for any word of text.
func (f *fts5) search(text string, limit int) ([]string, error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return f.ask(fmt.Sprintf(`select id from t where t match '"%s"' order by rank limit %d`, strings.Join(words, `" OR "`), limit))
}

func (f *fts5) ask(sql string) ([]string, error) {
	const end = "-- end of answer --"
	fmt.Fprintf(f.in, "%s;\nselect '%s';\n", sql, end)
	var lines []string
	for f.out.Scan() {
		if f.out.Text() == end {
			return lines, nil
		}
		lines = append(lines, f.out.Text())
	}
	return nil, fmt.Errorf("sqlite3 ended: %s", strings.Join(lines, "\n"))
}

func (f *fts5) close() {
	_ = f.in.Close()
	_ = f.process.Wait()
}
