package elemwise

import (
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
)

// NewCUDAKernel makes an elementwise kernel whose body is statements in CUDA C, such as
// "T a, T b -> T out" with "out = a > b ? a - b : 0;". The preamble, which may be empty, is CUDA C
// at file scope. The signature needs an arrow and a type for each output. docs/cuda.md has the rest.
//
// An output starts as 0, unless it is named on both sides of the arrow. A body that reads it first
// is an error, and so is passing an array for an output that the body may leave unassigned.
//
// Both texts are trusted: they run unchecked, and on the CPU device in this process. A mistake that
// only a compiler can find is a [*KernelError] of the first call.
func NewCUDAKernel(signature, body, preamble string) (*Kernel, error) {
	// A comment may be in an older encoding, which a kernel file could not record.
	body, preamble = strings.ToValidUTF8(body, "?"), strings.ToValidUTF8(preamble, "?")
	parsed, err := codegen.ParseCUDA(signature, body, preamble)
	if err != nil {
		return nil, err
	}
	return newKernel(text{signature, body, true, preamble}, parsed), nil
}

// MustCUDAKernel is [NewCUDAKernel] for a text that is known to be right. It panics if not.
func MustCUDAKernel(signature, body, preamble string) *Kernel {
	return must(NewCUDAKernel(signature, body, preamble))
}
