package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Swap publishes the staged file at target. Whatever stood there, however late it arrived, takes the staged file's name.
// It reports whether target changed, which it can have even with an error.
func (d Disk) Swap(staged, target string) (changed bool, err error) {
	return d.SwapIf(staged, target, nil)
}

// SwapIf is Swap, but leaves target as it is unless mayDisplace, which may be nil, agrees to the file at a path. That is
// asked before the swap, and again after it, since a file can arrive in between; such a file is put back at once.
func (d Disk) SwapIf(staged, target string, mayDisplace func(path string) bool) (changed bool, err error) {
	target = Resolve(target)
	oneDevice := sameDevice(filepath.Dir(staged), filepath.Dir(target))
	ours := StampAt(staged)
	switch {
	case mayDisplace != nil && !mayDisplace(target):
		return false, nil
	case !oneDevice:
		changed, err = d.swapAcross(staged, target)
	default:
		changed, err = d.swap(staged, target)
	}
	if err != nil {
		return changed, err
	}
	displacedNewcomer := oneDevice && mayDisplace != nil && !mayDisplace(staged)
	if displacedNewcomer && StampAt(target).sameContent(ours) {
		restored, err := d.swap(staged, target)
		changed = !restored
		if err != nil {
			return changed, err
		}
	}
	return changed, errors.Join(d.SyncDir(filepath.Dir(staged)), d.SyncDir(filepath.Dir(target)))
}

// sameContent compares two stamps but for the time of the last rename.
func (s Stamp) sameContent(other Stamp) bool {
	s.Changed = other.Changed
	return s == other
}

func (d Disk) swap(staged, target string) (changed bool, err error) {
	err = d.step("exchange", target, func() error { return exchange(staged, target) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d.create(staged, target)
	case errors.Is(err, errors.ErrUnsupported):
		return d.swapByLink(staged, target)
	}
	return err == nil, err
}

// create publishes where no file is, without replacing one that arrives meanwhile.
func (d Disk) create(staged, target string) (changed bool, err error) {
	switch err := d.step("link", target, func() error { return os.Link(staged, target) }); {
	case err == nil:
		return true, d.Remove(staged)
	case errors.Is(err, fs.ErrExist):
		return d.swap(staged, target)
	}
	err = d.Rename(staged, target)
	return err == nil, err
}

// swapByLink is for file systems that cannot exchange. A save by rename between its first two steps is overwritten.
func (d Disk) swapByLink(staged, target string) (changed bool, err error) {
	kept := staged + ".old"
	if err := d.step("link", kept, func() error { return os.Link(target, kept) }); err != nil {
		if err := d.copy(target, kept); errors.Is(err, fs.ErrNotExist) {
			return d.create(staged, target)
		} else if err != nil {
			return false, err
		}
	}
	if err := d.Rename(staged, target); err != nil {
		_ = d.Remove(kept)
		return false, err
	}
	return true, d.Rename(kept, staged)
}

// swapAcross is for a target that is linked to another file system. Only a copy of the displaced file keeps a name.
func (d Disk) swapAcross(staged, target string) (changed bool, err error) {
	near := beside(target)
	if err := d.copy(staged, near); err != nil {
		return false, err
	}
	changed, err = d.swap(near, target)
	if err == nil {
		err = d.copy(near, staged)
		if errors.Is(err, fs.ErrNotExist) {
			return true, nil
		}
	}
	if err != nil && changed {
		return true, err
	}
	return changed, errors.Join(err, d.Remove(near))
}

func (d Disk) copy(from, to string) error {
	f, _, err := OpenRegular(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return d.Stage(to, from, f)
}

// CanExchange reports whether the file system of dir swaps two files in one step.
func CanExchange(dir string) bool {
	var names [2]string
	for i := range names {
		f, err := os.CreateTemp(dir, "probe-")
		if err != nil {
			return false
		}
		f.Close()
		names[i] = f.Name()
		defer os.Remove(names[i])
	}
	return exchange(names[0], names[1]) == nil
}
