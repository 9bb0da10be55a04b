package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/watcher"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// This file holds the doctor's checks of the machine around the workspace.

// patience is how long the doctor waits for what takes milliseconds on a healthy machine.
const patience = 2 * time.Second

func (e *examination) checkWatcher(ctx context.Context) string {
	watched, limit := e.Watched(), e.env.Config.Tiers[schema.L1].MaxItems
	fromGit := false
	e.look(func(tx *store.Tx) { fromGit = tx.FromGit })
	if saved, err := e.access.Store.Capture(); err == nil {
		m, _ := schema.ParseMemory(saved.Text) // checkFiles reports a broken one
		switch held := len(m.Learnings); {
		case limit <= 0 || held <= limit:
		case !watched || fromGit:
			e.report(SeverityWarning, "memkeep archive", "%s holds %d learnings, and its limit is %d", store.MemoryName, held, limit)
		case time.Since(saved.Modified) > 2*patience:
			e.report(SeverityProblem, "stop it, then: memkeep watch", "a watch runs but has not trimmed %s; it may be suspended", store.MemoryName)
		}
	}
	if err := e.probeEvents(ctx); err != nil {
		e.report(SeverityWarning, "memkeep watch --poll", "%v, so a watch is slow to see a save", err)
	}
	if watched {
		return "a watch is running"
	}
	return "no watch is running; commands, hooks and the MCP server trim the file"
}

// probeDir makes a scratch folder on the workspace's file system.
func (e *examination) probeDir() (string, error) {
	if err := e.access.Store.EnsureLocal(); err != nil {
		return "", err
	}
	return os.MkdirTemp(e.access.Store.Local(), "probe-")
}

// probeEvents saves a file and waits for its event.
func (e *examination) probeEvents(ctx context.Context) error {
	dir, err := e.probeDir()
	if err != nil {
		return nil // checkDisk reports it
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	path, saved := filepath.Join(dir, "file"), false
	result := errors.New("the file system sends no events")
	probe := watcher.Watcher{Files: []string{path}, Interval: time.Hour, OnFallback: func(err error) {
		result = fmt.Errorf("file events are not available (%w)", err)
		stop()
	}}
	probe.Run(ctx, func() {
		if !saved {
			saved = true
			if os.WriteFile(path, nil, 0o600) == nil {
				return
			}
		}
		if ctx.Err() == nil {
			result = nil
		}
		stop()
	})
	return result
}

func (e *examination) checkDisk(ctx context.Context) string {
	if _, err := os.Stat(e.access.Store.Path()); err != nil {
		return "" // checkFiles reports it
	}
	state := e.shellPath(e.access.Store.Path())
	dir, err := e.probeDir()
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.WriteFile(filepath.Join(dir, "file"), make([]byte, 64<<10), 0o600)
	}
	if err == nil {
		ctx, stop := context.WithTimeout(ctx, patience)
		defer stop()
		if err = e.access.Store.Locked(ctx, func() error { return nil }); err != nil && ctx.Err() != nil {
			e.report(SeverityProblem, "end or resume the program that this lists: lsof "+state+"/"+store.MemoryName+".lock",
				"the lock file has been held for %v, and nothing can be written meanwhile", patience)
			return ""
		}
	}
	switch {
	case disk.IsFull(err):
		e.report(SeverityProblem, "free some space; this shows the disk: df -h "+state, "the disk is full")
	case err != nil:
		e.report(SeverityProblem, `sudo chown -R "$USER" `+state+" && chmod -R u+rwX "+state, "cannot write: %v", err)
	case !disk.CanExchange(dir):
		if runtime.GOOS != "windows" { // where no file system can, and so nothing is to be mended
			e.report(SeverityWarning, "have agents use `memkeep add` or the MCP tools, or move the project to a local disk",
				"the file system cannot swap two files in one step, so a direct edit that races a trim can be lost")
		}
		return "writable, with locks"
	}
	return "writable, with locks and atomic swaps"
}

// checkGit finds private files that were committed before they were ignored, or by force.
func (e *examination) checkGit(ctx context.Context) string {
	for _, name := range []string{e.access.Store.Path("evidence"), e.access.Store.Local(), e.access.Store.Path(store.MemoryName + ".lock")} {
		path := e.shellPath(name)
		git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "--", path)
		git.Dir = e.access.Root
		tracked, err := git.Output()
		if err != nil {
			return "" // no git, or no repository
		}
		if strings.TrimSpace(string(tracked)) != "" {
			e.report(SeverityProblem, "git rm -r --cached "+path, "git tracks %s, which belongs to this machine alone", path)
		}
	}
	return "tracks no local file"
}
