// Package marker reads the comments <!-- RETAIN: why -->, <!-- PROMOTE --> and <!-- ACTIVE --> in Markdown text.
// A marker in a code span or a fenced block is only quoted, and does not count. The package does no I/O.
package marker

import (
	"cmp"
	"strings"
)

const (
	commentOpen  = "<!--"
	commentClose = "-->"
)

// A Set is the markers of a text. The zero Set has none.
type Set struct {
	Retain, Promote bool
	// Active counts the ACTIVE markers, since each new one restarts a learning's clock.
	Active int
	// Reason is why the text is to be retained, if a marker says.
	Reason string
}

// Add takes in the markers of a later part of the text.
func (s *Set) Add(later Set) {
	s.Retain = s.Retain || later.Retain
	s.Promote = s.Promote || later.Promote
	s.Active += later.Active
	s.Reason = cmp.Or(later.Reason, s.Reason)
}

// Find returns the markers of a text.
func Find(text string) Set {
	_, found := Cut(text)
	return found
}

// Cut returns a text without its markers and the blanks before them, and the markers. Other comments stay.
func Cut(text string) (rest string, found Set) {
	if !strings.Contains(text, commentOpen) {
		return text, Set{}
	}
	var kept strings.Builder
	copied := 0 // how much of text is in kept, or was cut
	code := codeFinder{text: text, unclosedUntil: map[int]int{}}
	for at := 0; at < len(text); {
		if !strings.HasPrefix(text[at:], commentOpen) {
			at = code.skip(at)
			continue
		}
		comment, _, closed := strings.Cut(text[at+len(commentOpen):], commentClose)
		if !closed {
			break
		}
		end := at + len(commentOpen) + len(comment) + len(commentClose)
		if inner := strings.LastIndex(comment, commentOpen); inner >= 0 { // the first opening was a stray
			at += len(commentOpen) + inner
			comment = comment[inner+len(commentOpen):]
		}
		if one := parse(comment); one != (Set{}) {
			found.Add(one)
			kept.WriteString(strings.TrimRight(text[copied:at], " \t"))
			copied = end
		}
		at = end
	}
	return kept.String() + text[copied:], found
}

// parse reads the inside of one comment.
func parse(comment string) Set {
	name, reason, _ := strings.Cut(comment, ":")
	switch strings.ToUpper(strings.TrimSpace(name)) {
	case "RETAIN":
		return Set{Retain: true, Reason: strings.TrimSpace(reason)}
	case "PROMOTE":
		return Set{Promote: true}
	case "ACTIVE":
		return Set{Active: 1}
	}
	return Set{}
}
