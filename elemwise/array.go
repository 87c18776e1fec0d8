package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Array is an n-dimensional array on a device, or a view of one.
//
// An array owns its memory until it is closed. A view borrows that memory: it
// needs no Close, and fails with [ErrClosed] once its owner is closed. A bad view
// carries its error to the first call that uses it.
type Array struct {
	dtype  dtype.Type
	layout layout.Layout
	buffer *buffer // nil for a placeholder
	owner  bool
	err    error
}

var noArray = &Array{err: errs.Newf(ErrArgs, "the array is nil, or was not made by this package")}

// self lets every method work on a nil or zero Array, as on a bad view.
func (a *Array) self() *Array {
	if a == nil || a.dtype == 0 && a.err == nil {
		return noArray
	}
	return a
}

// DType returns the type of the elements.
func (a *Array) DType() dtype.Type { return a.self().dtype }

// Shape returns the size of each axis.
func (a *Array) Shape() []int { return append([]int{}, a.self().layout.Shape...) }

// Strides returns how many elements apart the neighbours along each axis are.
func (a *Array) Strides() []int { return append([]int{}, a.self().layout.Strides...) }

// Size returns the number of elements.
func (a *Array) Size() int {
	if a.self().err != nil {
		return 0
	}
	return layout.Size(a.layout.Shape)
}

// IsContiguous reports whether the elements lie in memory with no gaps, in the
// given order. For [OrderK], any order of the axes will do.
func (a *Array) IsContiguous(order Order) bool {
	l := a.self().layout
	if order == OrderK {
		fromStart := layout.Layout{Shape: l.Shape, Strides: l.Strides}
		return a.Size() == 0 || layout.InStep(fromStart, layout.K(l.Shape, []layout.Layout{l}))
	}
	return order == OrderC && l.IsC() || order == OrderF && l.IsF()
}

// Device returns the device that the array is on, or nil for a placeholder or a bad view.
func (a *Array) Device() *Device {
	if b := a.self().buffer; b != nil {
		return b.device
	}
	return nil
}

// Err returns why the array cannot be used: it is a bad view, or it is closed.
func (a *Array) Err() error {
	a = a.self()
	switch {
	case a.err != nil || a.buffer == nil:
		return a.err
	case a.buffer.users.isClosed():
		return errArrayClosed
	case a.buffer.device.calls.isClosed():
		return errs.Newf(ErrClosed, "the array's device is closed")
	}
	return nil
}

// Close gives the array's memory back, once the work already queued is done with
// it. An array from [Wrap] returns its fault. Closing again, or closing a view, does nothing.
func (a *Array) Close() error {
	if a.self().owner {
		return a.buffer.close()
	}
	return nil
}

// acquire keeps the array's memory until its buffer is released.
func (a *Array) acquire() error {
	a = a.self()
	switch {
	case a.err != nil:
		return a.err
	case a.buffer == nil:
		return errs.Newf(ErrArgs, "a placeholder has no elements")
	}
	return a.buffer.acquire()
}

// address returns where the first element is.
func (a *Array) address() uint64 {
	return a.buffer.base + uint64(a.layout.Offset*a.dtype.Size())
}

func (a *Array) elements() faults.Elements {
	return faults.Elements{Layout: a.layout, Base: a.buffer.base, Size: a.dtype.Size()}
}

// span returns the addresses that the elements lie between.
func (a *Array) span() (first, end uint64) {
	low, high := a.layout.Bounds()
	return a.buffer.base + uint64(low*a.dtype.Size()), a.buffer.base + uint64((high+1)*a.dtype.Size())
}

// isDenseLike reports whether a and b have the same elements in the same places, with no gaps.
func (a *Array) isDenseLike(b *Array) bool {
	return a.dtype == b.dtype && slices.Equal(a.layout.Shape, b.layout.Shape) &&
		(a.layout.IsC() && b.layout.IsC() || a.layout.IsF() && b.layout.IsF())
}
