package convert

import (
	"strings"
	"unicode"
)

// A role is what a labelled part of an entry says.
type role int

const (
	noRole      role = iota
	detailRole       // context, status and the like
	dateRole         // when the entry was made
	tagsRole         // its tags
	summaryRole      // what it is about
	causeRole        // why it went wrong
	problemRole      // what went wrong, in the writer's words
	errorRole        // the message itself
	fixRole          // what solved it
)

// isEssential reports whether only an account of a problem has such a part.
func (r role) isEssential() bool { return r >= causeRole }

// statesProblem reports whether such a part can open an account.
func (r role) statesProblem() bool { return r == problemRole || r == errorRole }

// roleOf returns the role of a label as [cutLabel] gives it.
func roleOf(label string) role {
	switch label {
	case "error", "error message", "error output", "error text", "error log", "exact error", "exception", "stack trace", "traceback",
		"failure", "fehler", "fehlermeldung", "erreur", "erro", "errore", "ошибка", "错误", "错误信息", "报错", "エラー":
		return errorRole
	case "pattern", "problem", "symptom", "symptoms", "issue", "bug", "what", "what happened", "what failed", "what went wrong",
		"mistake", "q", "question", "problema", "problème", "síntoma", "síntomas", "symptôme", "проблема",
		"问题", "现象", "症状", "問題":
		return problemRole
	case "cause", "causes", "root cause", "root cause analysis", "diagnosis", "ursache", "causa", "причина", "原因", "根因":
		return causeRole
	case "fix", "fixes", "fix applied", "fixed by", "how to fix", "solution", "solutions", "resolution", "workaround", "remedy",
		"what worked", "suggested action", "corrective action", "a", "answer", "lösung", "solución", "solução", "soluzione",
		"решение", "解决", "解决方案", "解决方法", "修复", "建议修复", "解決策", "対処":
		return fixRole
	case "summary", "description", "摘要":
		return summaryRole
	case "date", "logged", "date discovered", "discovered", "first seen", "timestamp", "created", "datum", "fecha", "日期":
		return dateRole
	case "tags":
		return tagsRole
	case "context", "details", "metadata", "status", "priority", "severity", "area", "impact", "environment", "command",
		"file", "files", "files changed", "related files", "related", "see also", "reproduction", "steps to reproduce",
		"prevention", "verification", "notes", "note", "lesson", "learned", "why", "where", "reason", "how to apply",
		"what didn't work", "note for next time", "decision", "rationale", "consequences", "alternatives", "上下文", "元数据":
		return detailRole
	}
	return noRole
}

// plainLabel strips a label of its markup, its number, and the words that do not change its role:
// "**Suggested Fix 2 (preferred)**" gives "fix".
func plainLabel(label string) string {
	if end := strings.IndexAny(label, "(/&"); end > 0 {
		label = label[:end]
	}
	label = strings.ToLower(strings.TrimFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && r != '`' }))
	first, rest, _ := strings.Cut(label, " ")
	switch first {
	case "the", "suggested", "possible", "proposed", "recommended", "quick", "likely", "suspected", "common":
		if roleOf(rest) != noRole {
			return rest
		}
	}
	return label
}

// cutLabel splits a line such as "**Fix**: restart it" into its plain label and the rest.
func cutLabel(line string) (label, rest string) {
	const longest = 40
	start := line[:min(len(line), longest)]
	end := strings.IndexAny(start, ":：")
	if end < 0 && strings.HasPrefix(start, "**") && strings.Contains(start, " (") { // a remark can make a label long
		end = strings.Index(line[:min(len(line), 4*longest)], ":**")
	}
	if end < 0 {
		if bold, ok := boldText(line); ok && len(line) <= longest {
			return plainLabel(bold), ""
		}
		return "", line
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(line[end:], ":"), "：")
	if strings.Count(line[:end], "**") == 1 {
		rest = strings.TrimPrefix(rest, "**")
	}
	return plainLabel(line[:end]), strings.TrimSpace(rest)
}

// lineRole returns the role of the label that a line or a list item opens with.
func lineRole(line string) role {
	label, _ := cutLabel(line[bulletLen(line):])
	return roleOf(label)
}

// headingRole returns the role of a heading that names a part of an entry, as "Suggested Fix" and "Cause: a full disk" do.
// "Error: no such file" is the title of an entry, and has none.
func headingRole(title string) role {
	label, rest := cutLabel(title + ":")
	r := roleOf(label)
	if strings.Trim(rest, ": ") != "" && r != fixRole && r != causeRole {
		return noRole
	}
	return r
}
