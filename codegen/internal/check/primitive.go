package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file serves the ready kernels that a kind brings.

// Declare returns a kernel that has arguments and no body. It is not for checking.
func Declare(signature string) (*Kernel, error) {
	return overloaded(signature, func(sig syntax.Signature) (*Kernel, error) {
		k := &Kernel{uses: findUses(syntax.Body{})}
		hasArrays, err := k.findDims(sig)
		if err != nil {
			return nil, err
		}
		k.Gufunc = hasArrays
		return k, k.declareArgs(sig)
	})
}

// RewordIndexFaults gives every fault a message that points at no text. The format takes
// an index of type t, and then the size of its axis.
func (p *Program) RewordIndexFaults(format string, t dtype.Type) {
	index := firstDetail
	if t == dtype.Uint64 {
		index = unsignedDetail
	}
	for i := range p.Faults {
		p.Faults[i] = syntax.Problemf(syntax.Nowhere, format, index, secondDetail)
	}
}
