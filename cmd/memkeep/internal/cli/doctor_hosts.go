package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts/hook"
	"github.com/memkeep/memkeep/workspace"
)

func (a *app) checkHosts(ctx context.Context, root string) (findings []workspace.Finding) {
	report := func(severity workspace.Severity, message, fix string) {
		findings = append(findings, workspace.Finding{Check: "hosts", Severity: severity, Message: workspace.Printable(message), Fix: workspace.Printable(fix)})
	}
	project := hostProject(root)
	statuses := project.Check(ctx)
	for _, status := range statuses {
		host := status.Host
		if len(status.Problems) == 0 {
			report(workspace.SeverityOK, fmt.Sprintf("%s is set up and its hooks answer; %s", host.Title, a.lastHeard(root, host)), "")
		}
		for _, p := range status.Problems {
			severity := workspace.SeverityWarning
			if p.Broken {
				severity = workspace.SeverityProblem
			}
			report(severity, host.Title+": "+p.Message, p.Fix)
		}
		if host.Settings.RootOnly && inSubfolder(root) {
			report(workspace.SeverityWarning, host.Title+" loads no hooks when it is started in a subfolder such as this one", "start it in "+root)
		}
	}
	if len(statuses) == 0 {
		report(workspace.SeverityWarning, "no agent's host is set up; the hosts are "+strings.Join(hosts.Names(), ", "),
			"memkeep setup "+cmp.Or(project.Likely(), "HOST"))
	}
	if hook.TurnedOff() {
		report(workspace.SeverityWarning, hosts.HooksVariable+"=off silences the hooks of a host that is started from this shell",
			"unset "+hosts.HooksVariable)
	}
	return findings
}

func (a *app) lastHeard(root string, host hosts.Host) string {
	switch age := a.age(hook.LastHeard(root, host)); age {
	case "-":
		return "it has never been heard from: " + host.Next
	case "now":
		return "it was last heard from just now"
	default:
		return "it was last heard from " + age + " ago"
	}
}

func inSubfolder(root string) bool {
	here, err := os.Getwd()
	return err == nil && realPath(here) != realPath(root) && isWithin(realPath(root), realPath(here))
}
