package convert

import "strings"

// indent counts a tab as four spaces. It stops far beyond any real depth, since an item's is asked for on each of its lines.
func indent(line string) int {
	line = line[:min(len(line), 100)]
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(lead) + 3*strings.Count(lead, "\t")
}

// headingOf returns the level and the title of a heading, or 0.
func headingOf(line string) (level int, title string) {
	if summary, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(line), "<details>"), "<summary>"); ok {
		tags := strings.NewReplacer("</summary>", "", "<b>", "", "</b>", "", "<strong>", "", "</strong>", "", "<code>", "`", "</code>", "`")
		return summaryLevel, strings.TrimSpace(tags.Replace(summary))
	}
	text := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(text, "#")
	level = len(text) - len(rest)
	isSetOff := rest == "" || indent(rest) > 0
	if level == 0 || level > 6 {
		return 0, ""
	}
	if indent(line) > 3 || !isSetOff {
		return 0, ""
	}
	if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") { // but not the # of C#
		rest = open
	}
	return level, strings.TrimSpace(rest)
}

func isThematicBreak(line string) bool {
	return len(line) >= 3 && strings.ContainsAny(line[:1], "-=*_") && strings.Trim(line, line[:1]+" ") == ""
}

// bulletLen is the length of the bullet or number that opens a list item, with the space around it.
func bulletLen(line string) int {
	text := strings.TrimLeft(line, " \t")
	rest := strings.TrimLeft(text, "0123456789")
	isNumbered := rest != text
	signs := []string{"-", "*", "+", "•"}
	if isNumbered {
		signs = []string{".", ")"}
	}
	for _, sign := range signs {
		after, ok := strings.CutPrefix(rest, sign)
		isEmptyItem := after == "" && !isNumbered
		if ok && (indent(after) > 0 || isEmptyItem) {
			return len(line) - len(strings.TrimLeft(after, " \t"))
		}
	}
	return 0
}

// fenceOf returns the code fence that line opens with, if any.
func fenceOf(line string) string {
	line = strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") { // code within a line
		return ""
	}
	return line[:len(line)-len(info)]
}

func closesFence(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}

// closingFence returns the index of the line that closes the fence at open, or len(lines).
func closingFence(lines []string, open int) int {
	fence := fenceOf(lines[open])
	for i := open + 1; i < len(lines); i++ {
		if closesFence(lines[i], fence) {
			return i
		}
	}
	return len(lines)
}

// boldText returns the text of a line that is all in bold.
func boldText(line string) (string, bool) {
	inner, opens := strings.CutPrefix(line, "**")
	inner, closes := strings.CutSuffix(strings.TrimSuffix(inner, ":"), "**")
	return strings.TrimSuffix(inner, ":"), opens && closes && !strings.Contains(inner, "**")
}

// cutLinks returns a line without its links, how many it had, and whether all lead to files or headings nearby.
func cutLinks(line string) (rest string, links int, allLocal bool) {
	var kept strings.Builder
	allLocal = true
	for {
		before, inside, opens := strings.Cut(line, "[")
		end := "]("
		if strings.HasPrefix(inside, "[") { // [[a wiki's link]]
			end = "]]"
		}
		_, after, closes := strings.Cut(inside, end)
		if !opens || !closes {
			return kept.String() + line, links, allLocal
		}
		if end == "](" {
			var target string
			target, after, _ = strings.Cut(after, ")")
			allLocal = allLocal && !strings.Contains(target, "://")
		}
		kept.WriteString(before)
		links++
		line = after
	}
}

// isLinkLine reports whether a line only points elsewhere: it is links and a few words, or a link to a file and
// what is in it.
func isLinkLine(line string) bool {
	line = strings.Trim(line[bulletLen(line):], "* |")
	rest, links, allLocal := cutLinks(line)
	switch {
	case links == 0:
		return strings.HasPrefix(line, "@") && isMarkdown(line) && !strings.Contains(line, " ") // an agent's include
	case !allLocal:
		return len(words(rest)) == 0
	}
	description := strings.TrimLeft(rest, "* ")
	isDescribed := strings.HasPrefix(line, "[") && description != strings.TrimLeft(description, separators+"|(")
	return isDescribed || len(words(rest)) <= 3
}
