package elemwise

import (
	"bytes"
	"io"
	"log/slog"
	"os"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// DeviceOption changes how [Open] sets a device up.
type DeviceOption func(*settings)

type settings struct {
	cacheDir    string
	cacheSize   int64
	nvrtc       string
	record      string
	memoryLimit int
	log         *slog.Logger

	bundleName string // "" for none
	openBundle func() (io.ReadCloser, error)

	err error // in the cache's size
}

func newSettings(options []DeviceOption) (*settings, error) {
	s := &settings{cacheDir: cache.DefaultDir(), record: os.Getenv("GPUELEM_RECORD")}
	s.cacheSize, s.err = cache.DefaultSize()
	WithBundleFile(os.Getenv("GPUELEM_BUNDLE"))(s)
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	if s.memoryLimit < 0 {
		return nil, errs.Newf(ErrArgs, "the memory limit cannot be %d", s.memoryLimit)
	}
	return s, s.err
}

// folder returns the disk cache, or nil if there is none.
func (s *settings) folder() *cache.Folder {
	if s.cacheDir == "" {
		return nil
	}
	return cache.Open(s.cacheDir, s.cacheSize)
}

// WithCacheDir keeps compiled kernels in dir, or in memory alone if dir is "".
// It overrides GPUELEM_CACHE_DIR. The default is gpuelem in [os.UserCacheDir].
func WithCacheDir(dir string) DeviceOption { return func(s *settings) { s.cacheDir = dir } }

// WithCacheSize caps the bytes in the cache's folder, past which the least recently
// used kernels are dropped. It overrides GPUELEM_CACHE_SIZE. The default is 1 GiB.
func WithCacheSize(bytes int) DeviceOption {
	return func(s *settings) {
		s.cacheSize, s.err = int64(bytes), nil
		if bytes < 0 {
			s.err = errs.Newf(ErrArgs, "the cache's size cannot be %d", bytes)
		}
	}
}

// WithMemoryLimit caps the bytes of device memory that are in use or cached: see [MemoryStats].
// Past it, an allocation is an [ErrOutOfMemory]. The default, 0, is no limit.
func WithMemoryLimit(bytes int) DeviceOption { return func(s *settings) { s.memoryLimit = bytes } }

// WithNVRTC gives the path of the NVRTC library, or "off" for none. It overrides
// GPUELEM_NVRTC. The default is to search the usual places.
func WithNVRTC(path string) DeviceOption { return func(s *settings) { s.nvrtc = path } }

// WithBundle takes compiled kernels from the bytes of a bundle that [KernelFile.Warm]
// wrote, as go:embed gives them. It overrides GPUELEM_BUNDLE.
func WithBundle(data []byte) DeviceOption {
	return func(s *settings) {
		s.bundleName = "(embedded)"
		s.openBundle = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	}
}

// WithBundleFile is [WithBundle] for the file at path, or for none if path is "".
func WithBundleFile(path string) DeviceOption {
	return func(s *settings) {
		s.bundleName = path
		s.openBundle = func() (io.ReadCloser, error) { return os.Open(path) }
	}
}

// WithRecord adds each kernel and variant that the device runs to the kernel file at
// path, ready for [KernelFile.Warm]. It overrides GPUELEM_RECORD, and "" records nothing.
func WithRecord(path string) DeviceOption { return func(s *settings) { s.record = path } }

// WithLogger sends an event to log for all that [CacheStats] counts, and for each
// fault in the cache. By default nothing is logged.
func WithLogger(log *slog.Logger) DeviceOption { return func(s *settings) { s.log = log } }
