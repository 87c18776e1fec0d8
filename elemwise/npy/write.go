package npy

import (
	"fmt"
	"io"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/npyformat"
	"github.com/gpuelem/gpuelem/internal/replace"
)

// Write waits for a and writes it as numpy.save would: in Fortran order if it is
// contiguous only in that order, and in C order otherwise.
func Write(w io.Writer, a *elemwise.Array) error {
	if err := a.Err(); err != nil {
		return err
	}
	h := npyformat.Header{
		DType:   a.DType(),
		Shape:   a.Shape(),
		Fortran: a.IsContiguous(elemwise.OrderF) && !a.IsContiguous(elemwise.OrderC),
	}
	if h.Fortran {
		a = a.T()
	}
	data, err := a.Bytes()
	if err != nil {
		return err
	}
	if _, err := w.Write(h.Encode()); err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// Save writes a to the file at path, as [Write] does. The file appears whole or
// not at all, and after an error an earlier file is as it was.
func Save(path string, a *elemwise.Array) error {
	if err := replace.File(path, func(w io.Writer) error { return Write(w, a) }); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}
