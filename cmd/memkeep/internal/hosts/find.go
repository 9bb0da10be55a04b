package hosts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ProjectTranscripts returns, oldest first, the transcripts that the hosts keep for this user and whose folder
// inProject accepts. Of the others it reads only as much as names their folder. skip is told of each that cannot be read.
func ProjectTranscripts(inProject func(path string) bool, skip func(error)) []*Transcript {
	var found []*Transcript
	for _, h := range All() {
		home := h.Settings.Home.Path()
		for _, pattern := range h.transcripts.patterns {
			names, _ := fs.Glob(os.DirFS(home), pattern) // the patterns are well formed
			found = append(found, openAll(home, names, skip)...)
		}
	}
	return oldestFirst(slices.DeleteFunc(found, func(t *Transcript) bool { return !inProject(t.Dir) }))
}

// NamedTranscripts returns, oldest first, the transcripts that paths name, and those below the folders that they name.
// It fails with [ErrNotTranscript] on a file that is none, and on a folder that holds none.
func NamedTranscripts(paths []string, skip func(error)) ([]*Transcript, error) {
	var found []*Transcript
	for _, path := range paths {
		// A transcript's path may name its session.
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		more, err := transcriptsAt(path, skip)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return oldestFirst(found), nil
}

func transcriptsAt(path string, skip func(error)) ([]*Transcript, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		t, err := OpenTranscript(path)
		return []*Transcript{t}, err
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			skip(err)
		} else if !entry.IsDir() && strings.HasSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl") {
			names = append(names, name)
		}
		return nil
	})
	found := openAll(path, names, skip)
	if len(found) == 0 {
		return nil, fmt.Errorf("read %s: each file in it is %w", path, ErrNotTranscript)
	}
	return found, nil
}

// openAll passes over the files that are no transcripts, since hosts keep others beside them.
func openAll(dir string, names []string, skip func(error)) []*Transcript {
	var found []*Transcript
	for _, name := range names {
		path := filepath.Join(dir, name)
		if fullTranscript(path) != path {
			continue
		}
		t, err := OpenTranscript(path)
		if err == nil {
			found = append(found, t)
		} else if !errors.Is(err, ErrNotTranscript) {
			skip(err)
		}
	}
	return found
}

func oldestFirst(all []*Transcript) []*Transcript {
	slices.SortStableFunc(all, func(a, b *Transcript) int { return a.Started.Compare(b.Started) })
	return all
}
