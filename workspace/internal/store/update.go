package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/workspace/internal/catalog"
)

// Result is what an update did.
type Result struct {
	// Changes has first what writers did, then Own: what the function and the trim after it did.
	Changes, Own []archiver.Change
	Repairs      []Repair
	// Spooled counts the displaced files that must be looked at again.
	Spooled int
}

// attempts bounds how often a pass starts over because the archive changed under it.
const attempts = 8

// View runs fn on the workspace as it is now. It never waits for the lock, and writes only local caches. If the archive
// changes meanwhile, fn runs again, so it must not act on what it reads.
func (s *Store) View(env Env, fn func(*Tx) error) error {
	_ = s.EnsureLocal() // on a read-only checkout, caches stay in memory
	return s.retry(env, false, fn)
}

// retry begins a pass and runs fn, until fn has seen one whole archive.
func (s *Store) retry(env Env, writing bool, fn func(*Tx) error) error {
	rebuild, start := false, time.Now()
	for attempt := 1; ; attempt++ {
		stamp, committed := disk.StampAt(s.Path(ArchiveName)), disk.StampAt(s.Local(ledgerName))
		tx := &Tx{store: s, env: env, writing: writing, Config: env.Config, Now: env.Now()}
		err := tx.begin(rebuild)
		// What was read may not belong together: a commit ended between two of the reads, or git is writing both files.
		// Beside busy writers that can happen many times in a row, so a look is not counted while looking is still quick.
		const looks, quick = 3, 500 * time.Millisecond
		if err == nil && attempt < looks && (tx.Archive.Stamp() != stamp || disk.StampAt(s.Local(ledgerName)) != committed) {
			if tx.Archive.Close(); time.Since(start) < quick {
				attempt--
			}
			continue
		}
		if err == nil && tx.Archive.Err() == nil {
			err = fn(tx)
		}
		if tx.Archive != nil {
			if readErr := tx.Archive.Err(); readErr != nil {
				err = fmt.Errorf("read %s: %w", s.Path(ArchiveName), readErr)
			}
			tx.Archive.Close()
		}
		if _, unfinished := errors.AsType[*UnfinishedError](err); unfinished || !errors.Is(err, catalog.ErrStale) || attempt == attempts {
			return err
		}
		rebuild = disk.StampAt(s.Path(ArchiveName)) == stamp // then it is the catalog that is wrong
	}
}

// Update runs fn under the lock, trims, and commits. With an error nothing has changed, unless the error is an
// [*UnfinishedError]. Like View's, fn may run more than once. It may be nil.
func (s *Store) Update(ctx context.Context, env Env, fn func(*Tx) error) (result Result, err error) {
	run := func(tx *Tx) error {
		if fn != nil {
			if err := fn(tx); err != nil {
				return err
			}
		}
		if env.BeforeTrim != nil && !env.DryRun {
			if err := env.BeforeTrim(tx); err != nil {
				return err
			}
		}
		tx.Trim()
		return nil
	}
	if env.DryRun {
		err = s.View(env, func(tx *Tx) error {
			if len(tx.Warnings) > 0 && !errors.Is(tx.Warnings[0], ErrMissing) {
				return tx.Warnings[0]
			}
			err := run(tx)
			result.Changes, result.Own = tx.Changes(), tx.Changes()[tx.merges:]
			return err
		})
		return result, err
	}
	err = s.Locked(ctx, func() error {
		again, err := s.pass(env, run, &result)
		const extraPasses = 2
		for n := 0; err == nil && again && !env.Passive && n < extraPasses; n++ {
			env.Captured, env.Repair, fn = nil, false, nil
			again, _ = s.pass(env, run, &result) // the change itself is done
		}
		return err
	})
	return result, err
}

// pass reports whether another has work waiting: a version that a writer saved between the read and the exchange, or a
// twin of a purged learning.
func (s *Store) pass(env Env, run func(*Tx) error, result *Result) (again bool, err error) {
	if err := s.recover(env); err != nil {
		return false, err
	}
	err = s.retry(env, true, func(tx *Tx) error {
		if err := run(tx); err != nil || tx.Archive.Err() != nil {
			return err
		}
		c := tx.prepare()
		overtaken, err := s.commit(tx, c)
		if err != nil {
			return err
		}
		again = overtaken || c.ledger.Erase == eraseAll
		result.Changes, result.Repairs = append(result.Changes, c.changes...), append(result.Repairs, tx.repairs...)
		result.Own = append(result.Own, c.changes[min(len(tx.displaced)+tx.merges, len(c.changes)):]...)
		result.Spooled = s.sweep(tx.spool)
		if c.publish != "" {
			result.Spooled++
		}
		s.compact(time.Now())
		return s.erase(c.ledger, tx.erased)
	})
	return again, err
}
