package codegen

import (
	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/dtype"
)

// ArrayFunctions lists the functions that make, join, rearrange and sort arrays in a body that has core dimensions.
// Those that have a Signature are ready kernels too.
func ArrayFunctions() []Function {
	var list []Function
	for _, f := range builtin.ArrayFunctions() {
		list = append(list, describeArrayFunction(f))
	}
	return list
}

func describeArrayFunction(f *builtin.ArrayFunction) Function {
	described := describe(&builtin.Function{
		Name:    f.Name,
		Group:   "Joining and shaping",
		Doc:     f.Doc,
		Params:  f.Params,
		Results: []string{"out"},
	})
	kernel, _ := f.Kernel()
	described.Types, described.Signature = dtype.All(), kernel.Signature
	return withOrderKernel(described)
}
