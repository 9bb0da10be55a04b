package setup

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
)

// DefaultProgram returns the name under which a host can start this binary.
// The bare name comes first, since settings are committed and a path holds on
// one machine only.
func DefaultProgram() string {
	if _, err := exec.LookPath(serverName); err == nil {
		return serverName
	}
	return thisProgram()
}

func thisProgram() string {
	self, err := os.Executable()
	if err != nil {
		return serverName
	}
	return filepath.ToSlash(self)
}

// runnable reports whether a host that starts in root finds program. One that
// holds a variable for the host to expand is taken on trust.
func runnable(root, program string) bool {
	if strings.Contains(program, "${") {
		return true
	}
	if isRelative(program) {
		program = filepath.Join(root, program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}

// isRelative reports whether program is a path that depends on the working directory.
func isRelative(program string) bool {
	expanded := strings.HasPrefix(program, "~") || strings.Contains(program, "${")
	return strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) && !expanded
}

// programFor returns program as h can find it. A host that runs memkeep outside the project's root needs a full path.
func programFor(h hosts.Host, root, program string) string {
	if h.Settings.HookFolder != "" && isRelative(program) {
		return filepath.ToSlash(filepath.Join(root, program))
	}
	return program
}

// launcherOf returns the shell text with which a hook of h starts program.
func launcherOf(h hosts.Host, program string) string {
	if isRelative(program) {
		return rootPrefix(h) + shellWord(program)
	}
	return shellWord(program)
}

func rootPrefix(h hosts.Host) string {
	if h.Settings.RootVariable == "" {
		return ""
	}
	return `"$` + h.Settings.RootVariable + `"/`
}

func withoutRoot(h hosts.Host, launcher string) string {
	return strings.TrimPrefix(launcher, rootPrefix(h))
}

// shellWord quotes program for the shell that runs a hook.
func shellWord(program string) string {
	switch {
	case program != "" && !strings.ContainsAny(program, shellSpecials):
		return program
	case runtime.GOOS == "windows":
		return `"` + program + `"`
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
}

const shellSpecials = " \t\n\"'`$\\&|;<>()[]{}*?!#=%^"

// isShellWord reports whether shellWord could have written text.
func isShellWord(text string) bool {
	return shellWord(strings.ReplaceAll(strings.Trim(text, `'"`), `'\''`, "'")) == text
}

// launchesMemkeep reports whether the shell text before " hook" starts memkeep
// and not another tool with a subcommand of that name.
func launchesMemkeep(launcher string, programs []string) bool {
	if slices.ContainsFunc(programs, func(p string) bool { return shellWord(p) == launcher }) {
		return true
	}
	return slices.ContainsFunc(strings.Fields(strings.ReplaceAll(launcher, `\`, "/")), func(word string) bool {
		return strings.HasPrefix(strings.Trim(path.Base(word), `'"`), serverName)
	})
}
