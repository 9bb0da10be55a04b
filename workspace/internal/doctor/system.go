package doctor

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
	"github.com/memkeep/memkeep/workspace/internal/gitmerge"
	"github.com/memkeep/memkeep/workspace/internal/sidecar"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

// timeout is how long the doctor waits for what takes milliseconds on a healthy machine.
const timeout = 2 * time.Second

// Watcher checks that memory.json is kept trimmed, and that the file system sends events.
func Watcher(ctx context.Context, e *Exam) string {
	watched := sidecar.Running(e.Access.Store)
	limit := e.env.Config.Tiers[schema.L1].MaxItems
	fromGit := false
	_ = e.View(func(tx *store.Tx) { fromGit = tx.FromGit })
	if saved, err := e.Access.Store.Capture(); err == nil {
		m, _ := schema.ParseMemory(saved.Text) // Files reports a broken one
		switch held := len(m.Learnings); {
		case limit <= 0 || held <= limit:
		case !watched || fromGit:
			e.Report(Warning, "memkeep archive", "%s holds %d learnings, and its limit is %d", store.MemoryName, held, limit)
		case time.Since(saved.Modified) > 2*timeout:
			e.Report(Problem, "stop it, then: memkeep watch", "a watch runs but has not trimmed %s; it may be suspended", store.MemoryName)
		}
	}
	if err := e.probeEvents(ctx); err != nil {
		e.Report(Warning, "memkeep watch --poll", "%v, so a watch is slow to see a save", err)
	}
	if watched {
		return "a watch is running"
	}
	return "no watch is running; commands, hooks and the MCP server trim the file"
}

// probeDir makes a scratch folder on the workspace's file system.
func (e *Exam) probeDir() (string, error) {
	if err := e.Access.Store.EnsureLocal(); err != nil {
		return "", err
	}
	return os.MkdirTemp(e.Access.Store.Local(), "probe-")
}

// probeEvents saves a file and waits for its event.
func (e *Exam) probeEvents(ctx context.Context) error {
	dir, err := e.probeDir()
	if err != nil {
		return nil // Disk reports it
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	path := filepath.Join(dir, "file")
	saved := false
	result := errors.New("the file system sends no events")
	probe := watcher.Watcher{Files: []string{path}, Interval: time.Hour, OnFallback: func(err error) {
		result = fmt.Errorf("file events are not available (%w)", err)
		stop()
	}}
	probe.Run(ctx, func() {
		if !saved {
			saved = true
			if disk.WriteFile(path, nil, 0o600) == nil {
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

// Disk checks that the state folder can be written, locked and swapped in.
func Disk(ctx context.Context, e *Exam) string {
	if _, err := os.Stat(e.Access.Store.Path()); err != nil {
		return "" // Files reports it
	}
	state := e.shellPath(e.Access.Store.Path())
	dir, err := e.probeDir()
	if err == nil {
		defer os.RemoveAll(dir)
		err = disk.WriteFile(filepath.Join(dir, "file"), make([]byte, 64<<10), 0o600)
	}
	if err == nil {
		ctx, stop := context.WithTimeout(ctx, timeout)
		defer stop()
		err = e.Access.Store.Locked(ctx, func() error { return nil })
		if err != nil && ctx.Err() != nil {
			e.Report(Problem, "end or resume the program that this lists: lsof "+state+"/"+store.MemoryName+".lock",
				"the lock file has been held for %v, and nothing can be written meanwhile", timeout)
			return ""
		}
	}
	switch {
	case disk.IsFull(err):
		e.Report(Problem, "free some space; this shows the disk: df -h "+state, "the disk is full")
	case err != nil:
		e.Report(Problem, `sudo chown -R "$USER" `+state+" && chmod -R u+rwX "+state, "cannot write: %v", err)
	case !disk.CanExchange(dir):
		if runtime.GOOS != "windows" { // where no file system can, and so nothing is to be mended
			e.Report(Warning, "have agents use `memkeep add` or the MCP tools, or move the project to a local disk",
				"the file system cannot swap two files in one step, so a direct edit that races a trim can be lost")
		}
		return "writable, with locks"
	}
	return "writable, with locks and atomic swaps"
}

// Git finds private files that were committed before they were ignored, or by force, and a clone with no merge driver.
func Git(ctx context.Context, e *Exam) string {
	for _, name := range []string{e.Access.Store.Path("evidence"), e.Access.Store.Local(), e.Access.Store.Path(store.MemoryName + ".lock")} {
		path := e.shellPath(name)
		git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "--", path)
		git.Dir = e.Access.Root
		tracked, err := git.Output()
		if err != nil {
			return "" // no git, or no repository
		}
		if strings.TrimSpace(string(tracked)) != "" {
			e.Report(Problem, "git rm -r --cached "+path, "git tracks %s, which belongs to this machine alone", path)
		}
	}
	if gitmerge.Lacking(ctx, e.Access.Worktree(), e.Access.Store.Path(store.MemoryName)) {
		e.Report(Warning, "memkeep setup git", "this clone has no merge driver, so two branches that both add a learning will conflict")
	}
	return "tracks no local file"
}
