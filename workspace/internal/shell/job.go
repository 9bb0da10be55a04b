package shell

import (
	"path"
	"slices"
	"strings"
)

// Job returns the position of the command that a failure of the line is about, or -1 if the line has no command. That
// is the last one that does more than inspect files, unless the error's message names only another.
func (l Line) Job(message string) int {
	job, named := len(l.Commands)-1, -1
	for i, c := range l.Commands {
		if c.isJob() {
			job = i
		}
		if c.IsNamedIn(message) && (c.isJob() || strings.Contains(message, "not found")) {
			named = i
		}
	}
	if named >= 0 {
		return named
	}
	return job
}

// IsNamedIn reports whether a message has the program's name as a word of its own.
func (c Command) IsNamedIn(message string) bool {
	isBoundary := func(r rune) bool { return strings.ContainsRune(" :'\"`/", r) }
	return slices.Contains(strings.FieldsFunc(message, isBoundary), path.Base(c.Program))
}

// CouldNotStart reports whether an error's message says that the program itself is missing or may not run.
func (c Command) CouldNotStart(message string) bool {
	message = strings.ToLower(message)
	launcher := Command{Program: strings.ToLower(path.Base(c.launcher()))}
	program := Command{Program: strings.ToLower(c.Program)}
	for _, phrase := range []string{": command not found", ": not found", ": no such file", ": permission denied", " is not recognized"} {
		if before, _, found := strings.Cut(message, phrase); found {
			subject := before[strings.LastIndexByte(before, ' ')+1:]
			return program.IsNamedIn(subject) || launcher.IsNamedIn(subject)
		}
	}
	for _, phrase := range []string{"no module named", "command not found:", "can't open file"} {
		if _, after, found := strings.Cut(message, phrase); found {
			return program.IsNamedIn(after)
		}
	}
	return false
}

// SaysProgramIsMissing reports whether a message is a shell's, about a program that it cannot find.
func SaysProgramIsMissing(message string) bool {
	return strings.Contains(message, "command not found") || strings.HasSuffix(message, ": not found")
}

// launcher returns the program that the shell starts, which may be an interpreter.
func (c Command) launcher() string {
	if i := slices.IndexFunc(c.Launch, func(word string) bool { return !isSetting(word) }); i >= 0 {
		return c.Launch[i]
	}
	return ""
}

// Prepares reports whether the command is one that sets the scene and hardly ever fails, such as cd or mkdir.
func (c Command) Prepares() bool {
	return c.Inspects() || oneOf(c.Program, "cd export unset set source . mkdir touch chmod rm")
}

// Tests reports whether the command runs tests.
func (c Command) Tests() bool {
	if c.Prepares() {
		return false
	}
	isRunner := oneOf(c.Program, "jest mocha rspec phpunit tox nox ava karma cypress") || containsAny(c.Program, "test")
	return isRunner || c.testVerb() >= 0
}

// testVerb returns the position among the operands of the word in `go test` or `npm run test:unit`, or -1.
func (c Command) testVerb() int {
	operands := c.operands()
	for i, operand := range operands[:min(len(operands), 2)] {
		if verb, _, _ := strings.Cut(operand, ":"); oneOf(verb, "test tests") && !strings.Contains(c.Program, "test") {
			return i
		}
		if operand != "run" {
			break
		}
	}
	return -1
}

// targets returns what a command of tests is to run. None means all.
func (c Command) targets() []string {
	targets := c.operands()[c.testVerb()+1:]
	if strings.HasPrefix(c.Program, "test_") { // a file of tests that is run as a script
		targets = append(targets, c.Launch[len(c.Launch)-1])
	}
	return slices.DeleteFunc(targets, func(target string) bool { return oneOf(target, ". ./...") })
}

// SameJob reports whether a later command does what c was meant to do. unstarted says that c's program could not be
// started, so that another may stand in for it.
func (c Command) SameJob(later Command, unstarted bool) bool {
	if c.inline || later.inline || c.Reads() != later.Reads() {
		hasItsCode := len(c.Args) > 0 && !strings.HasSuffix(c.Text, " -") // and does not read it from a here-document
		return hasItsCode && c.Text == later.Text
	}
	sameTool := c.Program == later.Program || sameFamily(c.Program, later.Program)
	if c.Tests() && later.Tests() {
		ours, theirs := c.targets(), later.targets()
		runsAll := len(ours) == 0 || len(theirs) == 0
		sameTests := overlap(ours, theirs) || sameTool && runsAll
		return unstarted || sameTests
	}
	ours, theirs := c.operands(), later.operands()
	if slices.Equal(ours, theirs) {
		standsIn := unstarted && len(ours) > 0 && !later.Prepares()
		return sameTool || standsIn
	}
	if !sameTool || c.verb() != later.verb() {
		return false
	}
	return covers(ours, theirs) || covers(theirs, ours)
}

func sameFamily(a, b string) bool {
	families := []string{"npm pnpm yarn bun", "docker podman", "terraform tofu", "mvn mvnw", "gradle gradlew", "gcc g++ cc clang clang++", "make gmake"}
	return slices.ContainsFunc(families, func(family string) bool { return oneOf(a, family) && oneOf(b, family) })
}

// related reports whether two operands are the same, or one is a part of the other: a folder and a file in it, a file
// and a test in it, or a package and its -binary form.
func related(a, b string) bool {
	a = strings.TrimSuffix(path.Clean(a), "/...")
	b = strings.TrimSuffix(path.Clean(b), "/...")
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, isPrefix := strings.CutPrefix(b, a)
	return isPrefix && (rest == "" || strings.ContainsAny(rest[:1], "/.:-=@["))
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(operand string) bool { return covers(b, []string{operand}) })
}

// covers reports whether each of some has a related operand among all.
func covers(all, some []string) bool {
	for _, operand := range some {
		if !slices.ContainsFunc(all, func(other string) bool { return related(operand, other) }) {
			return false
		}
	}
	return true
}

// Method returns how a command goes about its job, whatever the files or tests that it is given. It leaves out the
// options that only change what is printed or selected.
func (c Command) Method() []string {
	method := slices.Clone(c.Launch)
	for i, word := range method {
		method[i] = strings.TrimPrefix(word, "./")
	}
	for _, arg := range c.Args {
		name, _, _ := strings.Cut(arg, "=")
		isCosmetic := oneOf(name, "-- -v -vv -vvv -q -x -s -k -run --verbose --verbosity --quiet --tb --debug --no-color -no-color")
		if !isCosmetic && (isOption(arg) || !c.Tests()) {
			method = append(method, arg)
		}
	}
	return method
}

// GoesFurther reports whether a later command for the same job adds something that may be why it worked.
func (c Command) GoesFurther(later Command) bool {
	before := c.Method()
	return slices.ContainsFunc(later.Method(), func(word string) bool { return !slices.Contains(before, word) })
}
