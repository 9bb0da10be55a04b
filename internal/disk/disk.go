// Package disk writes files durably, and is the only package that does. It touches the paths that it is given, and a
// temporary file beside a target on another file system. Every step that can fail passes one
// hook, so that tests can fail each in turn. Start reading at [Disk.Replace] and [Disk.Swap].
package disk

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Disk writes files. The zero Disk is ready for use.
type Disk struct {
	// Fault, if set, is asked before each step. An error fails the step; a failed write leaves half of its bytes.
	Fault func(step, path string) error
	// NoFlush asks Fault about each flush and then skips it, for tests that write thousands of times.
	NoFlush bool
}

func (d Disk) step(name, path string, do func() error) error {
	if d.Fault != nil {
		if err := d.Fault(name, path); err != nil {
			return &fs.PathError{Op: name, Path: path, Err: err}
		}
	}
	if d.NoFlush && name == "flush" {
		return nil
	}
	return do()
}

// A File is open for writing.
type File struct {
	disk Disk
	file *os.File
}

// Open opens a file for writing, with more flags such as os.O_CREATE.
func (d Disk) Open(path string, flags int) (f File, err error) {
	f.disk = d
	err = d.step("open", path, func() (err error) {
		f.file, err = OpenFile(path, os.O_WRONLY|flags, 0o666)
		return err
	})
	return f, err
}

// WriteAt writes p at an offset.
func (f File) WriteAt(p []byte, offset int64) (n int, err error) {
	tried := false
	err = f.disk.step("write", f.file.Name(), func() (err error) {
		tried = true
		n, err = f.file.WriteAt(p, offset)
		return err
	})
	if !tried && !errors.Is(err, ErrHalted) {
		n, _ = f.file.WriteAt(p[:len(p)/2], offset)
	}
	return n, err
}

// ErrHalted from a Fault hook fails a write without leaving any of it, as when the process is already dead.
var ErrHalted = errors.New("halted")

// Truncate sets the size.
func (f File) Truncate(size int64) error {
	return f.disk.step("truncate", f.file.Name(), func() error { return f.file.Truncate(size) })
}

// Sync flushes the file.
func (f File) Sync() error { return f.disk.step("flush", f.file.Name(), f.file.Sync) }

// Close closes the file.
func (f File) Close() error { return f.file.Close() }

// Stage writes and flushes a file that is to take the place of like, and gives it like's mode and owner. It leaves
// nothing behind if it fails.
func (d Disk) Stage(path, like string, content io.Reader) error {
	return d.write(path, content, func(f File) error {
		if info, err := os.Stat(like); err == nil {
			copyOwner(f.file, info)
			_ = f.file.Chmod(info.Mode().Perm()) // some file systems have no modes
		}
		return f.Sync()
	})
}

// Put writes a file that may be lost with the power, such as a cache.
func (d Disk) Put(path, content string) error {
	return d.write(path, strings.NewReader(content), func(File) error { return nil })
}

// PutWhole is Put for a file that others read or write meanwhile: they see the old content or the new.
func (d Disk) PutWhole(path, content string) error {
	temp := path + "-" + rand.Text()[:8]
	if err := d.Put(temp, content); err != nil {
		return err
	}
	err := d.Rename(temp, path)
	if err != nil {
		_ = d.Remove(temp)
	}
	return err
}

func (d Disk) write(path string, content io.Reader, finish func(File) error) error {
	f, err := d.Open(path, os.O_CREATE|os.O_TRUNC)
	if errors.Is(err, fs.ErrPermission) && d.Remove(path) == nil { // a read-only leftover
		f, err = d.Open(path, os.O_CREATE|os.O_TRUNC)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(f, 0), content)
	if err == nil {
		err = finish(f)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = d.Remove(path)
	}
	return err
}

// Replace puts content at target, whole or not at all, by way of the path temp. A symlink stays a symlink. It reports
// whether target changed, which it can have even with an error.
func (d Disk) Replace(target, temp string, content io.Reader) (changed bool, err error) {
	return d.ReplaceLike(target, target, temp, content)
}

// ReplaceLike is Replace with the mode and owner of another file, for a file that holds a copy of that one's text.
func (d Disk) ReplaceLike(target, like, temp string, content io.Reader) (changed bool, err error) {
	target = Resolve(target)
	if !sameDevice(filepath.Dir(temp), filepath.Dir(target)) {
		temp = beside(target)
	}
	if err := d.Stage(temp, like, content); err != nil {
		return false, err
	}
	if err := d.Rename(temp, target); err != nil {
		_ = d.Remove(temp)
		return false, err
	}
	return true, d.SyncDir(filepath.Dir(target))
}

func beside(target string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".memkeep")
}

// Rename moves a file over another.
func (d Disk) Rename(from, to string) error {
	return d.step("rename", to, func() error { return patiently(func() error { return os.Rename(from, to) }) })
}

// Remove deletes a file, if it is there.
func (d Disk) Remove(path string) error {
	err := d.step("remove", path, func() error { return patiently(func() error { return os.Remove(path) }) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// SyncDir flushes a folder, so that a rename in it survives a power cut.
func (d Disk) SyncDir(dir string) error {
	return d.step("flush", dir, func() error { return syncDir(dir) })
}

// Resolve follows symlinks, also one whose target is missing.
func Resolve(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				break
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// Read returns at most limit bytes of a regular file, and what the file was like once they were read.
func Read(path string, limit int64) (string, fs.FileInfo, error) {
	f, info, err := OpenRegular(path)
	if err != nil {
		return "", nil, err
	}
	defer f.Close()
	return ReadOpen(f, info.Size(), limit)
}

// ReadFile is [os.ReadFile] for a file that others may replace meanwhile. Like [OpenRegular], it refuses a pipe, and on
// Windows it waits for a rename that is under way.
func ReadFile(path string) ([]byte, error) {
	f, info, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(f)
	return content.Bytes(), err
}

// ReadOpen is Read for a file that is open, and that is expected to have about the given size.
func ReadOpen(f *os.File, size, limit int64) (string, fs.FileInfo, error) {
	var text strings.Builder
	size = min(size, limit)
	text.Grow(int(size))
	if _, err := io.CopyBuffer(&text, io.NewSectionReader(f, 0, limit), make([]byte, min(size+512, 1<<20))); err != nil {
		return "", nil, err
	}
	info, err := f.Stat()
	return text.String(), info, err
}

// OpenRegular opens a file for reading. It refuses a folder, and a pipe or device, which could block for good.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	f, err := openShared(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// A Stamp differs after any write to a file, short of one within the same tick of the file system's clock.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// StampOf returns a file's stamp.
func StampOf(info fs.FileInfo) Stamp {
	s := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	s.Inode, s.Changed = identity(info)
	return s
}

// StampAt returns the stamp of the file at path, or the zero Stamp.
func StampAt(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return StampOf(info)
}
