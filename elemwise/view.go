package elemwise

import (
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// view returns the view of a that change describes, or one that carries the error.
func (a *Array) view(change func(layout.Layout) (layout.Layout, error)) *Array {
	a = a.self()
	if a.err != nil {
		return a
	}
	l, err := change(a.layout)
	if err != nil {
		return &Array{err: errs.Mark(err, ErrShape)}
	}
	return &Array{dtype: a.dtype, layout: l, buffer: a.buffer}
}

// Slice returns the view that NumPy gives for the same text between brackets, such
// as "::-1", "2, 1:-1" or "..., None". [Array.Index] does the same with values.
func (a *Array) Slice(index string) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) {
		items, err := layout.ParseIndex(index)
		if err != nil {
			return l, err
		}
		return l.Index(items)
	})
}

// Selector picks positions along one axis, for [Array.Index]. The zero Selector
// picks them all. Negative positions count from the end.
type Selector struct{ index layout.Index }

// All is NumPy's ":".
func All() Selector { return Selector{} }

// At is NumPy's "i": it picks one position, and drops the axis.
func At(i int) Selector { return Selector{layout.Index{Kind: layout.Point, Start: i}} }

// Range is NumPy's "start:stop".
func Range(start, stop int) Selector {
	return Selector{layout.Index{Start: start, Stop: stop, HasStart: true, HasStop: true}}
}

// From is NumPy's "start:".
func From(start int) Selector { return Selector{layout.Index{Start: start, HasStart: true}} }

// To is NumPy's ":stop".
func To(stop int) Selector { return Selector{layout.Index{Stop: stop, HasStop: true}} }

// Step adds a step to a range, so All().Step(-1) is NumPy's "::-1".
func (s Selector) Step(step int) Selector {
	s.index.Step, s.index.HasStep = step, true
	return s
}

// Index returns the view that the selectors pick, one for each of the first axes.
func (a *Array) Index(selectors ...Selector) *Array {
	items := make([]layout.Index, len(selectors))
	for i, s := range selectors {
		items[i] = s.index
	}
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Index(items) })
}

// T returns the view with the axes in reverse order.
func (a *Array) T() *Array { return a.Transpose() }

// Transpose returns the view whose axis i is a's axes[i]. With no axes it is [Array.T].
func (a *Array) Transpose(axes ...int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Transpose(axes) })
}

// Reshape returns the view of the same elements, in C order, with another shape.
// One size may be -1. Where NumPy would copy, this is an error: use Copy(OrderC) first.
func (a *Array) Reshape(shape ...int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Reshape(shape) })
}

// BroadcastTo returns the view that repeats a's elements to fill a shape.
func (a *Array) BroadcastTo(shape ...int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.BroadcastTo(shape) })
}

// AsStrided returns the view that has the given shape and strides, and starts offset
// elements after a's first. It must lie between a's lowest and highest elements in
// memory. A view whose axes interleave, such as a sliding window, cannot be an output.
func (a *Array) AsStrided(shape, strides []int, offset int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.AsStrided(shape, strides, offset) })
}

// Squeeze returns the view without the given axes, which must have size 1. With no
// axes it drops all such.
func (a *Array) Squeeze(axes ...int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.Squeeze(axes) })
}

// NewAxis returns the view that has a new axis of size 1 at the given place.
func (a *Array) NewAxis(axis int) *Array {
	return a.view(func(l layout.Layout) (layout.Layout, error) { return l.InsertAxis(axis) })
}
