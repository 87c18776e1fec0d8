package npyformat

import (
	"fmt"
	"io"
	"os"
)

// WithFile hands a file's header and data to use, and names the file in any error.
func WithFile[T any](path string, use func(Header, io.Reader) (T, error)) (result T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer f.Close() //nolint:errcheck // only read

	h, err := ReadHeader(f)
	if err == nil {
		err = checkLength(f, h)
	}
	if err == nil {
		result, err = use(h, f)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// checkLength finds a cut file without reading it. A pipe has no length to check.
func checkLength(f *os.File, h Header) error {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return h.CheckData(int(info.Size() - offset))
}

// CheckData refuses data that is shorter than the header says.
func (h Header) CheckData(present int) error {
	if present < h.DataBytes() {
		return fmt.Errorf("the header promises %d bytes of %s data, but only %d follow: %w",
			h.DataBytes(), h.DType, present, io.ErrUnexpectedEOF)
	}
	return nil
}
