// Package setup edits a project's settings so that a host runs memkeep's MCP server and hooks and reads its rule,
// takes them out again, and checks that they work.
//
// It writes only the files that a host's [hosts.Settings] name, and its receipts. A check also reads the user's own
// settings, and runs the commands that are registered. Start reading at [Project.Install].
package setup

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
)

// Project is a folder whose host settings memkeep edits.
type Project struct {
	// Root is the project's folder.
	Root string
	// Receipts is a private, git-ignored file for what Remove needs to know.
	Receipts string
	// Program is what hosts should run, if the user chose it. Otherwise a
	// program that is already registered stays, as long as it can be found.
	Program string
	// DefaultProgram is what hosts should run in any other case.
	DefaultProgram string
}

// newPlan returns a plan that is only for reading files and rehearsing edits, until it is given receipts.
func (p Project) newPlan() *Plan {
	root := p.Root
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	return &Plan{root: root}
}

// startPlan returns a plan that can be applied, and the program that h's settings name now.
func (p Project) startPlan(h hosts.Host) (plan *Plan, registered string, err error) {
	plan = p.newPlan()
	plan.receipts, err = loadReceipts(p.Receipts)
	if err != nil {
		return nil, "", err
	}
	entry, _, err := plan.registered(h)
	return plan, entry.Command, err
}

// Install plans to register the MCP server, the hooks and the rule with h.
// What is already there stays, so a second plan has no changes.
func (p Project) Install(h hosts.Host) (*Plan, error) {
	plan, registered, err := p.startPlan(h)
	if err != nil {
		return nil, err
	}
	program := cmp.Or(p.Program, p.DefaultProgram)
	if p.Program == "" && runnable(plan.root, registered) {
		program = registered
	}
	plan.Program = programFor(h, plan.root, program)
	ruleFile, err := plan.ruleFile(h)
	if err != nil {
		return nil, err
	}
	programs := []string{plan.Program, registered}
	err = cmp.Or(
		plan.moveServer(h),
		plan.edit(h.Settings.ServerFile, "server", serversOf(h).add(plan.Program)),
		plan.edit(h.Settings.Manifest, "server", addManifest()),
		plan.edit(h.Settings.HookFile, "hooks", addHooks(h, plan.Program, programs)),
		plan.edit(ruleFile.Path, "rule", addRule),
	)
	if err != nil {
		return nil, err
	}
	if _, end, _ := findRule(ruleFile.after.body()); h.Settings.RuleLimit > 0 && end > h.Settings.RuleLimit {
		plan.note(fmt.Sprintf("%s reads only the first %d bytes of %s", h.Title, h.Settings.RuleLimit, ruleFile.Path),
			"move memkeep's rule, with its markers, nearer the top")
	}
	if p.Program != "" && !runnable(plan.root, p.Program) {
		plan.note(fmt.Sprintf("%q cannot be run here", p.Program), "--command takes one program, with no arguments")
	}
	plan.noteOriginals(h, programs)
	return plan, nil
}

// moveServer takes the server's entry, with the user's changes to it, from where an earlier memkeep put it.
func (p *Plan) moveServer(h hosts.Host) error {
	name := h.Settings.FormerServerFile
	if name == "" {
		return nil
	}
	former, err := p.file(name)
	if err != nil {
		return err
	}
	err = cmp.Or(
		p.edit(h.Settings.ServerFile, "server", jsonServers{}.adopt(former.before.body())),
		p.edit(name, "server", jsonServers{}.remove()),
	)
	p.restoreOriginal(former)
	return err
}

// Remove plans to take memkeep out of h's settings. The server and the rule
// stay while another host that is set up reads the same file.
func (p Project) Remove(h hosts.Host) (*Plan, error) {
	plan, registered, err := p.startPlan(h)
	if err != nil {
		return nil, err
	}
	own := h
	own.Settings.RuleFiles = nil
	for _, name := range h.Settings.RuleFiles {
		if other, shared := p.otherReader(h, name); shared {
			plan.note(fmt.Sprintf("the rule stays in %s, since %s reads it too", name, other.Title), "")
		} else {
			own.Settings.RuleFiles = append(own.Settings.RuleFiles, name)
		}
	}
	for _, other := range sharingServer(h) {
		if p.uses(other) {
			own.Settings.ServerFile = ""
			plan.note(fmt.Sprintf("the server stays in %s, since %s reads it too", h.Settings.ServerFile, other.Title), "")
		}
	}
	if err := plan.cut(own, []string{registered, p.Program, p.DefaultProgram}); err != nil {
		return nil, err
	}
	for _, f := range plan.files {
		plan.restoreOriginal(f)
	}
	return plan, nil
}

// restoreOriginal gives a file that memkeep has just been cut out of the bytes that it had before set-up.
func (p *Plan) restoreOriginal(f *Change) {
	if f.after != f.before {
		f.after = p.receipts.restore(p.relative(f.real), f.after)
	}
}

// cut takes memkeep's entries out of the files as the plan has them.
func (p *Plan) cut(h hosts.Host, programs []string) error {
	err := cmp.Or(
		p.edit(h.Settings.ServerFile, "server", serversOf(h).remove()),
		p.edit(h.Settings.FormerServerFile, "server", serversOf(h).remove()),
		p.edit(h.Settings.Manifest, "server", removeManifest()),
		p.edit(h.Settings.HookFile, "hooks", removeHooks(h, programs)),
	)
	for _, name := range h.Settings.RuleFiles {
		err = cmp.Or(err, p.edit(name, "rule", removeRule))
	}
	return err
}

// noteOriginals rehearses the removal, to keep a receipt for each file that
// would not come back exactly.
func (p *Plan) noteOriginals(h hosts.Host, programs []string) {
	cutFrom := func(state func(*Change) contents) []*Change {
		rehearsal := &Plan{root: p.root}
		for _, f := range p.files {
			rehearsal.files = append(rehearsal.files, &Change{real: f.real, after: state(f)})
		}
		_ = rehearsal.cut(h, programs) // these files have just been parsed
		return rehearsal.files
	}
	before := cutFrom(func(f *Change) contents { return f.before })
	after := cutFrom(func(f *Change) contents { return f.after })
	for i, f := range p.files {
		// A file that already held memkeep's entries is no original.
		if f.after != f.before && before[i].after == f.before {
			p.receipts.note(p.relative(f.real), f.before, after[i].after)
		}
	}
}

// registered returns h's entry for the MCP server, and whether there is one.
func (p *Plan) registered(h hosts.Host) (server, bool, error) {
	for _, name := range []string{h.Settings.ServerFile, h.Settings.FormerServerFile} {
		if name == "" {
			continue
		}
		f, err := p.file(name)
		if err != nil {
			return server{}, false, err
		}
		entry, found, err := serversOf(h).find(f.before.body())
		if err != nil {
			return server{}, false, &FileError{name, err}
		}
		if found {
			return entry, true, nil
		}
	}
	return server{}, false, nil
}

// ruleFile returns the file of h's that holds the rule, or else the one that should.
func (p *Plan) ruleFile(h hosts.Host) (*Change, error) {
	var choice *Change
	for _, name := range h.Settings.RuleFiles {
		f, err := p.file(name)
		if err != nil {
			return nil, err
		}
		if holdsRule(f) {
			return f, nil
		}
		if choice == nil || !choice.before.exists {
			choice = f
		}
	}
	return choice, nil
}

func holdsRule(f *Change) bool {
	start, end, _ := findRule(f.before.body())
	return start < end
}
