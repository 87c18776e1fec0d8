package npy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Write waits for a and writes it as numpy.save would: in Fortran order if it is
// contiguous only in that order, and in C order otherwise.
func Write(w io.Writer, a *elemwise.Array) error {
	if err := a.Err(); err != nil {
		return err
	}
	h := header{
		dtype:   a.DType(),
		shape:   a.Shape(),
		fortran: a.IsContiguous(elemwise.OrderF) && !a.IsContiguous(elemwise.OrderC),
	}
	if h.fortran {
		a = a.T()
	}
	data, err := a.Bytes()
	if err != nil {
		return err
	}
	if _, err := w.Write(h.encode()); err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// Save writes a to the file at path, as [Write] does. The file appears whole or
// not at all, and after an error an earlier file is as it was.
func Save(path string, a *elemwise.Array) error {
	if err := save(path, a); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

func save(path string, a *elemwise.Array) error {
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
	if err := Write(f, a); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}
