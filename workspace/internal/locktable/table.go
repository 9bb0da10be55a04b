// Package locktable is this machine's record of who holds which lock: the grants that the repository gave, and the
// team's as they were last heard of. It writes only under locks/ in the repository's shared folder, or in the worktree's
// local folder where the shared one is read-only. Readers merge the two, and the other worktrees' too.
//
// It decides no request: package locks does. Start reading at [Table.Update], then hold.go.
package locktable

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/gitrepo"
	"github.com/memkeep/memkeep/workspace/internal/store"
)

const (
	folder    = "locks"
	tableName = "table.json"
	mutexName = "mutex"
	mutexWait = 30 * time.Second
)

// A Table is the records that one worktree sees.
type Table struct {
	access *access.Handle
	// dirs are the folders that may hold a part of it.
	dirs []string
	// worktrees are those whose ledger may hold a lease of an earlier release.
	worktrees []gitrepo.Worktree
}

// Open returns the whole table. It touches no file of it.
func Open(h *access.Handle) *Table {
	own := h.Worktree()
	t := openNear(h, own)
	t.worktrees = append(own.Siblings(), own)
	for _, worktree := range t.worktrees {
		t.addDir(worktree.LocalDir())
	}
	return t
}

// openNear leaves out what other worktrees keep for themselves, so that its cost does not grow with their number.
func openNear(h *access.Handle, own gitrepo.Worktree) *Table {
	t := &Table{access: h}
	t.addDir(own.SharedDir())
	t.addDir(h.Store.Local())
	return t
}

func (t *Table) addDir(parent string) {
	if dir := filepath.Join(parent, folder); !slices.Contains(t.dirs, dir) {
		t.dirs = append(t.dirs, dir)
	}
}

// Read returns the records as they are now. It waits for no writer.
func (t *Table) Read() (*Records, error) {
	merged, _, err := t.read("")
	return merged, access.Explain(err)
}

// read also returns the grants that are open in a place other than the folder own.
func (t *Table) read(own string) (merged *Records, openElsewhere map[grantKey]bool, err error) {
	merged = new(Records)
	openElsewhere = map[grantKey]bool{}
	for _, dir := range t.dirs {
		records, err := readRecords(filepath.Join(dir, tableName))
		if err != nil {
			return nil, nil, err
		}
		merged.merge(records)
		for _, g := range records.Grants {
			if !g.Ended() && dir != own {
				openElsewhere[g.key()] = true
			}
		}
	}
	for _, worktree := range t.worktrees {
		s := store.New(filepath.Dir(worktree.LocalDir()))
		notes := s.Notes()
		if notes.Fence > 0 {
			merged.RaiseFence(Infra, notes.Fence)
		}
		if notes.Lease != nil {
			g := leaseGrant(*notes.Lease, s, worktree.ID())
			merged.addLease(g)
			openElsewhere[g.key()] = true
		}
	}
	return merged, openElsewhere, nil
}

// addLease counts the team's lock in an earlier release's ledger only until the team is heard again.
func (r *Records) addLease(g Grant) {
	if !g.Team {
		r.Put(g)
	} else if r.Team.HeardAt.IsZero() {
		r.Team.Held = []Grant{g}
	}
}

// Update lets change edit the records, and stores them durably unless it returns an error.
//
// It keeps out the other writers of the same folder. One that has to use another folder is not kept out, so a caller
// that grants a lock reads again afterwards: of two that grant at once, at least one then sees the other.
func (t *Table) Update(ctx context.Context, change func(*Records) error) error {
	dir, err := t.writableDir()
	if err != nil {
		return err
	}
	mutex, err := filelock.NewQueue(filepath.Join(dir, mutexName)).Acquire(ctx, mutexWait)
	if err != nil {
		return access.Explain(err)
	}
	defer mutex.Release()
	records, openElsewhere, err := t.read(dir)
	if err != nil {
		return access.Explain(err)
	}
	if err := change(records); err != nil {
		return err
	}
	records.Format = format
	records.prune(openElsewhere)
	if records.Team.HeardAt.IsZero() {
		records.Team.Held = nil // a lease stays in its ledger
	}
	text, err := json.Marshal(records)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, tableName)
	_, err = t.access.Store.Disk.Replace(path, path+".new", bytes.NewReader(text))
	return access.Explain(err)
}

func (t *Table) writableDir() (string, error) {
	parent, _, err := t.access.WritableDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, folder)
	info, err := os.Stat(parent)
	if err != nil {
		return "", err
	}
	err = disk.Mkdir(dir, info.Mode().Perm())
	if err == nil {
		_ = os.Chmod(dir, info.Mode()) // so that a repository that a group shares stays shared; some file systems have no modes
	}
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return dir, access.Explain(err)
}

// Held returns the grants that hold now, by name: the repository's, and the team's as they were last heard of.
func (t *Table) Held(r *Records) []Grant {
	held := slices.DeleteFunc(slices.Concat(r.Grants, r.Team.Held), func(g Grant) bool { return !t.Holds(g) })
	slices.SortStableFunc(held, func(a, b Grant) int { return cmp.Compare(a.Name, b.Name) })
	return held
}

// Holds reports whether a grant holds now. A command's holds for as long as the command runs, whatever its expiry.
func (t *Table) Holds(g Grant) bool {
	if g.Ended() {
		return false
	}
	if g.Holder == Command && !g.Team {
		switch t.HolderState(g) {
		case Running:
			return true
		case Gone, Copied:
			return false
		case Unknown:
		}
	}
	return g.HeldAt(t.access.Now())
}

// InfraGrant returns the function by which the store learns what memory.json is to show.
func InfraGrant(h *access.Handle) func(*store.Lease) store.Grant {
	return func(lease *store.Lease) store.Grant {
		own := h.Worktree()
		t := openNear(h, own)
		records, _, err := t.read("")
		if err != nil { // the operations on locks report it, and no other depends on it
			records = new(Records)
		}
		if lease != nil {
			records.addLease(leaseGrant(*lease, h.Store, own.ID()))
		}
		for _, g := range t.Held(records) {
			if g.Name == Infra {
				here := g.Team || g.Worktree == own.ID()
				return store.Grant{InfraLock: g.InfraLock, Team: g.Team, Here: here, FromLease: g.leaseFile != "", Covered: records.Covered}
			}
		}
		return store.Grant{Covered: records.Covered}
	}
}
