package web

import (
	"strings"
	"testing"
)

func TestCommandsInAResolution(t *testing.T) {
	for text, want := range map[string]string{
		"increase memory limit":           "increase memory limit",
		"Run: git rebase --onto main a b": "Run: <git rebase --onto main a b>",
		"Run `make gen`, then `make`":     "Run <make gen>, then <make>",
		"First:\n```sh\na\nb\n```\nDone.": "First:[a\nb]Done.",
		"Do this:\n$ npm ci\nand wait":    "Do this:[npm ci]and wait",
		"go mod tidy":                     "<go mod tidy>",
		"Run: pip install -e .":           "Run: <pip install -e .>",
		"CGO_ENABLED=0 go build ./...":    "<CGO_ENABLED=0 go build ./...>",
		"restart the worker":              "restart the worker",
		"Upgrade eslint together":         "Upgrade eslint together",
		"an odd ` tick":                   "an odd ` tick",
	} {
		var got strings.Builder
		for _, s := range resolutionSpans(text) {
			switch {
			case s.Block:
				got.WriteString("[" + s.Text + "]")
			case s.Code:
				got.WriteString("<" + s.Text + ">")
			default:
				got.WriteString(s.Text)
			}
		}
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", text, got.String(), want)
		}
	}
}
