package replace

import (
	"errors"
	"fmt"
	"io"
)

// File fails, as renameio has no safe way to replace a file here.
func File(string, func(io.Writer) error) error {
	return fmt.Errorf("%w: on Windows gpuelem saves no files", errors.ErrUnsupported)
}
