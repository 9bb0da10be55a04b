// Package markdown writes the Markdown that memkeep generates: the view of L3, the decay log, a note for MEMORY.md and
// the context for a prompt. Stored text always comes out as text, never as a heading, a link or HTML.
//
// It writes archive/ and active-context.md in the state folder, and appends to the notes file that it is given.
// Start reading at [WriteView].
package markdown

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// inline returns text for the middle of a line, with nothing in it that Markdown would act on.
func inline(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(redact.Terminal(text)), " ") {
		if strings.ContainsRune("\\`*_[]<>|&~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// fenced returns text as a code block that nothing in it can close.
func fenced(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + redact.Terminal(strings.ReplaceAll(text, "\r\n", "\n")) + "\n" + fence + "\n"
}

// cut shortens text to at most n characters.
func cut(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	return fmt.Sprintf("%.*s…", max(n-1, 0), text)
}

// Note returns a learning as one item of a list.
func Note(l schema.Learning) string {
	return fmt.Sprintf("- **%s**: %s (%s)\n", inline(l.Pattern()), inline(l.Resolution()), inline(l.ID()))
}

// decayHeader opens the decay log.
const decayHeader = "# Decay log\n\nmemkeep appends what each policy run did, and drops the older half above 1 MiB.\n"

// decayEntry returns the log of one policy run. It names learnings by id alone, so that a purge has nothing to erase here.
func decayEntry(now time.Time, changes []archiver.Change) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n## %s\n\n", now.UTC().Format("2006-01-02 15:04 UTC"))
	for _, c := range changes {
		move := ""
		if c.From != c.To {
			move = fmt.Sprintf(" %s → %s", c.From, c.To)
		}
		fmt.Fprintf(&out, "- %s%s %s: %s\n", c.Action, move, inline(c.ID), inline(c.Reason))
	}
	return out.String()
}

// Quote returns stored text as the context shows it: on one line, in at most so many characters, and between quotes
// that it cannot close.
func Quote(stored string, longest int) string { return quoted(stored, longest) }
