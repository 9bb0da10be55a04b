package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainMistakes makes every mistake in a command line a usage error, with a suggestion where one is near.
func explainMistakes(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(flagMistake)
	if cmd.Name() == "completion" {
		cmd.Example = "  source <(memkeep completion bash)\n  memkeep completion zsh > \"${fpath[1]}/_memkeep\""
	}
	if !cmd.Runnable() {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = unknownCommand
	}
	if cmd.Args == nil {
		cmd.Args = takes()
	}
	check := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		unescapeTexts(args)
		if err := errors.Join(check(cmd, args), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return usagef("%v", err)
		}
		return nil
	}
	for _, sub := range cmd.Commands() {
		explainMistakes(sub)
	}
}

// explainHelpTopics makes `help` of an unknown command a mistake too.
func explainHelpTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  memkeep help lock run"
	help.Args = func(_ *cobra.Command, args []string) error {
		if topic, rest, _ := root.Find(args); len(rest) > 0 && topic.HasSubCommands() {
			return unknownCommand(topic, rest)
		}
		return nil
	}
}

// takes checks a command's arguments against their names. A name in brackets is optional.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return fmt.Errorf("%s: unexpected argument %.60q; text with spaces needs quotes", cmd.Name(), args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s: %s is missing", cmd.Name(), names[len(args)])
		}
		return nil
	}
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(append(names, sub.Name()), sub.Aliases...)
		}
	}
	mistake := &usageError{fmt.Sprintf("unknown command %.60q", args[0]), fmt.Sprintf("`%s --help` lists the commands", cmd.CommandPath())}
	if near := nearest(args[0], names); near != "" {
		mistake.hint = fmt.Sprintf("did you mean `%s %s`?", cmd.CommandPath(), near)
	}
	return mistake
}

func flagMistake(cmd *cobra.Command, err error) error {
	if words := cmd.Flags().Args(); cmd.HasSubCommands() && len(words) > 0 {
		return unknownCommand(cmd, words) // the flag is unknown because the command is
	}
	mistake := &usageError{message: err.Error()}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		typed, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
		if typed == "" {
			typed = unknown.GetSpecifiedName()
		}
		if near := nearest(typed, names); near != "" {
			mistake.hint = "did you mean --" + near + "?"
		} else if strings.Contains(cmd.Use, " ") {
			mistake.hint = fmt.Sprintf("`%s --help` has the flags; a word that starts with a dash and is none goes after --", cmd.CommandPath())
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		cause := invalid.Unwrap().Error()
		if _, ok := errors.AsType[*strconv.NumError](err); ok && invalid.GetFlag().Value.Type() == "int" {
			cause = fmt.Sprintf("%.60q is not a whole number of a usable size", invalid.GetValue())
		}
		mistake.message = "--" + invalid.GetFlag().Name + ": " + cause
	}
	return mistake
}

// nearest returns the name that typed begins, or is fewest edits from, or "" if none is near.
func nearest(typed string, names []string) (best string) {
	const longestName = 40
	typed = strings.ToLower(typed)
	least := 1 + min(2, (len(typed)+1)/3)
	for _, name := range names {
		d := least
		switch {
		case len(typed) > 1 && typed != name && strings.HasPrefix(name, typed):
			d = 1
		case len(typed) <= longestName:
			d = editDistance(typed, name)
		}
		if d < least {
			best, least = name, d
		}
	}
	return best
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			} else if endSwapped(a[:i], b[:j]) {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

// endSwapped reports whether a and b end in the same two letters, in opposite order.
func endSwapped(a, b string) bool {
	if len(a) < 2 || len(b) < 2 {
		return false
	}
	return a[len(a)-1] == b[len(b)-2] && a[len(a)-2] == b[len(b)-1]
}
