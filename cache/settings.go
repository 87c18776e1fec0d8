package cache

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

// DefaultDir returns $GPUELEM_CACHE_DIR, or else gpuelem in the user's cache folder,
// or "" if the user has none.
func DefaultDir() string {
	if dir := os.Getenv("GPUELEM_CACHE_DIR"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gpuelem")
}

// DefaultSize returns the bytes that $GPUELEM_CACHE_SIZE gives, or else 1 GiB.
func DefaultSize() (int64, error) {
	text := os.Getenv("GPUELEM_CACHE_SIZE")
	if text == "" {
		return 1 << 30, nil
	}
	size, err := humanize.ParseBytes(strings.TrimSpace(text))
	// ParseBytes drops commas, and so would read 1,5GB as 15 GB.
	if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("GPUELEM_CACHE_SIZE is %.40q: write a size such as 500MB or 1.5GiB", text)
	}
	return int64(size), nil
}
