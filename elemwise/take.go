package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

var takeKernel = Ufunc("take")

// Take returns the elements at some indices along an [Axis], as numpy.take does: the result is in
// C order, and has the indices' axes in the place of that one. With no axis, the indices count
// all the elements, in C order. Of the other options it takes only [On].
//
// The indices are an integer [*Array], Go slice or scalar, and a negative one counts from the end.
// One that is out of range is an [ErrShape] in a Go value, and an [ErrFault] of the result in an array.
func (a *Array) Take(indices any, options ...Option) (out *Array, err error) {
	given, err := axisAndPlace("Take", options)
	if err != nil {
		return nil, err
	}
	given.Axes.All = given.Axes.All || !given.Axes.Given
	err = a.alongAxis(given, 0, func(a *Array, axis int, ec *execContext) (err error) {
		out, err = a.take(indices, axis, ec)
		return err
	})
	return out, err
}

// take calls a kernel that copies a row for each index. A row is as much as it can be of the axes that follow.
func (a *Array) take(indices any, axis int, ec *execContext) (*Array, error) {
	before, after := a.layout.Shape[:axis], a.layout.Shape[axis+1:]
	n := a.layout.Shape[axis]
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
	out, err := takeKernel.Call(rows, Named("indices", indices), OrderC, ec)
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
	if h.dtype == 0 || h.err != nil {
		return operand, nil
	}
	shape = h.layout.Shape
	h.layout.Shape, h.layout.Strides = slices.Concat(shape, ones), slices.Concat(h.layout.Strides, ones)
	if h.pinned != nil {
		return pinnedView(h), shape
	}
	return h, shape
}

// pinnedView is a [Pinned] with another shape.
type pinnedView Host

func (v pinnedView) host() Host { return Host(v) }
