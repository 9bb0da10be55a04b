package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts/setup"
	"github.com/memkeep/memkeep/workspace"
)

type setupFlags struct {
	dryRun, remove bool
	command        string
}

type setupResult struct {
	Host    string `json:"host"`
	Root    string `json:"root"`
	Command string `json:"command,omitempty"`
	DryRun  bool   `json:"dry_run"`
	// Created is true if the workspace is new, or would be.
	Created bool          `json:"created"`
	Changes []setupChange `json:"changes"`
	Notes   []string      `json:"notes"`
}

type setupChange struct {
	Path   string   `json:"path"`
	Action string   `json:"action"`
	Parts  []string `json:"parts"`
	Target string   `json:"target,omitempty"`
	Diff   string   `json:"diff,omitempty"`
}

func (a *app) setupCommand() *cobra.Command {
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "setup HOST",
		Short: "Connect an agent's host: MCP server, hooks and a short rule",
		Long: `Register memkeep's MCP server, its hooks and a short rule in the project's settings for one host, and create the
workspace if there is none. Your own settings and comments stay, and running it again is safe.
HOST is one of ` + strings.Join(hosts.Names(), ", ") + `.
In a git repository it also registers the merge driver. "setup git" does only that.`,
		Example:   "  memkeep setup claude\n  memkeep setup codex --dry-run\n  memkeep setup cursor --remove\n  memkeep setup git",
		ValidArgs: append(hosts.Names(), gitTarget),
		Args:      takes("HOST (" + strings.Join(hosts.Names(), ", ") + ")"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.EqualFold(args[0], gitTarget) {
				return a.setUpGit(cmd.Context(), flags)
			}
			host, err := hosts.Find(args[0])
			if err != nil {
				return usagef("%v", err)
			}
			result, err := a.setUp(cmd.Context(), host, flags)
			if _, broken := errors.AsType[*setup.FileError](err); broken {
				a.notef("memkeep: %s\nhint: nothing was changed; correct the file, and run the command again\n", err)
				return exitCode(exitFailed)
			} else if err != nil {
				return err
			}
			return a.print(result, func() { a.printSetup(result, host, flags) })
		},
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the changes as a diff, and write nothing")
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take memkeep out of the host's settings; the workspace stays")
	cmd.Flags().StringVar(&flags.command, "command", "", "the `program` that the host runs (default: memkeep if it is on the PATH, or else this binary)")
	return cmd
}

func (a *app) setUp(ctx context.Context, host hosts.Host, flags setupFlags) (setupResult, error) {
	root, isNew, err := a.setupRoot()
	if err != nil {
		return setupResult{}, err
	}
	project := hostProject(root)
	project.Program = flags.command
	prepare := project.Install
	if flags.remove {
		prepare = project.Remove
	}
	plan, err := prepare(host)
	if err != nil {
		return setupResult{}, err
	}
	result := setupResult{
		Host: host.Name, Root: root, Command: plan.Program, DryRun: flags.dryRun, Created: isNew && !flags.remove,
		Changes: []setupChange{}, Notes: []string{},
	}
	for _, note := range plan.Notes {
		result.Notes = append(result.Notes, note.String())
	}
	for _, c := range plan.Changes() {
		change := setupChange{Path: c.Path, Action: c.Action(), Parts: c.Parts, Target: c.Target}
		if flags.dryRun {
			change.Diff = workspace.Printable(c.Diff())
		}
		result.Changes = append(result.Changes, change)
	}
	if !flags.remove {
		addMergeDriver(ctx, &result)
	}
	if flags.dryRun {
		return result, nil
	}
	if !flags.remove {
		_, result.Created, err = workspace.Init(ctx, root, a.options())
		if err != nil {
			return result, err
		}
	}
	return result, plan.Apply()
}

// setupRoot returns the root of the nearest workspace, or else the folder that is to get one.
func (a *app) setupRoot() (root string, isNew bool, err error) {
	w, err := a.open()
	isNew = errors.Is(err, workspace.ErrNoWorkspace)
	if err == nil {
		root = w.Root()
	} else if !isNew {
		return "", false, err
	}
	root, err = filepath.Abs(cmp.Or(root, a.dir, "."))
	if err != nil {
		return "", false, err
	}
	project, err := os.Stat(root)
	if err != nil {
		return "", false, usagef("set up a host: %v", err)
	}
	// There, a project's files would be the host's settings for every project.
	home, _ := os.UserHomeDir()
	if info, err := os.Stat(home); err == nil && os.SameFile(info, project) {
		return "", false, &usageError{"set up a host: " + root + " is your home folder", "run this in a project's root, or name that with --dir"}
	}
	return root, isNew, nil
}

func hostProject(root string) setup.Project {
	return setup.Project{
		Root:           root,
		Receipts:       filepath.Join(root, ".antigravity", "state", ".memkeep", "setup.json"),
		DefaultProgram: setup.DefaultProgram(),
	}
}

func (a *app) printSetup(r setupResult, host hosts.Host, flags setupFlags) {
	verb := func(action string) string {
		if r.DryRun {
			return "would " + action
		}
		return action + "d"
	}
	if r.Created {
		a.printf("%s a workspace in %s\n", verb("create"), r.Root)
	}
	for _, c := range r.Changes {
		if c.Target != "" {
			c.Path += " -> " + c.Target
		}
		a.printf("%s %s (%s)\n%s", verb(c.Action), c.Path, strings.Join(c.Parts, ", "), c.Diff)
	}
	switch {
	case len(r.Changes) == 0 && flags.remove:
		a.printf("%s is not set up in %s\n", host.Title, r.Root)
	case len(r.Changes) == 0:
		a.printf("%s is set up already in %s; start it there\n", host.Title, r.Root)
	}
	for _, note := range r.Notes {
		a.notef("note: %s\n", note)
	}
	if len(r.Changes) > 0 && !flags.remove && !r.DryRun {
		if filepath.IsAbs(r.Command) && r.Command != flags.command {
			a.notef("note: the host runs %s; before you commit these files, put memkeep on the PATH and add --command memkeep\n", r.Command)
		}
		a.notef("next: in %s, %s\n", r.Root, host.Next)
		a.notef("then: `memkeep learn` reads its past sessions here\n")
	}
}
