package logs

import (
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/match"
)

// A Matcher answers questions about error messages by the rules with which [Report.Recall] matches them. It is for one
// goroutine.
type Matcher struct{ matcher *match.Matcher }

// NewMatcher returns a Matcher that weighs words by [Memory.Rarity], which may be nil.
func NewMatcher(rarity func(term string) float64) Matcher { return Matcher{match.New(rarity)} }

// Signature returns a text that is the same for the variants of a message, which differ only in a file, a line, an id
// or a version. Another module, column, code or port gives another signature.
func (m Matcher) Signature(message string) string { return m.matcher.Signature(message) }

// IsSpecific reports whether a pattern says enough for some error to match it. "Build failed" does not.
func (m Matcher) IsSpecific(pattern string) bool { return m.matcher.IsSpecific(pattern) }

// ReadsLikeError reports whether a pattern is specific, and no mere account of an error, such as "tests fail when the
// venv is new".
func (m Matcher) ReadsLikeError(pattern string) bool {
	return m.matcher.IsSpecific(pattern) && !m.matcher.IsAccount(pattern)
}

// Affinity says how likely a learning that is worded in any way is about a failure: the summed rarity of the words
// that they share. The context is the command and the output around the message. A pattern that quotes a different
// error of the same form, or names another code or port, has no affinity.
func (m Matcher) Affinity(fix Fix, message, context string) float64 {
	const (
		sameForm, similarForm = 0.7, 0.4
		// manyWords is the affinity from which a pattern of a similar form is rather an account in other words.
		manyWords = 3
	)
	verdict := m.matcher.Event([]string{message}, message, nil).Compare(fix.Pattern)
	affinity := m.matcher.Affinity(fix.Pattern, fix.Resolution, withItsLine(message, context), context)
	quotesAnother := verdict.Form >= sameForm || verdict.Form >= similarForm && affinity < manyWords
	if verdict.Contradicts || verdict.Differs && quotesAnother {
		return 0
	}
	return affinity
}

// withItsLine returns the line of the context that holds the message, and may also name the file in which it came up.
func withItsLine(message, context string) string {
	for line := range strings.Lines(context) {
		if strings.Contains(line, message) {
			return line
		}
	}
	return message
}
