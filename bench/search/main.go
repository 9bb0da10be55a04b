// Command search measures memkeep's search beside SQLite FTS5.
//
//	go run ./bench/search quality [-meaning] [FOLDER...]
//	go run ./bench/search speed [-sizes 1000,100000] [-query TEXT] [FOLDER...]
//
// A folder holds learnings.jsonl, with {id, pattern, resolution} on each line, and
// queries*.jsonl, with {q, relevant}. Each may be gzipped. Both measurements run the
// memkeep program as a user would, and FTS5 through the sqlite3 program.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

const usage = "usage: go run ./bench/search quality|speed [flags] [FOLDER...]"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || args[0] != "quality" && args[0] != "speed" {
		return errors.New(usage)
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	program := flags.String("memkeep", "", "the program to measure (default: build ./cmd/memkeep)")
	meaning := flags.Bool("meaning", false, "quality: search by meaning too, with the model in your cache")
	sizes := flags.String("sizes", "1000,100000", "speed: the numbers of archived learnings; ratios are to the first")
	query := flags.String("query", "connection timeout while reading block from datanode", "speed: the words to search for")
	_ = flags.Parse(args[1:]) // exits on an error
	folders := flags.Args()
	if len(folders) == 0 {
		folders = []string{"search/testdata/ops"}
	}
	if _, err := exec.LookPath("sqlite3"); err != nil {
		return fmt.Errorf("%w: install SQLite, which is the baseline", err)
	}
	scratch, err := os.MkdirTemp("", "bench-search-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := bench{scratch: scratch, meaning: *meaning && args[0] == "quality"}
	b.program, err = measure.Program(*program, scratch)
	if err != nil {
		return err
	}
	if args[0] == "quality" {
		return b.quality(folders)
	}
	return b.speed(folders, *sizes, *query)
}

type bench struct {
	program, scratch string
	meaning          bool
}
