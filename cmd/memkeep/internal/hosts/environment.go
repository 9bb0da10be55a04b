package hosts

// The variables with which a user or a check steers what a host runs.
const (
	// HooksVariable silences the hooks when it is "off".
	HooksVariable = "MEMKEEP_HOOKS"
	// ProbeVariable has a hook or the server print a [ProbeAnswer], and change nothing.
	ProbeVariable = "MEMKEEP_PROBE"
)

// ProbeAnswer is what a hook or the server would have worked with.
type ProbeAnswer struct {
	// Root is the project that it found.
	Root string `json:"memkeep_root"`
	// SawFailure is true if it read a failed command and its output from its input.
	SawFailure bool `json:"saw_failure"`
}
