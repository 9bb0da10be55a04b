package match

import (
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/internal/words"
)

// fileReach is how many tokens may lie between a file and the word that says it cannot be had.
const fileReach = 5

// markSubjects finds what a message is about, where only the surroundings tell: the file that is missing, the port that
// refuses, the word after "no such table:", the numbers of an assertion.
func markSubjects(tokens []token) {
	connects := slices.ContainsFunc(tokens, func(t token) bool { return t.mentions(lists().connecting) })
	asserts := false
	for i := range tokens {
		t := &tokens[i]
		isNumber := t.kind == value && strings.Trim(t.key, "0123456789.") == ""
		switch {
		case i == 0 && lists().shells[t.key] && strings.HasPrefix(t.after, ":"):
			t.kind = place
		case isNumber && follows(tokens, i, "line"):
			tokens[i-1].kind = filler
		case t.kind == port && !connects:
			t.kind = value
		case isNumber && connects && follows(tokens, i, "port"):
			t.kind = port
		case isNumber && asserts, isNamedWord(tokens, i):
			t.kind = name
		case t.isFile && i > 0 && lists().naming[tokens[i-1].key]:
			t.kind = name
		}
		asserts = asserts || t.key == "assert" || t.key == "assert_error"
	}
	for i, t := range tokens {
		if t.kind != place && t.mentions(lists().unavailable) {
			markNearestFile(tokens, i)
		}
	}
}

// mentions reports whether the token, or a part of it, is one of the terms.
func (t token) mentions(terms map[string]bool) bool {
	if t.kind == code {
		return terms[words.Stem(t.key)]
	}
	return terms[t.key] || t.kind == exception && slices.ContainsFunc(t.parts, func(part string) bool { return terms[part] })
}

func follows(tokens []token, i int, key string) bool { return i > 0 && tokens[i-1].key == key }

// isNamedWord reports whether an ordinary word stands where a message names its subject.
func isNamedWord(tokens []token, i int) bool {
	t := tokens[i]
	if t.kind != word || isCommon(t.key) {
		return false
	}
	afterColon := strings.HasPrefix(t.before, ": ")
	endsMessage := i == len(tokens)-1 && afterColon
	isCalled := i > 0 && tokens[i-1].text == "named"
	if endsMessage || isCalled {
		return true
	}
	// jq: command not found
	standsAlone := (i == 0 || afterColon) && strings.HasPrefix(t.after, ": ")
	rest := tokens[i+1 : min(len(tokens), i+4)]
	return standsAlone && slices.ContainsFunc(rest, func(t token) bool { return t.key == "found" }) && !slices.ContainsFunc(rest, token.varies)
}

// markNearestFile makes a name of the file that the token at i speaks of.
func markNearestFile(tokens []token, i int) {
	for distance := 1; distance <= fileReach; distance++ {
		for _, j := range []int{i + distance, i - distance} {
			if j < 0 || j >= len(tokens) {
				continue
			}
			if tokens[j].isFile {
				tokens[j].kind = name
			}
			if tokens[j].isFile || tokens[j].quoted {
				return
			}
		}
	}
}
