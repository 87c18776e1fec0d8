// Package npy moves arrays between a device and NumPy's .npy files, at either
// end of a computation.
//
// It reads versions 1 to 3 of the format, in C or Fortran order and in either
// byte order, and writes the bytes that numpy.save would. A bfloat16 array has
// the type V2, as the ml_dtypes package saves it.
package npy

import (
	"io"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/npyformat"
)

// Load reads the file at path into a new array, which the caller closes.
// An array that was saved in Fortran order keeps that order.
func Load(on elemwise.Place, path string) (*elemwise.Array, error) {
	return npyformat.WithFile(path, func(h npyformat.Header, r io.Reader) (*elemwise.Array, error) {
		return readData(on, h, r)
	})
}

// Stat reads only the header of the file at path, and returns an
// [elemwise.Placeholder] with the layout that [Load] would give.
func Stat(path string) (*elemwise.Array, error) {
	return npyformat.WithFile(path, func(h npyformat.Header, _ io.Reader) (*elemwise.Array, error) {
		return elemwise.Placeholder(h.DType, h.Shape...).AsStrided(h.Shape, h.Layout().Strides, 0), nil
	})
}

// Read is like [Load] for a stream. It stops at the array's last byte, so it can
// read several arrays in turn. After the last, the error matches [io.EOF]; for an
// array that is cut short, it matches [io.ErrUnexpectedEOF].
func Read(on elemwise.Place, r io.Reader) (*elemwise.Array, error) {
	h, err := npyformat.ReadHeader(r)
	if err != nil {
		return nil, err
	}
	return readData(on, h, r)
}

func readData(on elemwise.Place, h npyformat.Header, r io.Reader) (*elemwise.Array, error) {
	// Memory grows with the bytes that arrive, not with what the header claims.
	data, err := io.ReadAll(io.LimitReader(r, int64(h.DataBytes())))
	if err != nil {
		return nil, err
	}
	if err := h.CheckData(len(data)); err != nil {
		return nil, err
	}
	normalise(h, data)

	order := elemwise.OrderC
	if h.Fortran {
		order = elemwise.OrderF
	}
	return elemwise.FromBytes(on, h.DType, data, order, h.Shape...)
}

// normalise makes data what kernels expect: little-endian, with bools of 0 or 1.
func normalise(h npyformat.Header, data []byte) {
	switch {
	case h.DType == dtype.Bool:
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case h.BigEndian:
		for number := range slices.Chunk(data, h.DType.Real().Size()) {
			slices.Reverse(number)
		}
	}
}
