package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/memkeep/memkeep/search/logs"
)

// causes prints, for each archive of cases, how many lead with their cause or are rightly clean. The first line of a
// case is its exit code and, if it failed, part of the line that should lead.
func causes(archives []string, verbose bool) error {
	fmt.Printf("%-20s %6s %14s %14s %14s\n", "cases", "logs", "text alone", "with exit code", "in the pattern")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			return err
		}
		var alone, withCode, inPattern, failed int
		for _, file := range archive.Files {
			label, log, _ := strings.Cut(string(file.Data), "\n")
			number, want, _ := strings.Cut(label, " ")
			code, err := strconv.Atoi(number)
			if err != nil {
				return fmt.Errorf("read the exit code of %s: %w", file.Name, err)
			}
			unknown, known := causeOf(log, nil), causeOf(log, &code)
			alone += count(isRight(unknown, want))
			withCode += count(isRight(known, want))
			failed += count(want != "")
			inPattern += count(want != "" && strings.Contains(known.Pattern, want))
			if verbose && (!isRight(unknown, want) || !strings.Contains(known.Pattern, want)) {
				fmt.Printf("  %s: want %q, got %q; with the exit code, the pattern %q\n", file.Name, want, unknown.Message, known.Pattern)
			}
		}
		fmt.Printf("%-20s %6d %14d %14d %7d of %3d\n", filepath.Base(path), len(archive.Files), alone, withCode, inPattern, failed)
	}
	return nil
}

// causeOf returns the cause of a log, which is empty if there is none.
func causeOf(log string, exitCode *int) logs.Cluster {
	report, err := logs.Analyze(context.Background(), []logs.Input{logs.TextInput(log)}, logs.Options{ExitCode: exitCode})
	if err != nil || report.Cause() == nil {
		return logs.Cluster{}
	}
	return *report.Cause()
}

func isRight(cause logs.Cluster, want string) bool {
	if want == "" {
		return cause.Count == 0
	}
	return strings.Contains(cause.Sample, want)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
