package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
)

var topKKernel, bottomKKernel = Ufunc("topk"), Ufunc("bottomk")

// TopK returns the k largest elements along the last axis, from the largest down, and their int64
// indices. Of equal elements the one with the lower index comes first, and NaN is larger than any
// number, as in NumPy's sort. The results have k in the place of that axis.
//
// [Axis] names another axis, and [AllAxes] ranks all the elements, counted in C order. The type may
// be any but a complex one.
func (a *Array) TopK(k int, options ...Option) (values, indices *Array, err error) {
	return a.topK(topKKernel, k, options)
}

// BottomK is [Array.TopK] for the smallest elements, from the smallest up. NaN comes last.
func (a *Array) BottomK(k int, options ...Option) (values, indices *Array, err error) {
	return a.topK(bottomKKernel, k, options)
}

func (a *Array) topK(kernel *Kernel, k int, list []Option) (values, indices *Array, err error) {
	args, given := withOptions(list)
	if given.MinShape.Len() > 0 || given.Dims != (codegen.Sizes{}) {
		return nil, nil, errs.Newf(ErrArgs, "TopK and BottomK take no Shape and no Dim")
	}
	err = a.alongAxis(given, -1, func(a *Array, axis int, ec *execContext) error {
		if n := a.layout.Shape[axis]; k > n { // before the outputs are allocated
			return errs.Newf(ErrShape, "k is %d, but the axis has only %d elements", k, n)
		}
		results, err := kernel.CallAll(append(args, a, Dim("k", k), Axis(axis), ec)...)
		if err == nil {
			values, indices = results[0], results[1]
		}
		return err
	})
	return values, indices, err
}
