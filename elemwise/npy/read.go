// Package npy moves arrays between a device and NumPy's .npy files, at either
// end of a computation.
//
// It reads versions 1 to 3 of the format, in C or Fortran order and in either
// byte order, and writes the bytes that numpy.save would. A bfloat16 array has
// the type V2, as the ml_dtypes package saves it.
package npy

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// Load reads the file at path into a new array on dev, which the caller closes.
// An array that was saved in Fortran order keeps that order.
func Load(dev *elemwise.Device, path string) (*elemwise.Array, error) {
	return withFile(path, func(h header, r io.Reader) (*elemwise.Array, error) { return readData(dev, h, r) })
}

// Stat reads only the header of the file at path, and returns an
// [elemwise.Placeholder] with the layout that [Load] would give.
func Stat(path string) (*elemwise.Array, error) {
	return withFile(path, func(h header, _ io.Reader) (*elemwise.Array, error) { return h.layout(), nil })
}

// Read is like [Load] for a stream. It stops at the array's last byte, so it can
// read several arrays in turn. After the last, the error matches [io.EOF]; for an
// array that is cut short, it matches [io.ErrUnexpectedEOF].
func Read(dev *elemwise.Device, r io.Reader) (*elemwise.Array, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	return readData(dev, h, r)
}

// withFile hands a file's header and data to use, and names the file in any error.
func withFile(path string, use func(header, io.Reader) (*elemwise.Array, error)) (*elemwise.Array, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	h, err := readHeader(f)
	if err == nil {
		err = checkLength(f, h)
	}
	var a *elemwise.Array
	if err == nil {
		a, err = use(h, f)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// checkLength finds a cut file without reading it. A pipe has no length to check.
func checkLength(f *os.File, h header) error {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return checkData(h, int(info.Size()-offset))
}

func checkData(h header, present int) error {
	if present < h.dataBytes() {
		return fmt.Errorf("the header promises %d bytes of %s data, but only %d follow: %w",
			h.dataBytes(), h.dtype, present, io.ErrUnexpectedEOF)
	}
	return nil
}

func readData(dev *elemwise.Device, h header, r io.Reader) (*elemwise.Array, error) {
	// Memory grows with the bytes that arrive, not with what the header claims.
	data, err := io.ReadAll(io.LimitReader(r, int64(h.dataBytes())))
	if err != nil {
		return nil, err
	}
	if err := checkData(h, len(data)); err != nil {
		return nil, err
	}
	normalise(h, data)

	order := elemwise.OrderC
	if h.fortran {
		order = elemwise.OrderF
	}
	return elemwise.FromBytes(dev, h.dtype, data, order, h.shape)
}

// normalise makes data what kernels expect: little-endian, with bools of 0 or 1.
func normalise(h header, data []byte) {
	switch {
	case h.dtype == dtype.Bool:
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case h.bigEndian:
		for number := range slices.Chunk(data, h.dtype.Real().Size()) {
			slices.Reverse(number)
		}
	}
}
