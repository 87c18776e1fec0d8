// Package replace writes the files that users name, so that a failure loses nothing.
package replace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File makes the file at path hold what write writes. It appears whole or not at
// all, and after an error an earlier file is as it was.
func File(path string, write func(io.Writer) error) error {
	var b Batch
	defer b.Discard()
	if err := b.Add(path, write); err != nil {
		return err
	}
	return b.Commit()
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	a, errA := resolve(a)
	b, errB := resolve(b)
	if errA != nil || errB != nil {
		return false
	}
	return isOneFile(a, b) || filepath.Base(a) == filepath.Base(b) && isOneFile(filepath.Dir(a), filepath.Dir(b))
}

// isOneFile reports whether both paths name a file or a folder that exists, and the same one.
func isOneFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// resolve returns the path that writing to path would reach, with no link left in it. A
// rename must not put a plain file in the place of a link or a device.
func resolve(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return filepath.EvalSymlinks(path)
	case err == nil:
		return "", errors.New("not a regular file")
	case !errors.Is(err, fs.ErrNotExist): // such as a loop of links
		return "", err
	}
	// Cleaning the path first would misread "link/..".
	dir, name := filepath.Split(path)
	if dir, err = filepath.EvalSymlinks(cmp.Or(dir, ".")); err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	switch target, err := os.Readlink(path); {
	case err != nil:
		return path, nil //nolint:nilerr // it is no link
	case filepath.IsAbs(target):
		return resolve(target)
	default:
		return resolve(dir + string(filepath.Separator) + target)
	}
}
