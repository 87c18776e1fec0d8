// Package driver is the boundary between gpuelem and a machine that runs
// kernels. Each back end is a package below this one.
package driver

import (
	"errors"
	"sync/atomic"
)

// Device is memory, loaded code and one in-order stream of work. Its methods may
// be called from any goroutine, but none may overlap or follow Close. Copying or
// clearing no bytes does nothing.
type Device interface {
	Info() Info

	// Alloc returns the address of size > 0 bytes, aligned to at least 16.
	Alloc(size int) (uint64, error)
	// Free releases an allocation, after the queued work has finished.
	Free(addr uint64) error

	// Upload queues a copy to the device. The caller may reuse src at once.
	Upload(dst uint64, src []byte) error
	// Download waits for the queued work, and copies to the host.
	Download(dst []byte, src uint64) error
	// Copy queues a copy between two ranges of device memory that do not overlap.
	Copy(dst, src uint64, size int) error
	// Zero queues the clearing of size bytes.
	Zero(dst uint64, size int) error

	// Load makes the named kernel of a compiled image ready to launch, until Close.
	Load(image []byte, name string) (Function, error)
	// Launch queues a kernel on blocks > 0 blocks of threads threads. Each
	// parameter sits in the low bytes of its word. The caller may reuse params at
	// once, and Launch allocates nothing.
	Launch(f Function, blocks, threads int, params []uint64) error
	// Sync waits for the queued work.
	Sync() error

	// Close waits for the queued work and unloads all code. The caller has freed
	// its allocations.
	Close() error
}

// Function is a loaded kernel. It means something only to the device that made it.
type Function uintptr

// Info describes a device.
type Info struct {
	Name    string // such as "NVIDIA H100 80GB HBM3"
	Backend string // "cuda", "gorgonia" or "cpu"
	Arch    string // such as "sm_90" or "amd64"
	Driver  string // the CUDA version that the driver supports, such as "13.0"
	Memory  int    // bytes; 0 where unknown
}

// Compiler turns CUDA C into images that one device can load. Only Compile and
// Describe look for the compiler itself, so a cached kernel runs without one.
type Compiler interface {
	// Targets lists the kinds of image that the device can load, best first.
	Targets() []string
	// Options returns all that changes an image's results, besides source and target.
	Options(fastMath bool) string
	// Compile builds source for one of Targets. It is safe for concurrent use. If it
	// could build no source at all, the error is a [NoCompilerError].
	Compile(source string, fastMath bool) (Image, error)
	// Describe gives the compiler's name, as its images have it, and where it is from.
	Describe() (name, origin string, err error)
}

// NoCompilerError says why there is no compiler for a device.
type NoCompilerError struct{ Err error }

func (e NoCompilerError) Error() string { return e.Err.Error() }

func (e NoCompilerError) Unwrap() error { return e.Err }

// Image is compiled code.
type Image struct {
	Target   string // such as "sm_90" for a cubin, or "compute_90" for PTX
	Compiler string // such as "NVRTC 12.9"
	Code     []byte
}

var (
	// ErrNoGPU means that the machine has no GPU, as opposed to one that is unusable.
	ErrNoGPU = errors.New("no NVIDIA GPU found")
	// ErrOutOfMemory means that an allocation failed, and that the device is still usable.
	ErrOutOfMemory = errors.New("out of device memory")
)

// Strict trades speed for catching faults in generated code, on devices opened
// while it is set: allocations have their exact sizes, and the CPU device guards
// them, scrambles its threads and traps undefined behaviour. Only tests set it.
var Strict atomic.Bool
