package mcp

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Budgets are in tokens. The highest stays below the 10,000 at which hosts start to cut a result.
const (
	defaultBudget = 2000
	leastBudget   = 200
	mostBudget    = 8000
)

// budgetOf bounds what the model asked for, which is 0 if it did not.
func budgetOf(asked int) int { return min(max(cmp.Or(asked, defaultBudget), leastBudget), mostBudget) }

// bytesIn counts 3.5 bytes as a token.
func bytesIn(tokens int) int { return tokens * 7 / 2 }

// boundary returns the start of the character at offset, or the nearer end of text.
func boundary(text string, offset int) int {
	offset = min(max(offset, 0), len(text))
	for 0 < offset && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// withWarnings puts the warnings under a result that is sent as text.
func (n notices) withWarnings(text string) string {
	return strings.Join(append([]string{text}, n.Warnings...), "\nWarning: ")
}
