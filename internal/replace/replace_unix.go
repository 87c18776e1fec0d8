//go:build unix

package replace

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File makes the file at path hold what write writes. It appears whole or not at
// all, and after an error an earlier file is as it was.
func File(path string, write func(io.Writer) error) error {
	// The final rename must not put a plain file in the place of a link or a device.
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return errors.New("not a regular file")
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}

	f, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer f.Cleanup() //nolint:errcheck // matters only after another error
	if err := write(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}
