// Package shell reads a command line as an agent typed it: which commands it holds, whether each only reads, edits
// files or changes something else, and whether two commands do the same job. It runs nothing and does no I/O.
// Start at [Parse].
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLine is the most bytes of a line that are parsed, and maxNesting the most brackets that it may open.
	maxLine    = 256 << 10
	maxNesting = 2000
	// maxShells is how many levels of `sh -c` are looked into.
	maxShells = 3
)

// A Line is a command line.
type Line struct {
	// Commands are in the order of their running. A pipeline is one command.
	Commands []Command
	// HidesExit is true if the line's exit code may not be that of its job, as after `| tail` or `|| true`.
	HidesExit bool
}

// A Command is one simple command, or a pipeline.
type Command struct {
	// Text is the command as it was written, without its redirections and the filters that follow it.
	Text string
	// Launch is what comes before the arguments: settings, wrappers such as sudo, an interpreter and the program.
	Launch []string
	// Program is the plain name of what runs: "pytest" for `X=1 python3 -m pytest`.
	Program string
	Args    []string
	// Background is true for a command that the line did not wait for.
	Background bool
	// Writes lists the files that it edits. One that cannot be named is "".
	Writes []string

	inline bool // the program's code is in the command line
}

// AsTyped returns the text by which the command can be run again in the same way.
func (c Command) AsTyped() string {
	if c.Background {
		return c.Text + " &"
	}
	return c.Text
}

// Parse reads a line of a POSIX shell or of bash. Any other line is taken as one command, split at its spaces.
func Parse(text string) Line {
	var line Line
	line.read(text, 0)
	return line
}

func (l *Line) read(text string, depth int) {
	nesting := strings.Count(text, "(") + strings.Count(text, "{")
	if len(text) > maxLine || nesting > maxNesting { // only a file's content makes a line this large
		l.Commands = append(l.Commands, Command{Writes: []string{""}})
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		l.Commands = append(l.Commands, newCommand(strings.TrimSpace(text), strings.Fields(text)))
		return
	}
	reader{Line: l, source: text, depth: depth}.statements(file.Stmts)
}

// A reader adds the commands of a syntax tree to a line.
type reader struct {
	*Line
	source string
	depth  int
}

func (r reader) text(from, to syntax.Node) string {
	end := min(int(to.End().Offset()), len(r.source))
	return r.source[min(int(from.Pos().Offset()), end):end]
}

func (r reader) statements(list []*syntax.Stmt) {
	for i, statement := range list {
		before := len(r.Commands)
		r.statement(statement)
		added := r.Commands[before:]
		onlyReads := !slices.ContainsFunc(added, Command.isJob)
		if i > 0 && onlyReads && slices.ContainsFunc(r.Commands[:before], Command.isJob) {
			r.HidesExit = true // make; echo $?
		}
	}
}

func (r reader) statement(s *syntax.Stmt) {
	before := len(r.Commands)
	switch c := s.Cmd.(type) {
	case nil:
		r.Commands = append(r.Commands, Command{Program: ":"})
	case *syntax.CallExpr:
		r.call(c, s)
	case *syntax.DeclClause:
		r.Commands = append(r.Commands, Command{Text: r.text(c, c), Program: c.Variant.Value})
	case *syntax.BinaryCmd:
		r.binary(c)
	case *syntax.Subshell:
		r.statements(c.Stmts)
	case *syntax.Block:
		r.statements(c.Stmts)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			r.statement(c.Stmt)
		}
	default:
		r.compound(c)
	}
	added := r.Commands[before:]
	for i := range added {
		added[i].Background = added[i].Background || s.Background
	}
	if len(added) > 0 {
		last := &added[len(added)-1]
		last.Writes = append(last.Writes, r.redirected(s)...)
	}
}

func (r reader) call(call *syntax.CallExpr, s *syntax.Stmt) {
	var words []string
	for _, assignment := range call.Assigns {
		words = append(words, r.text(assignment, assignment))
	}
	for _, word := range call.Args {
		words = append(words, r.unquoted(word))
	}
	c := newCommand(r.text(call, call), words)
	if script, ok := c.shellScript(); ok && r.depth < maxShells {
		r.read(script, r.depth+1)
		return
	}
	for _, redirect := range s.Redirs {
		if redirect.Hdoc != nil {
			c.takeScript(r.text(redirect.Hdoc, redirect.Hdoc))
		}
		if redirect.Op == syntax.RdrIn && redirect.Pos().After(call.End()) {
			c.Text += " " + r.text(redirect, redirect)
		}
	}
	r.Commands = append(r.Commands, c)
}

func (r reader) binary(b *syntax.BinaryCmd) {
	before := len(r.Commands)
	r.statement(b.X)
	left := len(r.Commands)
	r.statement(b.Y)
	if b.Op == syntax.AndStmt || before == left || left == len(r.Commands) {
		return
	}
	if b.Op == syntax.OrStmt {
		r.HidesExit = true
		return
	}
	first, filter := r.Commands[left-1], r.Commands[len(r.Commands)-1]
	joined := first
	if filter.isJob() {
		joined = filter
		joined.Text = first.Text + " | " + filter.Text
	} else {
		r.HidesExit = true
	}
	joined.Writes = slices.Concat(first.Writes, filter.Writes)
	r.Commands = append(r.Commands[:left-1], joined)
}

// compound takes a loop or a condition as one command, which does what the last job in it does.
func (r reader) compound(node syntax.Command) {
	inner := reader{Line: &Line{}, source: r.source, depth: r.depth}
	syntax.Walk(node, func(n syntax.Node) bool {
		statement, ok := n.(*syntax.Stmt)
		if ok {
			inner.statement(statement)
		}
		return !ok
	})
	whole := Command{Program: ":"}
	var writes []string
	for _, c := range inner.Commands {
		writes = append(writes, c.Writes...)
		if c.isJob() {
			whole = c
			r.HidesExit = true
		}
	}
	whole.Text = r.text(node, node)
	whole.Writes = writes
	r.Commands = append(r.Commands, whole)
}

func (r reader) redirected(s *syntax.Stmt) []string {
	var files []string
	for _, redirect := range s.Redirs {
		if strings.Contains(redirect.Op.String(), ">") && redirect.Op != syntax.DplOut {
			files = append(files, r.unquoted(redirect.Word))
		}
	}
	return files
}

// unquoted returns a word without its quotes. Nothing in it is expanded.
func (r reader) unquoted(word *syntax.Word) string {
	var out strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(r.unquoted(&syntax.Word{Parts: part.Parts}))
		default:
			out.WriteString(r.text(part, part))
		}
	}
	return out.String()
}
