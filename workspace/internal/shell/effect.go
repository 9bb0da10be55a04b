package shell

import (
	"path"
	"slices"
	"strings"
)

// Inspects reports whether the command is one of the utilities that show or edit files, such as ls, grep and sed.
// When one fails, that is mostly its answer: there is no such file, or no such line.
func (c Command) Inspects() bool {
	if c.Program == "find" {
		return !c.hasAny("-delete") && !c.hasAny("rm chmod chown")
	}
	return c.Program == "" || oneOf(c.Program, `: [ true false test echo printf sleep wait exit pwd whoami id uname hostname date
		ls tree cat nl head tail less more wc sort uniq cut tr column tee diff cmp file stat du df free ps pgrep top lsof ss netstat
		grep egrep fgrep rg ag fd sed awk jq yq xxd od hexdump strings basename dirname realpath readlink
		which type whereis command printenv locale man history clear patch apply_patch memkeep`)
}

func (c Command) isJob() bool { return !c.Inspects() }

// Reads reports whether the command changes nothing, apart from the files that it [Command.Writes].
func (c Command) Reads() bool {
	const verbs = `status log logs diff show list ls ps get describe inspect info view version help search freeze blame grep
		rev-parse ls-files top explain whoami outdated why`
	operands := c.operands()
	switch {
	case c.Inspects(), c.inline, c.hasAny("--help --version --dry-run --collect-only"):
		return true
	case oneOf(c.Program, "curl ping dig nslookup nc"):
		return !c.hasAny("-X -d --data -o -O --output -T")
	case oneOf(c.Program, "mkdir touch rm cd chmod make"):
		return false
	case c.Program == "git" && oneOf(c.verb(), "branch remote tag"), c.Program == "go" && c.verb() == "env":
		return len(operands) == 1
	case c.Program == "go" && c.verb() == "get":
		return false
	case len(operands) == 0:
		return c.hasAny("-v -V -h -version")
	}
	isGroup := len(operands) > 1 && oneOf(operands[0], "compose container image config state stash mod")
	return oneOf(operands[0], verbs) || isGroup && oneOf(operands[1], verbs)
}

// editedFiles returns the files that the program itself edits.
func (c Command) editedFiles() []string {
	operands := c.operands()
	inPlace := c.hasLetter("i") || c.hasAny("--in-place")
	switch {
	case oneOf(c.Program, "sed perl") && inPlace:
		files := slices.DeleteFunc(operands, func(arg string) bool { return arg == "" })
		if len(files) < 2 {
			return []string{""}
		}
		return slices.DeleteFunc(files[1:], func(arg string) bool { return strings.ContainsAny(arg, " |;") || strings.HasPrefix(arg, "s/") })
	case c.Program == "tee":
		return operands
	case oneOf(c.Program, "patch apply_patch ed vi vim nano"):
		return []string{""}
	case oneOf(c.Program, "cp mv") && len(operands) > 1:
		return slices.DeleteFunc(operands[len(operands)-1:], isNoCode)
	case c.Program == "rm":
		return slices.DeleteFunc(operands, isNoCode)
	case c.Program == "git" && c.verb() == "checkout":
		if slices.Contains(operands, ".") {
			return []string{""}
		}
		return slices.DeleteFunc(operands, isNoCode)
	case c.Program == "git" && oneOf(c.verb(), "apply restore revert stash") && !c.Reads():
		return []string{""}
	}
	return nil
}

func isNoCode(file string) bool {
	const extensions = ".c .cc .cpp .cs .ex .go .h .hpp .java .js .jsx .kt .mjs .php .pl .py .rb .rs .scala .sh .swift .tf .ts .tsx .vue"
	return !oneOf(path.Ext(file), extensions)
}

// Destroys reports whether the command may delete something that cannot be had again, or override a safeguard.
func (c Command) Destroys() bool {
	text := strings.ToLower(c.Text)
	if containsAny(text, "drop table", "drop database", "drop schema", "truncate ", "delete from", "flushall", "flushdb", "rm -rf", "rm -fr") {
		return true
	}
	switch c.Program {
	case "rm", "shred", "dd", "dropdb", "kill", "pkill", "killall", "fuser":
		return true
	case "git":
		forces := oneOf(c.verb(), "push clean checkout switch branch") && c.hasLetter("fD")
		discardsEdits := c.verb() == "checkout" && c.hasAny("-- .") || c.verb() == "restore" && !c.hasAny("--staged")
		if forces || discardsEdits || c.hasAny("--hard --force --force-with-lease --delete clear") {
			return true
		}
	case "helm":
		if c.verb() == "uninstall" {
			return true
		}
	case "docker", "podman":
		if c.hasAny("down") && c.hasAny("-v --volumes") {
			return true
		}
	}
	return c.hasAny("destroy -destroy force-unlock delete -delete --delete prune purge drop rm rmi flush db:reset db:drop") ||
		c.hasAny("migrate db") && c.hasAny("reset")
}

// A FileKind says what an edit of a file means for an error that then clears.
type FileKind int

// The kinds of file.
const (
	Source        FileKind = iota // the edit was ordinary work
	Configuration                 // or dependencies: the edit may be the fix
	Irrelevant                    // output, notes, and memkeep's own files
)

// KindOf tells a file's kind by its path.
func KindOf(file string) FileKind {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name, extension := path.Base(file), path.Ext(file)
	isOutput := strings.HasPrefix(file, "/dev/") || oneOf(extension, ".log .out .tmp .md")
	switch {
	case file == "":
		return Source
	case isOutput, strings.Contains(file, ".antigravity/"):
		return Irrelevant
	case containsAny("/"+file, "/testdata/", "/fixtures/", "/__snapshots__/"):
		return Source
	case name[0] == '.', strings.HasPrefix(file, "/etc/"), containsAny(name, ".config.", "dockerfile"):
		return Configuration
	case extension == ".txt" && containsAny(file, "requirements", "constraints", "cmakelists"):
		return Configuration
	case oneOf(extension, ".json .jsonc .yaml .yml .toml .ini .cfg .conf .env .properties .lock .mod .sum .work .gradle .tfvars .csproj .gemspec"):
		return Configuration
	case oneOf(name, "makefile gemfile pipfile procfile pom.xml settings.xml setup.py build.gradle.kts mix.exs config"):
		return Configuration
	}
	return Source
}

// FailsAsAnswer reports whether the command's failure only says how things are, and calls for no fix: that ls or rm
// finds no such file, or grep no such line.
func (c Command) FailsAsAnswer(message string) bool {
	if c.CouldNotStart(message) || oneOf(c.Program, "jq yq") {
		return false
	}
	isMissing := strings.Contains(strings.ToLower(message), "no such file")
	return c.Inspects() || isMissing && oneOf(c.Program, "cd rm rmdir touch mv cp")
}

// Commits reports whether the command stages, commits or pushes work.
func (c Command) Commits() bool { return c.Program == "git" && oneOf(c.verb(), "add commit push") }
