package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

var topKKernel, bottomKKernel, takeKernel = Ufunc("topk"), Ufunc("bottomk"), Ufunc("take")

// TopK returns the k largest elements along the last axis, from the largest down, and their int64
// indices. Of equal elements the one with the lower index comes first, and NaN is larger than any
// number, as in NumPy's sort. The results have k in the place of that axis.
//
// [Axis] names another axis, and [AllAxes] ranks all the elements, counted in C order. The type may
// be any but a complex one.
func (a *Array) TopK(k int, options ...Option) (values, indices *Array, err error) {
	return a.rank(topKKernel, k, options)
}

// BottomK is [Array.TopK] for the smallest elements, from the smallest up. NaN comes last.
func (a *Array) BottomK(k int, options ...Option) (values, indices *Array, err error) {
	return a.rank(bottomKKernel, k, options)
}

func (a *Array) rank(kernel *Kernel, k int, list []Option) (values, indices *Array, err error) {
	args, given := withOptions(list)
	if given.MinShape.Len() > 0 || given.Dims != (codegen.Sizes{}) {
		return nil, nil, errs.Newf(ErrArgs, "TopK and BottomK take no Shape and no Dim")
	}
	err = a.along(given, -1, func(a *Array, axis int, at *site) error {
		if n := a.layout.Shape[axis]; k > n { // before the outputs are allocated
			return errs.Newf(ErrShape, "k is %d, but the axis has only %d elements", k, n)
		}
		results, err := kernel.CallAll(append(args, a, Dim("k", k), Axis(axis), at)...)
		if err == nil {
			values, indices = results[0], results[1]
		}
		return err
	})
	return values, indices, err
}

// Take returns the elements at some indices along an [Axis], as numpy.take does: the result is in
// C order, and has the indices' axes in the place of that one. With no axis, the indices count
// all the elements, in C order. Of the other options it takes only [On].
//
// The indices are an integer [*Array], Go slice or scalar, and a negative one counts from the end.
// One that is out of range is an [ErrShape] in a Go value, and an [ErrFault] of the result in an array.
func (a *Array) Take(indices any, options ...Option) (out *Array, err error) {
	if slices.ContainsFunc(options, func(o Option) bool { _, isAxes := o.(axes); _, isOn := o.(*site); return o != nil && !isAxes && !isOn }) {
		return nil, errs.Newf(ErrArgs, "Take takes no option but Axis and On")
	}
	_, given := withOptions(options)
	given.Axes.All = given.Axes.All || !given.Axes.Given
	err = a.along(given, 0, func(a *Array, axis int, at *site) (err error) {
		out, err = a.take(indices, axis, at)
		return err
	})
	return out, err
}

// take calls a kernel that copies a row for each index. A row is as much as it can be of the axes that follow.
func (a *Array) take(indices any, axis int, at *site) (*Array, error) {
	before, n, after := a.layout.Shape[:axis], a.layout.Shape[axis], a.layout.Shape[axis+1:]
	if err := checkHostIndex(indices, axis, -n, n); err != nil {
		return nil, err
	}
	rows := a.Reshape(slices.Concat(before, []int{n, layout.Size(after)})...)
	if rows.err != nil {
		rows = a
	}
	// Any axes between the indexed one and the rows go in front of it, and the indices broadcast over them.
	between := len(rows.layout.Shape) - axis - 2
	order := multiples(1, axis+between+2)
	rows = rows.Transpose(slices.Insert(slices.Delete(order, axis, axis+1), axis+between, axis)...)
	indices, shape := withLastAxes(indices, between)
	for range shape {
		rows = rows.NewAxis(axis)
	}

	whole := slices.Concat(before, shape, after)
	if err := layout.CheckShape(whole); err != nil {
		return nil, errs.Newf(ErrShape, "the indices pick too much: %w", err)
	}
	out, err := takeKernel.Call(rows, Named("indices", indices), OrderC, at)
	if err != nil {
		return nil, err
	}
	out.layout = layout.C(whole)
	return out, nil
}

// withLastAxes returns an operand with n more axes of size 1, and the shape that it had.
func withLastAxes(operand any, n int) (extended any, shape []int) {
	ones := slices.Repeat([]int{1}, n)
	if a, isArray := operand.(*Array); isArray {
		return a.Reshape(append(a.Shape(), ones...)...), a.Shape()
	}
	h := asHost(operand)
	if shape = h.layout.Shape; h.dtype == 0 || h.err != nil {
		return operand, nil
	}
	h.layout.Shape, h.layout.Strides = slices.Concat(shape, ones), slices.Concat(h.layout.Strides, ones)
	if h.pinned != nil {
		return pinnedView(h), shape
	}
	return h, shape
}

// pinnedView is a [Pinned] with another shape.
type pinnedView Host

func (v pinnedView) host() Host { return Host(v) }

// along shows f the array and the one axis that some options name, or else the usual one. For
// [AllAxes] that is the array flattened, which may take a copy. The place for f's call may be nil, for none.
func (a *Array) along(given options, usual int, f func(a *Array, axis int, at *site) error) error {
	if err := a.Err(); err != nil {
		return err
	}
	if given.Axes.All {
		if flat := a.Reshape(a.Size()); flat.err == nil {
			return f(flat, 0, given.on)
		}
		return a.useAt(given.on, func(at *site) error {
			return at.withCopy(a, func(dense *Array) error { return f(dense.Reshape(a.Size()), 0, at) })
		})
	}
	list := []int{usual}
	if given.Axes.Given {
		list = given.Axes.List.AppendTo(nil)
	}
	if len(list) != 1 {
		return errs.Newf(ErrArgs, "the call works along one axis, or all of them, not %d", len(list))
	}
	set, err := layout.ResolveAxes(list, a.layout.Shape)
	if err != nil {
		return errs.Mark(err, ErrShape)
	}
	return f(a, set.First(), given.on)
}
