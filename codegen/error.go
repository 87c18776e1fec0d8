package codegen

import "github.com/gpuelem/gpuelem/codegen/internal/kind"

var (
	// ErrType marks a type that an argument or an operation does not take, and a
	// weak integer that does not fit in the type it meets.
	ErrType = kind.ErrType
	// ErrArgs marks an option that a kernel does not take.
	ErrArgs = kind.ErrArgs
	// ErrShape marks shapes that do not broadcast, a reduction of no elements that has no
	// value, such as their maximum, and other sizes that a kernel cannot take.
	ErrShape = kind.ErrShape
	// ErrFault marks what went wrong on the device because of the data, such as a failed assert.
	ErrFault = kind.ErrFault
)

// Error points at a place in a kernel's text, and prints with the line and a caret. Its Part is
// "body", "signature" or "preamble". It has a Line and a Column, from 1, a Message, and perhaps a Hint.
type Error = kind.Error
