// Package workload makes a call of a kernel, with its operands on a device, from the
// text that a command line or a kernel file gives.
package workload

import (
	"cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// Job is a call in which no mistake can be found without reading its operands.
type Job struct {
	Name   string
	Kernel *elemwise.Kernel

	operands *operand.List
	options  codegen.Options
}

// Kernel returns the one that an entry calls.
func Kernel(e kernelfile.Entry) (*elemwise.Kernel, error) {
	k, err := kernelfile.Make(e.Definition, elemwise.NewKernelWithPreamble, elemwise.NewCUDAKernel, elemwise.Ufunc)
	if err != nil {
		return nil, err
	}
	return kernelfile.Called(e, k)
}

// Check parses an entry's kernel, its options and its operands. It needs no device.
func Check(e kernelfile.Entry) (Job, error) {
	k, err := Kernel(e)
	if err != nil {
		return Job{}, err
	}
	options, optionErr := e.ParseOptions()
	operands, err := e.ParseOperands(k.Signatures())
	return Job{e.Name, k, operands, options}, cmp.Or(optionErr, err)
}
