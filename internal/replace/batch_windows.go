package replace

import (
	"errors"
	"fmt"
	"io"
)

// Batch takes no file, as renameio has no safe way to replace one here.
type Batch struct{}

func (*Batch) Add(string, func(io.Writer) error) error {
	return fmt.Errorf("%w: on Windows gpuelem saves no files", errors.ErrUnsupported)
}

func (*Batch) Commit() error { return nil }
func (*Batch) Discard()      {}
