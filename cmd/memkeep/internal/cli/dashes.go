package cli

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// dashEscape hides an argument's leading dash from the flag parser. No real argument can hold this byte.
const dashEscape = "\x00"

// escapeTexts marks the arguments that start with a dash and yet cannot be flags, such as "--- FAIL: TestX",
// "-bash: jq: command not found" and "-3", so that they need no "--" before them.
func escapeTexts(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...) // never nil, for which cobra would read os.Args
	cmd, _, err := root.Find(args)
	if err != nil || cmd.HasSubCommands() {
		return args
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch flag := cmd.Flag(strings.TrimPrefix(name, "--")); {
		case !strings.HasPrefix(name, "-"):
		case flag != nil && !hasValue && flag.NoOptDefVal == "":
			i++ // the flag's value, which the parser takes as it is
		case flag == nil && isText(args[i]):
			args[i] = dashEscape + args[i]
		}
	}
	return args
}

func isText(arg string) bool {
	_, err := strconv.ParseFloat(arg, 64)
	return err == nil || strings.HasPrefix(arg, "---") || strings.ContainsFunc(arg, unicode.IsSpace)
}

// unescapeTexts undoes [escapeTexts] in place.
func unescapeTexts(args []string) {
	for i, arg := range args {
		args[i] = strings.TrimPrefix(arg, dashEscape)
	}
}
