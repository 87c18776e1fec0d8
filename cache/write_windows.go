package cache

import (
	"errors"
	"fmt"
	"syscall"
)

const noFollow = syscall.FILE_FLAG_OPEN_REPARSE_POINT

func writeWhole(string, []byte) error {
	return fmt.Errorf("%w: on Windows the cache takes no entries", errors.ErrUnsupported)
}
