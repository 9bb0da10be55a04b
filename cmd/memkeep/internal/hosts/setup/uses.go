package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
)

// Likely returns the name of a host that has a folder of settings in the project, or "".
func (p Project) Likely() string {
	for _, h := range hosts.All() {
		if _, err := os.Stat(filepath.Join(p.Root, filepath.Dir(h.Settings.HookFile))); err == nil {
			return h.Name
		}
	}
	return ""
}

// uses reports whether h's settings name memkeep's hook or server. The rule does not count, since hosts share it. A
// server that hosts share counts only if none of them has the hooks, and then for the first.
func (p Project) uses(h hosts.Host) bool {
	if p.hasHooks(h) {
		return true
	}
	for _, other := range sharingServer(h) {
		if other.Name < h.Name || p.hasHooks(other) {
			return false
		}
	}
	_, found, err := p.newPlan().registered(h)
	return found || err != nil && p.mentionsMemkeep(h.Settings.ServerFile)
}

func (p Project) hasHooks(h hosts.Host) bool {
	plan := p.newPlan()
	entry, _, _ := plan.registered(h)
	if plan.edit(h.Settings.HookFile, "hooks", removeHooks(h, []string{entry.Command, p.Program, p.DefaultProgram})) != nil {
		return p.mentionsMemkeep(h.Settings.HookFile)
	}
	return len(plan.Changes()) > 0
}

// mentionsMemkeep is for a file that does not parse, where only the text can tell.
func (p Project) mentionsMemkeep(name string) bool {
	c, _ := readContents(filepath.Join(p.Root, name))
	return strings.Contains(c.text, serverName)
}

// sharingServer returns the other hosts that find the server in the same file as h.
func sharingServer(h hosts.Host) []hosts.Host {
	return slices.DeleteFunc(hosts.All(), func(other hosts.Host) bool {
		return other.Name == h.Name || other.Settings.ServerFile != h.Settings.ServerFile
	})
}

// otherReader finds a host besides h that is set up and gets the rule from the
// named file, perhaps through a symlink.
func (p Project) otherReader(h hosts.Host, name string) (hosts.Host, bool) {
	plan := p.newPlan()
	f, err := plan.file(name)
	if err != nil || !holdsRule(f) {
		return hosts.Host{}, false
	}
	all := hosts.All()
	i := slices.IndexFunc(all, func(other hosts.Host) bool {
		theirs, _ := plan.ruleFile(other)
		return other.Name != h.Name && theirs == f && p.uses(other)
	})
	return all[max(i, 0)], i >= 0
}
