package shell

import (
	"path"
	"slices"
	"strings"
)

// newCommand finds the program among a command's words.
func newCommand(text string, words []string) Command {
	c := Command{Text: text}
	at := skipWrappers(words)
	if at == len(words) {
		c.Launch, c.Program = words, "export" // X=1, or a bare `env`
		if len(words) == 0 || !isSetting(words[0]) {
			c.Program = ":"
		}
		return c
	}
	c.Program = plainName(words[at])
	c.Launch, c.Args = words[:at+1], words[at+1:]
	if c.Program == "docker-compose" {
		c.Program = "docker"
		c.Args = slices.Concat([]string{"compose"}, c.Args)
	}
	c.Writes = c.editedFiles()
	if isInterpreter(c.Program) && c.Writes == nil {
		c.findScript()
	}
	return c
}

// skipWrappers returns the position of the first word that is neither a setting nor a program that starts another.
func skipWrappers(words []string) int {
	wrapped := false
	for i := 0; i < len(words); i++ {
		name := plainName(words[i])
		isOption := strings.HasPrefix(words[i], "-") || strings.IndexAny(words[i], "0123456789") == 0
		switch {
		case isSetting(words[i]), wrapped && isOption:
		case oneOf(name, "sudo env time timeout nohup nice exec npx bunx uvx xvfb-run stdbuf xargs"):
			wrapped = true
		case i+2 < len(words) && oneOf(name+"-"+words[i+1], "uv-run poetry-run pipenv-run pdm-run hatch-run bundle-exec pnpm-exec"):
			wrapped = true
			i++
		default:
			return i
		}
	}
	return len(words)
}

func isSetting(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsAny(name, "-/. ")
}

// plainName gives "python" for /usr/bin/python3.12. A project's own bin/test is not the shell's test.
func plainName(program string) string {
	if strings.HasSuffix(program, "/test") && !oneOf(program, "/bin/test /usr/bin/test") {
		return "./test"
	}
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(program, `\`, "/")), ".exe")
	if bare := strings.TrimRight(name, "0123456789."); oneOf(bare, "python pip ruby php perl") {
		return bare
	}
	return name
}

func isInterpreter(program string) bool {
	return oneOf(program, "python node ruby perl php bash sh zsh")
}

// findScript makes the module or the script that an interpreter runs the command's program.
func (c *Command) findScript() {
	for i, arg := range c.Args {
		isCode := oneOf(arg, "-c -e -lc -ec --eval") && i+1 < len(c.Args)
		if isCode {
			c.takeScript(c.Args[i+1])
			return
		}
		if !strings.HasPrefix(arg, "-") {
			c.Launch = slices.Concat(c.Launch, c.Args[:i+1])
			c.Program = plainName(arg)
			c.Args = c.Args[i+1:]
			return
		}
	}
}

// takeScript notes that the command's code or input is in the command line. Code that writes may edit any file.
func (c *Command) takeScript(code string) {
	c.inline = true
	if isInterpreter(c.Program) && containsAny(code, ".write", "writeFile", "inplace", ".dump(") {
		c.Writes = append(c.Writes, "")
	}
}

// shellScript returns the line that `sh -c LINE` runs.
func (c Command) shellScript() (string, bool) {
	if !c.inline || !oneOf(c.Program, "bash sh zsh") {
		return "", false
	}
	operands := c.operands()
	if len(operands) == 0 {
		return "", false
	}
	return operands[0], true
}

// operands returns the arguments that are not options.
func (c Command) operands() []string {
	return slices.DeleteFunc(slices.Clone(c.Args), isOption)
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// verb returns the first operand, which for many tools is a subcommand.
func (c Command) verb() string {
	if i := slices.IndexFunc(c.Args, func(arg string) bool { return !isOption(arg) }); i >= 0 {
		return c.Args[i]
	}
	return ""
}

// hasAny reports whether one of the arguments is in a list.
func (c Command) hasAny(list string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool { return oneOf(arg, list) })
}

// hasLetter reports whether a group of short options, such as -rf, holds one of the letters.
func (c Command) hasLetter(letters string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		group, _, _ := strings.Cut(arg, ".")
		return isOption(group) && !strings.HasPrefix(group, "--") && strings.ContainsAny(group, letters)
	})
}

// oneOf reports whether word is in a list of words that are parted by white space.
func oneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
