package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// Reduce folds an array with the kernel, as NumPy's ufunc.reduce does, along axis 0 unless
// [Axis] or [AllAxes] says otherwise. It heeds [KeepDims], [Initial], [Where] and [DType], and
// an output given with [Named].
//
// The kernel needs two inputs and one output. It folds from the left, one element at a time,
// unless it is [Kernel.Associative].
func (k *Kernel) Reduce(args ...any) (*Array, error) {
	return k.foldOne(MethodReduce, "ReduceAll", args)
}

// ReduceAll is [Kernel.Reduce] for a kernel with 2k inputs and k outputs, which joins one
// k-tuple to the next. It takes an operand for each part of a tuple, and these broadcast together.
func (k *Kernel) ReduceAll(args ...any) ([]*Array, error) {
	return k.Folded(MethodReduce).CallAll(args...)
}

// Accumulate is [Kernel.Reduce] that keeps the result so far at each element, as NumPy's
// ufunc.accumulate does. It works along one axis, and takes no mask or initial value.
func (k *Kernel) Accumulate(args ...any) (*Array, error) {
	return k.foldOne(MethodAccumulate, "AccumulateAll", args)
}

// AccumulateAll is [Kernel.Accumulate] for k-tuples. See [Kernel.ReduceAll].
func (k *Kernel) AccumulateAll(args ...any) ([]*Array, error) {
	return k.Folded(MethodAccumulate).CallAll(args...)
}

// ReduceAt takes an array and then some indices along one of its axes, and reduces the run from
// each index to the next, or to the end, as NumPy's ufunc.reduceat does. Where the next is not
// greater, the run is one element. An index out of range is an [ErrShape] in a Go slice, and an
// [ErrFault] of the result in an array.
func (k *Kernel) ReduceAt(args ...any) (*Array, error) {
	return k.foldOne(MethodReduceAt, "ReduceAtAll", args)
}

// ReduceAtAll is [Kernel.ReduceAt] for k-tuples. See [Kernel.ReduceAll].
func (k *Kernel) ReduceAtAll(args ...any) ([]*Array, error) {
	return k.Folded(MethodReduceAt).CallAll(args...)
}

func (k *Kernel) foldOne(method Method, remedy string, args []any) (*Array, error) {
	folded := k.Folded(method)
	if len(folded.outputs) > 1 {
		return nil, folded.errOutputs(remedy)
	}
	return folded.Call(args...)
}

// Method names one of a kernel's folds, for [Kernel.Folded].
type Method = codegen.Method

// The methods, each of which stands for the [Kernel]'s own of that name.
const (
	MethodReduce     Method = codegen.Reduce
	MethodAccumulate Method = codegen.Accumulate
	MethodReduceAt   Method = codegen.ReduceAt
)

// Folded returns the kernel that [Kernel.Reduce] or one of its kin calls, for its [Kernel.Run]
// or [Kernel.Source]. If k cannot fold, that kernel's [Kernel.Err] says why.
func (k *Kernel) Folded(method Method) *Kernel {
	return k.derive(func(t traits) traits { return traits{t.fastMath, t.associative, method} }, func(folded *Kernel) {
		folded.setParsed(k.parsed.Fold(method, k.associative))
	})
}

// Associative returns the same kernel, declared to give the same result however a fold's terms
// are grouped. Its folds then run in parallel. They keep the terms' order, so it need not be
// commutative. The built-in kernels that NumPy can reorder are associative already.
func (k *Kernel) Associative() *Kernel {
	if k.self().hasCore() {
		err := errs.Newf(ErrArgs, "only an elementwise kernel can be associative, and this one has a core dimension")
		return &Kernel{err: err}
	}
	return k.derive(func(t traits) traits { return traits{t.fastMath, true, t.method} }, nil)
}

func (k *Kernel) hasCore() bool {
	return slices.ContainsFunc(k.args, func(arg Arg) bool { return arg.Dims != nil })
}
