// Package driver is the boundary between gpuelem and a machine that runs
// kernels. Each back end is a package below this one.
package driver

import (
	"errors"
	"sync/atomic"
	"time"
)

// Device is memory, loaded code and streams of work. It orders nothing between streams,
// and keeps nothing alive for queued work: package queue does both. Its methods may be
// called from any goroutine, but none may overlap or follow Close.
type Device interface {
	Info() Info

	// Alloc returns the address of size > 0 bytes, aligned to at least 16.
	Alloc(size int) (uint64, error)
	Free(addr uint64) error
	// AllocHost returns size > 0 bytes of the host's memory that a [Copy] can reach, by their own address.
	AllocHost(size int) ([]byte, error)
	FreeHost(memory []byte) error
	// Pin does the same for whole pages of the caller's. If the device cannot pin them, queuing their copies may wait.
	Pin(pages []byte) error
	Unpin(pages []byte) error
	// CheckMemory reports why kernels cannot reach size > 0 bytes of another library's.
	CheckMemory(addr uint64, size int) error

	// Load makes the named kernel of a compiled image ready to launch, until Unload or Close.
	Load(image []byte, name string) (Function, error)
	// Unload is for a function that no unfinished work and no graph uses.
	Unload(f Function) error

	NewStream() (Stream, error)
	// DestroyStream waits for the stream's work first.
	DestroyStream(s Stream) error
	// CheckStream reports why another library's stream cannot be used.
	CheckStream(s Stream) error
	// Queue adds op to a stream. The caller may reuse op and its slices at once.
	// Queuing a launch allocates nothing.
	Queue(s Stream, op *Op) error
	// Sync waits for a stream's work.
	Sync(s Stream) error

	// NewEvent returns an event for [Signal]. Elapsed takes only timed ones, which cost more.
	NewEvent(timed bool) (Event, error)
	// DestroyEvent, like DestroyGraph, lets the work that is queued go on.
	DestroyEvent(e Event) error
	// IsSignalled and WaitFor are about the last Signal of e that was queued.
	IsSignalled(e Event) (bool, error)
	WaitFor(e Event) error
	Elapsed(start, end Event) (time.Duration, error)

	// NewGraph makes one [Replay] of some operations, each a Launch, a Copy or a Zero.
	NewGraph(ops []Op) (Graph, error)
	DestroyGraph(g Graph) error

	// InContext runs f on a thread where the device is CUDA's current one.
	InContext(f func()) error

	// Close unloads all code. The caller has released all else.
	Close() error
}

// These mean something only to the back end that made them. On a GPU they are CUDA's handles.
type (
	// Function is a loaded kernel.
	Function uintptr
	// Stream runs its operations in order.
	Stream uintptr
	// Event is a place in a stream.
	Event uintptr
	// Graph is a recorded sequence of operations.
	Graph uintptr
)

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
	// ErrBroken means that a device has failed for good.
	ErrBroken = errors.New("cannot be used again until the process restarts")
)

// Strict trades speed for catching faults in generated code, on devices opened
// while it is set: allocations have their exact sizes, and the CPU device guards
// them, scrambles its threads, delays its streams and traps undefined behaviour.
// Only tests set it.
var Strict atomic.Bool
