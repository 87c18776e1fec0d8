//go:build unix

package cache

import (
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

const noFollow = syscall.O_NOFOLLOW

func writeWhole(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
