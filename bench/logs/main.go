// Command logs measures analyze-logs on a folder of labelled logs. Each
// NAME.log has a NAME.labels of whole numbers beside it.
//
//	go run ./bench/logs grouping DIR   the labels give each line's true template
//	go run ./bench/logs failures DIR   the labels give the lines of the failure
//	go run ./bench/logs speed DIR      the labels are not used
//	go run ./bench/logs fixes DIR LEARNINGS.jsonl[.gz]...
//	go run ./bench/logs generate DIR   writes made-up logs for grouping
//	go run ./bench/logs causes search/logs/testdata/causes/*.txtar
//
// One file holds each measure.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memkeep/memkeep/search/logs"
)

func main() {
	verbose := flag.Bool("v", false, "list the misses")
	flag.Parse()
	if err := run(flag.Args(), *verbose); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string, verbose bool) error {
	usage := errors.New("usage: go run ./bench/logs [-v] grouping|failures|speed|fixes|generate DIR [LEARNINGS...], or causes CASES.txtar [MORE...]")
	if len(args) < 2 {
		return usage
	}
	if args[0] == "generate" {
		return generate(args[1])
	}
	if args[0] == "causes" {
		return causes(args[1:], verbose)
	}
	samples, err := load(args[1])
	if err != nil {
		return err
	}
	switch args[0] {
	case "grouping":
		return grouping(samples, verbose)
	case "failures":
		return failures(samples, verbose)
	case "speed":
		return speed(samples)
	case "fixes":
		return fixes(samples, args[2:], verbose)
	}
	return usage
}

// sample is a log with its labels.
type sample struct {
	path   string
	text   []byte
	labels []int
}

func load(dir string) ([]sample, error) {
	var samples []sample
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		name, isLog := strings.CutSuffix(path, ".log")
		if err != nil || !isLog {
			return err
		}
		s := sample{path: path}
		s.text, err = os.ReadFile(path)
		if err != nil {
			return err
		}
		s.labels, err = readLabels(name + ".labels")
		samples = append(samples, s)
		return err
	})
	if err == nil && len(samples) == 0 {
		err = fmt.Errorf("%s holds no .log file", dir)
	}
	return samples, err
}

func readLabels(path string) ([]int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var labels []int
	for word := range strings.FieldsSeq(string(text)) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		labels = append(labels, n)
	}
	return labels, nil
}

func (s sample) analyze(options logs.Options) (*logs.Report, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(s.text)), nil }
	return logs.Analyze(context.Background(), []logs.Input{{Open: open}}, options)
}
