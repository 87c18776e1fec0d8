package elemwise

import (
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Flip returns the view that is reversed along some axes. With no axes it reverses them all.
func (a *Array) Flip(axes ...int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Flip(axes) })
}

// SwapAxes returns the view with two axes exchanged.
func (a *Array) SwapAxes(first, second int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.SwapAxes(first, second) })
}

// MoveAxis returns the view that has one axis in another place, and the rest in their order.
func (a *Array) MoveAxis(from, to int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.MoveAxis(from, to) })
}

// Diagonal returns the view of a diagonal of two axes, which it has as its last axis. A positive
// offset picks one above the main diagonal.
func (a *Array) Diagonal(offset, rowAxis, columnAxis int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Diagonal(offset, rowAxis, columnAxis) })
}

// SlidingWindows returns the view of every window of a size along an axis, as NumPy's
// sliding_window_view does. The window is a new last axis. Windows that overlap cannot be an output.
func (a *Array) SlidingWindows(size, axis int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Windows(size, axis) })
}

// View returns the view of the same bytes as another type, which must have the same size.
func (a *Array) View(t dtype.Type) *Array {
	a = a.self()
	switch {
	case a.err != nil:
		return a
	case t.Size() != a.dtype.Size():
		return &Array{err: errs.Newf(ErrType, "View needs a type of the same size as %s, not %s", a.dtype, t)}
	}
	return &Array{dtype: t, layout: a.layout, buffer: a.buffer}
}

// maxSplit is the most parts that Split gives.
const maxSplit = 1 << 20

// Split returns the views of n equal parts along an axis.
func (a *Array) Split(n, axis int) ([]*Array, error) {
	a = a.self()
	if a.err != nil {
		return nil, a.err
	}
	axis, err := layout.ResolveAxis(axis, a.layout.Shape)
	if err != nil {
		return nil, errs.Mark(err, ErrShape)
	}
	size := a.layout.Shape[axis]
	if n < 1 || size%n != 0 {
		return nil, errs.Newf(ErrShape, "an axis of size %d does not split into %d equal parts", size, n)
	}
	if n > maxSplit {
		return nil, errs.Newf(ErrShape, "%d parts are past the limit of %d", n, maxSplit)
	}
	parts := make([]*Array, n)
	for i := range parts {
		parts[i] = a.part(axis, i*(size/n), size/n)
	}
	return parts, nil
}

// part returns the view of some neighbouring places along an axis. They must be in range.
func (a *Array) part(axis, start, size int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Part(axis, start, size), nil })
}
