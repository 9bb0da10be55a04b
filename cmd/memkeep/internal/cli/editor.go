package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace"
)

// editInEditor lets the user change a learning in a text editor. If the result is refused, the file stays.
func (a *app) editInEditor(ctx context.Context, w *workspace.Workspace, id string) ([]workspace.Change, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !isTerminal(a.stdin) {
		return nil, &usageError{"edit: there is no terminal for an editor", "give --pattern, --resolution, --tag or --error"}
	}
	shown, err := w.Show(ctx, id)
	if err != nil {
		return nil, err
	}
	before := formOf(shown.Learning)
	path, err := writeTemporary(before.String())
	if err != nil {
		return nil, err
	}
	var changes []workspace.Change
	edit, err := a.fillIn(before, editor, path)
	if err == nil {
		edit.Base = workspace.EditVersion(shown.Learning)
		changes, err = w.Edit(ctx, id, edit)
	}
	if saved, _ := os.ReadFile(path); err != nil && len(saved) > 0 && string(saved) != before.String() {
		a.notef("your text is kept in %s\n", path)
		return nil, err
	}
	_ = os.Remove(path) // the system clears what is left in its temporary folder
	return changes, err
}

func writeTemporary(content string) (path string, err error) {
	f, err := os.CreateTemp("", "memkeep-*.txt")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(content)
	return f.Name(), errors.Join(err, f.Close())
}

// fillIn runs the editor on the form at path, and returns what the user changed.
func (a *app) fillIn(before form, editor, path string) (workspace.Edit, error) {
	cmd := editorCommand(editor, path)
	cmd.Stdin = a.stdin
	cmd.Stdout = a.stdout
	cmd.Stderr = a.stderr
	if !isTerminal(a.stdout) { // the result may be piped
		cmd.Stdout = a.stderr
	}
	if err := cmd.Run(); err != nil {
		return workspace.Edit{}, fmt.Errorf("edit: the editor failed, so nothing was changed: %w", err)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return workspace.Edit{}, err
	}
	after, err := before.parse(schema.DecodeText(string(saved)))
	return before.editTo(after), err
}

// editorCommand takes the editor as git does: a command that may have arguments, such as "code --wait".
func editorCommand(editor, path string) *exec.Cmd {
	if runtime.GOOS != "windows" {
		return exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path)
	}
	editor = cmp.Or(strings.TrimSpace(editor), "notepad")
	program, arguments, _ := strings.Cut(editor, " ")
	if quoted, ok := strings.CutPrefix(editor, `"`); ok {
		program, arguments, _ = strings.Cut(quoted, `"`)
	}
	return exec.Command(program, append(strings.Fields(arguments), path)...)
}

// The sections of a form.
const (
	patternSection = iota
	resolutionSection
	tagsSection
	errorsSection
)

var sectionTitles = [...]string{"pattern", "resolution", "tags, with commas", "errors, one a line"}

// A form is a learning as text for an editor.
type form struct {
	rule     string // opens each section's heading, and occurs in none of the texts
	sections [len(sectionTitles)]string
}

func formOf(l schema.Learning) form {
	f := form{rule: "==="}
	for i, content := range []string{l.Pattern(), l.Resolution(), strings.Join(l.Tags(), ", "), strings.Join(l.Errors(), "\n")} {
		f.sections[i] = strings.TrimSpace(strings.ReplaceAll(content, "\r\n", "\n"))
		for strings.Contains(content, f.rule) {
			f.rule += f.rule
		}
	}
	return f
}

func (f form) heading(section int) string { return f.rule + " " + sectionTitles[section] }

func (f form) String() string {
	var out strings.Builder
	for i, content := range f.sections {
		out.WriteString(f.heading(i) + "\n" + content + "\n\n")
	}
	return out.String()
}

// parse reads what was saved of the form. A section that was deleted with its heading is unchanged.
func (f form) parse(saved string) (form, error) {
	headings := make([]string, len(f.sections))
	for i := range headings {
		headings[i] = f.heading(i)
	}
	lines := map[int][]string{}
	section := -1
	for line := range strings.SplitSeq(strings.ReplaceAll(saved, "\r\n", "\n"), "\n") {
		if i := slices.Index(headings, strings.TrimSpace(line)); i >= 0 {
			section = i
			line = ""
		}
		if section >= 0 {
			lines[section] = append(lines[section], line)
		} else if strings.TrimSpace(line) != "" {
			return f, usagef("edit: the text does not start with a line such as %q, so nothing was changed", headings[0])
		}
	}
	for i, content := range lines {
		f.sections[i] = strings.TrimSpace(strings.Join(content, "\n"))
	}
	return f, nil
}

// editTo returns the edit that changes the sections which differ.
func (f form) editTo(after form) workspace.Edit {
	var edit workspace.Edit
	differs := func(section int) bool { return f.sections[section] != after.sections[section] }
	if differs(patternSection) {
		edit.Pattern = &after.sections[patternSection]
	}
	if differs(resolutionSection) {
		edit.Resolution = &after.sections[resolutionSection]
	}
	if differs(tagsSection) {
		edit.ReplaceTags = true
		edit.Tags = strings.FieldsFunc(after.sections[tagsSection], func(r rune) bool { return r == ',' || r == '\n' })
	}
	if differs(errorsSection) {
		edit.ReplaceErrors = true
		edit.Errors = slices.DeleteFunc(strings.Split(after.sections[errorsSection], "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	return edit
}
