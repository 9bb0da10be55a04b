package embed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/internal/filelock"
	"github.com/memkeep/memkeep/schema"
)

const partExt = ".part"

var errChecksum = errors.New("its checksum is not that of " + ModelName)

type modelFile struct {
	name   string
	size   int64
	sha256 string
}

func (m modelFile) verify(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(f, m.size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != m.sha256 {
		return errChecksum
	}
	return nil
}

// A source opens a model's file from an offset, or else from its start. It returns which.
type source func(ctx context.Context, name string, offset int64) (io.ReadCloser, int64, error)

// Pull puts the built-in model in s.Dir, from a folder or, if that is "", from the hub.
// It carries on where an earlier one stopped, and a file gets its name only once its
// checksum is right. Progress counts bytes. It reports whether anything was missing.
func (s Settings) Pull(ctx context.Context, folder string, progress func(done, total int64)) (bool, error) {
	from := hub{s.Hub, stallTimeout}.open
	if folder != "" {
		if _, err := os.Stat(folder); err != nil {
			return false, err
		}
		from = folderSource(folder)
	}
	return pull(ctx, s.Dir, builtIn(), from, progress)
}

func pull(ctx context.Context, dir string, files []modelFile, from source, progress func(done, total int64)) (bool, error) {
	if dir == "" {
		return false, errors.New("there is no cache folder; set XDG_CACHE_HOME")
	}
	var missing []modelFile
	var done, total int64
	for _, f := range files {
		if f.verify(filepath.Join(dir, f.name)) != nil {
			missing = append(missing, f)
			total += f.size
		}
	}
	if len(missing) == 0 {
		return false, nil
	}
	if err := disk.MkdirAll(dir, 0o777); err != nil {
		return false, err
	}
	lock, err := filelock.Try(filepath.Join(dir, "pull.lock"))
	if errors.Is(err, filelock.ErrHeld) {
		return false, fmt.Errorf("another process is pulling it into %s", dir)
	}
	if err != nil {
		return false, err
	}
	defer lock.Release()
	for _, f := range missing {
		if err := f.install(ctx, dir, from, func(n int64) { progress(done+n, total) }); err != nil {
			return false, fmt.Errorf("%s: %w", f.name, err)
		}
		done += f.size
	}
	return true, nil
}

// install keeps trying for as long as each attempt gets further than any before it.
func (m modelFile) install(ctx context.Context, dir string, from source, progress func(int64)) error {
	path := filepath.Join(dir, m.name)
	part := path + partExt
	furthest := fileSize(part)
	inherited := furthest > 0
	for {
		if err := m.extend(ctx, part, from, progress); err != nil {
			size := fileSize(part)
			if size == 0 {
				_ = os.Remove(part)
			}
			if size <= furthest || size == m.size || ctx.Err() != nil {
				return err
			}
			furthest = size
			continue
		}
		err := m.verify(part)
		if err == nil {
			return disk.Disk{}.Rename(part, path)
		}
		if removal := os.Remove(part); removal != nil || !inherited {
			return errors.Join(err, removal)
		}
		// The fault may lie in what an earlier pull left.
		inherited = false
		furthest = 0
	}
}

// extend appends what the part lacks, and never more than the file should have.
func (m modelFile) extend(ctx context.Context, part string, from source, progress func(int64)) error {
	offset := fileSize(part)
	if offset >= m.size {
		return nil
	}
	body, offset, err := from(ctx, m.name, offset)
	if err != nil {
		return err
	}
	defer body.Close()
	out, err := disk.OpenFile(part, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer out.Close()
	err = out.Truncate(offset)
	for err == nil && offset < m.size {
		var n int64
		n, err = io.CopyN(io.NewOffsetWriter(out, offset), body, min(1<<20, m.size-offset))
		offset += n
		progress(offset)
		err = errors.Join(err, ctx.Err())
	}
	if err != nil && !errors.Is(err, io.EOF) { // a short file fails its checksum
		return err
	}
	return out.Sync()
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func folderSource(folder string) source {
	return func(_ context.Context, name string, _ int64) (io.ReadCloser, int64, error) {
		content, err := readModelFile(filepath.Join(folder, name))
		return content, 0, err
	}
}

// readModelFile undoes and names what a git clone does to a model's files.
func readModelFile(path string) (io.ReadCloser, error) {
	const lfsPointer = "version https://git-lfs"
	if size := fileSize(path); size == 0 || size > 1<<20 {
		return os.Open(path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := schema.DecodeText(string(content))
	if strings.HasPrefix(text, lfsPointer) {
		return nil, errors.New("it is a Git LFS pointer; run `git lfs pull` in that folder")
	}
	return io.NopCloser(strings.NewReader(strings.ReplaceAll(text, "\r\n", "\n"))), nil
}
