package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

// subject is a workspace of one size, and what was measured on it.
type subject struct {
	*workspace
	size                  int
	baseline              *fts5
	fresh                 func() (learning, bool) // learnings to add
	build                 time.Duration
	buildPeak, searchPeak int64
}

// drawn yields the learnings numbered from..to-1. Each has the pattern of one real learning and the resolution of another.
func drawn(pool []learning, from, to int) iter.Seq[learning] {
	cut := func(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }
	return func(yield func(learning) bool) {
		dice := rand.New(rand.NewPCG(1, uint64(from)))
		for n := from; n < to; n++ {
			l := learning{
				ID:         fmt.Sprint("LRN-", n),
				Pattern:    fmt.Sprintf("%s ref%x", cut(pool[dice.IntN(len(pool))].Pattern, 120), n),
				Resolution: cut(pool[dice.IntN(len(pool))].Resolution, 200),
				Tier:       "L3",
			}
			if n >= to-500 {
				l.Tier = "L2"
			}
			if !yield(l) {
				return
			}
		}
	}
}

func (b bench) speed(folders []string, sizes, query string) error {
	var pool []learning
	for _, folder := range folders {
		learnings, err := readLearnings(folder)
		if err != nil {
			return err
		}
		pool = append(pool, learnings...)
	}
	var subjects []*subject
	for field := range strings.SplitSeq(sizes, ",") {
		size, err := strconv.Atoi(field)
		if err != nil {
			return fmt.Errorf("read -sizes: %w", err)
		}
		fresh, stop := iter.Pull(drawn(pool, 2*size, 2*size+1000))
		defer stop()
		s := &subject{size: size, fresh: fresh}
		s.workspace, err = b.newWorkspace(drawn(pool, 0, size))
		if err != nil {
			return err
		}
		if err := s.warm(query); err != nil {
			return err
		}
		s.baseline, err = startFTS5(drawn(pool, 0, size))
		if err != nil {
			return err
		}
		defer s.baseline.close()
		subjects = append(subjects, s)
	}
	return report(subjects, query)
}

// warm builds the catalog and the index with a first search, and fills L1 so that every later add trims.
func (s *subject) warm(query string) error {
	start := time.Now()
	_, _, err := s.search(query, 5)
	s.build = time.Since(start)
	s.buildPeak = s.peak
	for i := 0; err == nil && i < 10; i++ {
		err = s.add()
	}
	return err
}

func report(subjects []*subject, query string) error {
	searches, err := measure.InTurns(subjects, 21, func(s *subject) error {
		_, _, err := s.search(query, 5)
		s.searchPeak = max(s.searchPeak, s.peak)
		return err
	}, func(s *subject) error {
		_, err := s.baseline.search(query, 5)
		return err
	})
	if err != nil {
		return err
	}
	adds, err := measure.InTurns(subjects, 41, (*subject).add)
	if err != nil {
		return err
	}
	// One add in 33 writes a generation of the index, which a median hides.
	meanAdds, err := measure.InTurns(subjects, 3, (*subject).addMany)
	if err != nil {
		return err
	}
	for _, s := range subjects {
		stop, err := s.watch()
		if err != nil {
			return err
		}
		defer stop()
	}
	trims, err := measure.InTurns(subjects, 41, (*subject).trim)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "learnings\tsearch\tFTS5\tratio\tmemory\tadd\tratio\tmean add\tratio\ttrim\tratio\tfirst search\tmemory")
	for i, s := range subjects {
		fmt.Fprintf(table, "%d\t%.1f ms\t%.1f ms\t%.2f\t%d MiB\t%.1f ms\t%.2f\t%.1f ms\t%.2f\t%.1f ms\t%.2f\t%.1f s\t%d MiB\n", s.size,
			searches[i][0], searches[i][1], searches[i][0]/searches[i][1], s.searchPeak>>20,
			adds[i][0], adds[i][0]/adds[0][0], meanAdds[i][0]/manyAdds, meanAdds[i][0]/meanAdds[0][0],
			trims[i][0], trims[i][0]/trims[0][0], s.build.Seconds(), s.buildPeak>>20)
	}
	return table.Flush()
}

func (s *subject) add() error {
	l, _ := s.fresh()
	_, err := s.run("", "add", "--pattern="+l.Pattern, "--resolution="+l.Resolution)
	return err
}

const manyAdds = 66

func (s *subject) addMany() error {
	for range manyAdds {
		if err := s.add(); err != nil {
			return err
		}
	}
	return nil
}

// trim appends a learning as an agent's editor would, and waits until watch has made room for it.
func (s *subject) trim() error {
	path := s.path("memory.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	l, _ := s.fresh()
	l.Tier = ""
	data, err = sjson.SetBytes(data, "recent_learnings.-1", l)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(path+".tmp", data, 0o644), os.Rename(path+".tmp", path)); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(200 * time.Microsecond) {
		if data, _ := os.ReadFile(path); gjson.GetBytes(data, "recent_learnings.#").Int() == 10 {
			return nil
		}
	}
	return errors.New("watch did not trim memory.json")
}

func (s *subject) watch() (stop func(), err error) {
	cmd := s.command("watch")
	log, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "watching") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return func() {
				_ = cmd.Process.Kill()
				_ = cmd.Wait()
			}, nil
		}
	}
	return nil, fmt.Errorf("watch did not start: %w", cmd.Wait())
}
