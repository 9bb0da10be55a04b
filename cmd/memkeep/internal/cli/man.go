package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manCommand makes the man page from the commands' own help, so the two cannot drift apart. Cobra's generator would
// link a Markdown engine into every run.
func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the man page",
		Example: "  memkeep man | man -l -\n  memkeep man > ~/.local/share/man/man1/memkeep.1",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var page manPage
			page.write(cmd.Root())
			_, err := io.WriteString(a.stdout, page.String())
			return err
		},
	}
}

// A manPage is roff source in the making.
type manPage struct{ strings.Builder }

func (p *manPage) write(root *cobra.Command) {
	fmt.Fprintf(p, ".TH MEMKEEP 1 \"\" \"memkeep %s\" \"User Commands\"\n.nh\n.ad l\n", version())
	p.line(".SH NAME", "memkeep - "+root.Short)
	p.line(".SH SYNOPSIS", "memkeep COMMAND [ARGUMENT...] [FLAG...]")
	p.line(".SH DESCRIPTION", root.Long)
	p.example(root.Example)
	p.line(".SH OPTIONS", "Every command takes these, before or after its arguments.")
	p.flags(root.PersistentFlags())
	p.WriteString(".SH COMMANDS\n")
	for _, group := range root.Groups() {
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				p.command(cmd)
			}
		}
	}
	p.table("EXIT STATUS", [][2]string{
		{"0", "Done, even with an empty result."},
		{"1", "Failed."},
		{"2", "A mistake in the command line."},
		{"3", "A lock is held."},
		{"4", "The persona lacks the permission."},
		{"5", "A state file is not valid."},
	})
	p.table("ENVIRONMENT", [][2]string{
		{"MEMKEEP_PERSONA", "The default for --as."},
		{"MEMKEEP_DATABASE_URL, MEMKEEP_WORKSPACE", "The team's PostgreSQL database, and this project's name in it."},
		{"MEMKEEP_HOOKS", "With the value off, the hooks do nothing."},
		{"XDG_DATA_HOME", "Where the learnings for all your projects are kept."},
		{"STM_TTL_DAYS", "How many days evidence stays in the short-term window."},
		{"XDG_CACHE_HOME", "Where the embedding model is kept."},
		{"MEMKEEP_EMBEDDINGS_URL, MEMKEEP_EMBEDDINGS_MODEL, MEMKEEP_EMBEDDINGS_KEY", "An endpoint to use in place of that model."},
		{"NO_COLOR", "Turns colour off."},
	})
	p.table("FILES", [][2]string{
		{".antigravity/memkeep.json", "The optional config."},
		{".antigravity/state/memory.json", "Health, handoff and the newest learnings. Agents may edit it directly."},
		{".antigravity/state/archived_memory.json", "All other learnings."},
		{".antigravity/state/.memkeep/", "History, usage and the search index. Local, and ignored by git."},
		{".git/memkeep/", "What a repository's worktrees share: learnings, locks and the error log."},
	})
	p.line(".SH SEE ALSO", "The manual is the docs folder of the package: /usr/share/doc/memkeep/docs on Debian.")
}

func (p *manPage) command(cmd *cobra.Command) {
	if !cmd.IsAvailableCommand() {
		return
	}
	p.line(fmt.Sprintf(`.SS "%s"`, roff(cmd.Parent().CommandPath()+" "+cmd.Use)), cmp.Or(cmd.Long, cmd.Short+"."))
	if len(cmd.Aliases) > 0 {
		p.line(".PP", "Also called "+strings.Join(cmd.Aliases, ", ")+".")
	}
	p.flags(cmd.LocalFlags())
	p.example(cmd.Example)
	if cmd.Name() != "completion" { // its subcommands carry a page of help for each shell
		for _, sub := range cmd.Commands() {
			p.command(sub)
		}
	}
}

func (p *manPage) flags(set *pflag.FlagSet) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		hasDefault := !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue)
		if hasDefault && !strings.Contains(usage, "default") {
			usage += " (default: " + f.DefValue + ")"
		}
		p.term(strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
	})
}

func (p *manPage) table(title string, rows [][2]string) {
	p.WriteString(".SH " + title + "\n")
	for _, row := range rows {
		p.term(row[0], row[1])
	}
}

func (p *manPage) term(name, meaning string) { p.line(".TP\n\\fB"+roff(name)+`\fR`, meaning) }

func (p *manPage) example(text string) {
	if text != "" {
		p.line(".PP\n.EX", text)
		p.WriteString(".EE\n")
	}
}

// line writes roff requests as they are, and then text.
func (p *manPage) line(requests, text string) {
	p.WriteString(requests + "\n")
	for line := range strings.Lines(strings.TrimRight(text, "\n") + "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(roff(line))
	}
}

// roff escapes text so that it can be copied from the page into a shell.
func roff(text string) string {
	var out strings.Builder
	for _, r := range strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`).Replace(text) {
		if r < 0x80 {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\[u%04X]`, r)
		}
	}
	return out.String()
}
