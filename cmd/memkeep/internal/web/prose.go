package web

import (
	"regexp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/workspace"
)

// A span is a stretch of a text that is set in one way.
type span struct {
	Text string
	// Code is true for a command, and Block for one that has lines of its own.
	Code, Block bool
	// Match is true for words that a search asked for.
	Match bool
}

var (
	// markedCode matches a fenced block, a line after a prompt, or a stretch in backticks. Each has a group for its code.
	markedCode = regexp.MustCompile("(?ms)\\n?^ *```[\\w-]*\\n(.+?)\\n *```$\\n?|\\n?^ *\\$ ([^\\n]+)\\n?|`([^`\\n]+)`")
	// bareCommand matches a line of several ASCII words that starts like a program's name, and does not end like a sentence.
	bareCommand = regexp.MustCompile(`^((?:[Rr]un:? )?)((?:[a-z./~]|\w+=)[!-~]* [ -~]*(?:[!-~]?[^.:,;?!\s]| \.+|/\.\.\.))$`)
	// proseWords are in nearly every sentence, and in hardly any command.
	proseWords = strings.Fields("a an the to and or then with it is are was for of in on as at by from not use your this that again first when after before")
	// adviceVerbs start a remedy in words, and name no common program.
	adviceVerbs = strings.Fields("add check clear delete disable enable fix increase lower pin raise rebuild reduce remove restart retry set update upgrade")
)

// codeSpans splits a text at its commands: those in backticks, in a fenced block or after "$ ".
func codeSpans(text string) []span {
	var spans []span
	at := 0
	for _, m := range markedCode.FindAllStringSubmatchIndex(text, -1) {
		const backtickGroup = 6
		group := 2 + slices.IndexFunc(m[2:], func(index int) bool { return index >= 0 })
		spans = append(spans, span{Text: text[at:m[0]]}, span{Text: text[m[group]:m[group+1]], Code: true, Block: group != backtickGroup})
		at = m[1]
	}
	spans = append(spans, span{Text: text[at:]})
	return slices.DeleteFunc(spans, func(s span) bool { return s.Text == "" })
}

// resolutionSpans is like codeSpans, but in a resolution that marks no command it finds the lines that are one.
func resolutionSpans(resolution string) []span {
	if markedCode.MatchString(resolution) {
		return codeSpans(resolution)
	}
	var spans []span
	for line := range strings.Lines(resolution) {
		m := bareCommand.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if m == nil || readsAsProse(m[1], strings.Fields(m[2])) {
			spans = append(spans, span{Text: line})
			continue
		}
		spans = append(spans, span{Text: m[1]}, span{Text: m[2], Code: true}, span{Text: line[len(m[0]):]})
	}
	return slices.DeleteFunc(spans, func(s span) bool { return s.Text == "" })
}

// readsAsProse judges the words of a line that has the form of a command. After the label "Run:" they are one.
func readsAsProse(label string, words []string) bool {
	if strings.Contains(label, ":") {
		return false
	}
	return slices.Contains(adviceVerbs, words[0]) || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(proseWords, word) })
}

// excerptSpans sets the excerpt of a search result, whose backticks may lie in different pieces.
func excerptSpans(e workspace.Excerpt) []span {
	paired := strings.Count(e.String(), "`")%2 == 0
	var spans []span
	inCode := false
	for _, piece := range e.Pieces {
		parts := []string{piece.Text}
		if paired {
			parts = strings.Split(piece.Text, "`")
		}
		for i, part := range parts {
			if i > 0 {
				inCode = !inCode
			}
			if part != "" {
				spans = append(spans, span{Text: part, Code: inCode, Match: piece.Match})
			}
		}
	}
	return spans
}
