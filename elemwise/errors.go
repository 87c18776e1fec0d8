package elemwise

import (
	"errors"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/jit"
)

// The kinds of error, for [errors.Is]. One that points into a kernel's text is
// also a [*KernelError], for [errors.As].
var (
	// ErrArgs marks too many or too few operands, an unknown name, a misplaced
	// option, or arrays that are not on one device.
	ErrArgs = codegen.ErrArgs
	// ErrShape marks shapes that do not broadcast, a bad shape, axis or index, and a
	// reduction of no elements that has no value.
	ErrShape = codegen.ErrShape
	// ErrType marks a type that is not taken, or a number that does not fit in one.
	ErrType = codegen.ErrType
	// ErrOverlap marks an output that overlaps itself or another output.
	ErrOverlap = errors.New("overlapping outputs")
	// ErrFault marks a failed assert, or another fault that the data caused. It comes from every
	// read of the elements that the call wrote, and of all that is computed from them, until they
	// are written again or [Array.ClearFault] clears them.
	ErrFault = codegen.ErrFault
	// ErrClosed marks the use of anything after its Close.
	ErrClosed = errors.New("closed")
	// ErrOutOfMemory marks a failed allocation. The device is still usable.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrBroken marks a device that has failed for good: see [Device.Check].
	ErrBroken = driver.ErrBroken
	// ErrNoGPU marks a machine that has no GPU, as opposed to one that is unusable.
	ErrNoGPU = driver.ErrNoGPU
	// ErrNotWarmed marks a kernel, or a whole bundle, that has no code for a device
	// where there is no compiler either. The message says what to warm.
	ErrNotWarmed = jit.ErrNotWarmed
	// ErrDeviceName marks the name of a device or an architecture that is not known.
	ErrDeviceName = errors.New("unknown device")
)

// KernelError points at a place in a kernel's text, with its Part, Line, Column, Message and
// Hint. It prints with the line and a caret.
type KernelError = codegen.Error
