package convert

import "strings"

// frontMatter reads the simple keys of a YAML header, and returns the line after it.
func frontMatter(lines []string) (keys map[string]string, end int) {
	if strings.TrimSpace(lines[0]) != "---" {
		return nil, 0
	}
	keys, last := map[string]string{}, ""
	var listed []string
	for i, line := range lines[1:] {
		key, value, isKey := strings.Cut(line, ":")
		switch {
		case strings.TrimSpace(line) == "---" && last != "":
			keys["tags"] += strings.Join(listed, ",")
			return keys, i + 2
		case bulletLen(line) > 0 && last != "":
			if last == "tags" {
				listed = append(listed, line[bulletLen(line):])
			}
		case isKey && !strings.ContainsAny(key, " \t#"):
			last = strings.ToLower(key)
			keys[last] = strings.Trim(value, " \t\"'")
		case indent(line) == 0 && line != "": // the dashes were a rule
			return nil, 0
		}
	}
	return nil, 0
}
