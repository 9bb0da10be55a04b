package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestReadme runs the README's console examples as a script, beside a watch on a copy of the example workspace. Each line
// of output that the README shows must be printed; ages and confidences may differ.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	script.WriteString(`[windows] skip 'needs sh and signals'
[!exec:git] skip 'needs git, which has the example as it was before anybody tried it'
exec sh -c 'git -C "$REPO" archive HEAD .antigravity testdata | tar x || cp -R "$REPO/.antigravity" "$REPO/testdata" .'
exec sh -c 'exec memkeep watch 2>watch.log' &
eventually watching watch.log
`)
	commands, varying := 0, regexp.MustCompile(`confidence [01]\\\.\d\d|\w+ old`)
	for _, block := range regexp.MustCompile("(?s)```console\r?\n(.*?)```").FindAllSubmatch(readme, -1) {
		for line := range strings.Lines(string(block[1])) {
			line = strings.TrimRight(line, "\r\n")
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				commands++
				fmt.Fprintf(&script, "exec sh -c %s\n", quote(command+" 2>&1"))
			} else if line != "" && line != "..." {
				fmt.Fprintf(&script, "stdout %s\n", quote("^"+varying.ReplaceAllString(regexp.QuoteMeta(line), ".*")+"$"))
			}
		}
	}
	if commands == 0 {
		t.Fatal("the README has no console examples")
	}
	script.WriteString("kill -INT\nwait\n")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "README.txtar"), []byte(script.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	repo := os.DirFS("../..")
	pages, _ := fs.Glob(repo, "docs/*.md")
	designPages, _ := fs.Glob(repo, "docs/design/*.md")
	link, dropped := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w #\n-]`)
	for _, page := range slices.Concat(pages, designPages, []string{"README.md"}) {
		text, err := fs.ReadFile(repo, page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			path := page
			if m[1] != "" {
				path = filepath.ToSlash(filepath.Join(filepath.Dir(page), m[1]))
			}
			if _, err := fs.Stat(repo, path); err != nil {
				t.Errorf("%s links to %s: %v", page, m[1], err)
			}
			target, _ := fs.ReadFile(repo, path)
			anchors := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if m[2] != "" && !strings.Contains(anchors, "#-"+m[2]+"\n") {
				t.Errorf("%s links to the missing section %s#%s", page, m[1], m[2])
			}
		}
	}
}
