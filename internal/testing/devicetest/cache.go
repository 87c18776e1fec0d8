package devicetest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
)

const cacheSetting = "GPUELEM_CACHE_DIR"

// CacheDir returns the folder where tests keep compiled kernels: $GPUELEM_CACHE_DIR, or else one
// under gpuelem-tests in the user's cache folder, or else a temporary one.
// A test of the cache, of warming or of a compiler needs an empty folder instead.
func CacheDir(tb testing.TB) string {
	tb.Helper()
	if dir := keptCache(); dir != "" {
		return dir
	}
	return tb.TempDir()
}

// keptCache returns "" if there is nowhere to keep one.
var keptCache = sync.OnceValue(func() string {
	if dir := os.Getenv(cacheSetting); dir != "" {
		return dir
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	root, err := moduleRoot()
	if err != nil {
		return ""
	}
	id, err := toolchainID(root)
	if err != nil {
		return ""
	}
	dir, err := useFolder(filepath.Join(userCache, "gpuelem-tests"), id)
	if err != nil {
		return ""
	}
	return dir
})

// compilerCallers are the files that decide how a compiler is run on a source.
var compilerCallers = []string{
	"internal/driver/cpu/compiler.go",
	"internal/driver/cuda/compiler.go",
	"internal/driver/cuda/gorgonia_nvrtc.go",
	"internal/driver/cuda/loaded_nvrtc.go",
	"nvrtc/api.go",
	"nvrtc/nvrtc.go",
}

// toolchainID is a hash of what compiled code depends on beyond its key: the compilers, and the code that runs them.
// A key leaves those out, so that a machine with no compiler can find its kernels. It does have the source,
// the target, the flags, which tell strict mode apart, and the CPU device's headers.
func toolchainID(root string) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, cuda.Backend)
	for _, compiler := range append(cuda.Compilers([]string{"sm_90"}, ""), cpu.NewCompiler()) {
		name, origin, _ := compiler.Describe() // one that is missing has no name
		fmt.Fprintln(hash, name, origin)
	}
	for _, path := range compilerCallers {
		text, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return "", err
		}
		hash.Write(text)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// moduleRoot looks up from the package's folder, as a test binary may be built with -trimpath.
func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for err == nil {
		_, missing := os.Stat(filepath.Join(dir, "internal", "driver"))
		if missing == nil || dir == filepath.Dir(dir) {
			return dir, missing
		}
		dir = filepath.Dir(dir)
	}
	return "", err
}

// maxIdle is how long the folder of a toolchain outlasts its last use.
const maxIdle = 3 * 24 * time.Hour

// useFolder makes the folder of that name in parent, marks it as used, and deletes those that are idle.
func useFolder(parent, name string) (string, error) {
	dir := filepath.Join(parent, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.Chtimes(dir, time.Time{}, time.Now()); err != nil {
		return "", err
	}
	others, err := os.ReadDir(parent)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > maxIdle {
			_ = os.RemoveAll(filepath.Join(parent, other.Name())) // the next run tries again
		}
	}
	return dir, err
}
