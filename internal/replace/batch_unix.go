//go:build unix

package replace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Batch replaces several files, or none of them. The zero Batch is empty.
type Batch struct{ files []*pending }

// pending is a file that has been written under a hidden name.
type pending struct {
	*renameio.PendingFile
	path   string
	backup string // the earlier file's second name, if it has been given one
}

// Add writes the new content of the file at path, and leaves the file itself for Commit.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	path, err := resolve(path)
	if err != nil {
		return err
	}
	f, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	if err := write(f); err != nil {
		return errors.Join(err, f.Cleanup())
	}
	b.files = append(b.files, &pending{PendingFile: f, path: path})
	return nil
}

// Commit puts every file in its place. If one cannot be, it puts the earlier files back.
func (b *Batch) Commit() error {
	for i, f := range b.files {
		var err error
		if i < len(b.files)-1 { // nothing can fail after the last
			err = f.backUp()
		}
		if err == nil {
			err = f.CloseAtomicallyReplace()
		}
		if err == nil {
			continue
		}
		if f.backup != "" {
			err = errors.Join(err, f.restore())
		}
		for _, done := range slices.Backward(b.files[:i]) {
			err = errors.Join(err, done.restore())
		}
		return err
	}
	for _, f := range b.files {
		f.dropBackup()
	}
	return nil
}

// Discard deletes what was written and not committed.
func (b *Batch) Discard() {
	for _, f := range b.files {
		_ = f.Cleanup() // it matters only after another error
	}
}

// backUp keeps the earlier file, if there is one. Where it can have no second link, it is moved.
func (f *pending) backUp() error {
	if _, err := os.Lstat(f.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	backup := f.Name() + ".old"
	if os.Link(f.path, backup) != nil {
		if err := os.Rename(f.path, backup); err != nil {
			return err
		}
	}
	f.backup = backup
	return nil
}

func (f *pending) restore() error {
	if f.backup == "" {
		return os.Remove(f.path)
	}
	if err := os.Rename(f.backup, f.path); err != nil {
		return fmt.Errorf("the earlier %s is left as %s: %w", f.path, f.backup, err)
	}
	f.dropBackup() // renaming one link of a file onto another leaves both
	return nil
}

func (f *pending) dropBackup() {
	if f.backup != "" {
		_ = os.Remove(f.backup) // a leftover does no harm
	}
}
