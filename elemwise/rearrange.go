package elemwise

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// copyAs returns a copy of a's elements, in C order, with another shape.
func (a *Array) copyAs(shape []int, on *execContext) (*Array, error) {
	if err := a.Err(); err != nil {
		return nil, err
	}
	out, err := a.Copy(OrderC, on)
	if err == nil {
		out.layout = layout.C(shape)
	}
	return out, err
}

// Flatten returns a copy of the elements as a vector, in C order. Where a view will do, that is Reshape(-1).
// Of the options it takes only [On].
func (a *Array) Flatten(options ...Option) (*Array, error) {
	on, err := onlyPlace("Flatten", options)
	if err != nil {
		return nil, err
	}
	return a.copyAs([]int{a.Size()}, on)
}

// Tile returns all of a repeated along each axis, as numpy.tile does. The counts are for its last axes,
// and any more of them add axes in front. Of the options it takes only [On].
func (a *Array) Tile(counts []int, options ...Option) (*Array, error) {
	on, err := onlyPlace("Tile", options)
	if err != nil {
		return nil, err
	}
	for len(a.self().layout.Shape) < len(counts) && a.self().err == nil {
		a = a.NewAxis(0)
	}
	shape := a.Shape()
	for back := 1; back <= min(len(counts), len(shape)); back++ {
		axis, n := len(shape)-back, counts[len(counts)-back]
		a, shape[axis] = a.withCopies(axis, n), shape[axis]*n
	}
	return a.copyAs(shape, on)
}

// Repeat returns each element n times over along an [Axis], as numpy.repeat does. With no axis the result is
// a vector. Of the other options it takes only [On].
func (a *Array) Repeat(n int, options ...Option) (out *Array, err error) {
	given, err := axisAndPlace("Repeat", options)
	if err != nil {
		return nil, err
	}
	if given.Axes.All || !given.Axes.Given {
		return a.withCopies(len(a.Shape()), n).copyAs([]int{a.Size() * n}, given.on)
	}
	err = a.alongAxis(given, 0, func(a *Array, axis int, ec *execContext) (err error) {
		shape := a.Shape()
		shape[axis] *= n
		out, err = a.withCopies(axis+1, n).copyAs(shape, ec)
		return err
	})
	return out, err
}

// withCopies returns the view that repeats a along a new axis, unless n is 1.
func (a *Array) withCopies(axis, n int) *Array {
	if n == 1 || a.self().err != nil {
		return a
	}
	if n < 0 {
		return &Array{err: errs.Newf(ErrShape, "cannot repeat %d times", n)}
	}
	return a.NewAxis(axis).BroadcastTo(slices.Insert(a.Shape(), axis, n)...)
}

// Roll returns the elements shifted along an [Axis], with those that leave one end entering the other, as
// numpy.roll does. With no axis it shifts them all, in C order. Of the other options it takes only [On].
func (a *Array) Roll(shift int, options ...Option) (out *Array, err error) {
	given, err := axisAndPlace("Roll", options)
	if err != nil {
		return nil, err
	}
	given.Axes.All = given.Axes.All || !given.Axes.Given
	err = a.alongAxis(given, 0, func(a *Array, axis int, ec *execContext) (err error) {
		n := a.layout.Shape[axis]
		tail := (shift%max(n, 1) + n) % max(n, 1)
		out, err = Concatenate([]*Array{a.part(axis, n-tail, tail), a.part(axis, 0, n-tail)}, Axis(axis), ec)
		return err
	})
	if err == nil {
		out.layout = layout.C(a.layout.Shape)
	}
	return out, err
}

var subtractKernel, notEqualKernel = Ufunc("subtract"), Ufunc("not_equal")

// Diff returns the differences of neighbours along the last axis, or another [Axis], taken n times, as numpy.diff
// does. For bools they say whether the neighbours differ. Of the other options it takes only [On].
func (a *Array) Diff(n int, options ...Option) (out *Array, err error) {
	given, err := axisAndPlace("Diff", options)
	if err != nil {
		return nil, err
	}
	if n < 0 {
		return nil, errs.Newf(ErrArgs, "Diff cannot be taken %d times", n)
	}
	err = a.alongAxis(given, -1, func(a *Array, axis int, on *execContext) error {
		return a.useAt(on, func(ec *execContext) (err error) {
			out, err = a.differences(n, axis, ec)
			return err
		})
	})
	return out, err
}

func (a *Array) differences(n, axis int, ec *execContext) (*Array, error) {
	size, kernel := a.layout.Shape[axis], subtractKernel
	if n == 0 || n >= size {
		return a.part(axis, 0, max(size-n, 0)).Copy(ec)
	}
	if a.dtype == dtype.Bool {
		kernel = notEqualKernel
	}
	for taken := 1; ; taken++ {
		place := ec.forTemporaries()
		if taken == n {
			place = ec
		}
		next, err := kernel.Call(a.part(axis, 1, size-taken), a.part(axis, 0, size-taken), place)
		if taken > 1 {
			a.buffer.discard()
		}
		if err != nil || taken == n {
			return next, err
		}
		a = next
	}
}

var triangleKernel = sync.OnceValue(func() *Kernel {
	return libraryKernel("triangle", "T a, int64 first, int64 last -> out",
		"out = first <= index(-1) - index(-2) <= last ? a : T(0)")
})

// Tril returns a copy with zeros above diagonal k of the last two axes. The main diagonal is 0, and those above
// it are positive. Of the options it takes only [On].
func (a *Array) Tril(k int, options ...Option) (*Array, error) {
	return a.triangle("Tril", -layout.MaxSize, k, options)
}

// Triu is [Array.Tril] for zeros below diagonal k.
func (a *Array) Triu(k int, options ...Option) (*Array, error) {
	return a.triangle("Triu", k, layout.MaxSize, options)
}

// triangle keeps the diagonals from first to last. As in NumPy, a vector is each row of a square matrix.
func (a *Array) triangle(name string, first, last int, list []Option) (*Array, error) {
	on, err := onlyPlace(name, list)
	if err = cmp.Or(err, a.Err()); err != nil {
		return nil, err
	}
	switch shape := a.layout.Shape; len(shape) {
	case 0:
		return nil, errs.Newf(ErrShape, "%s needs an array with at least 1 axis", name)
	case 1:
		a = a.BroadcastTo(shape[0], shape[0])
	}
	return triangleKernel().Call(a, int64(first), int64(last), on)
}

var takeAlongKernel = Ufunc("take_along_axis")

// TakeAlongAxis returns, for each row along the last axis or another [Axis], the elements at that row's indices,
// as numpy.take_along_axis does. The indices have as many axes as a, and the other axes broadcast. One that is out of
// range is an [ErrFault] of the result. Of the other options it takes only [On].
func (a *Array) TakeAlongAxis(indices *Array, options ...Option) (out *Array, err error) {
	given, err := axisAndPlace("TakeAlongAxis", options)
	if err = cmp.Or(err, indices.self().err); err != nil {
		return nil, err
	}
	err = a.alongAxis(given, -1, func(a *Array, axis int, ec *execContext) (err error) {
		if len(indices.layout.Shape) != len(a.layout.Shape) {
			return errs.Newf(ErrShape, "the indices must have as many axes as the array, but the shapes are %s and %s",
				layout.Format(indices.layout.Shape), layout.Format(a.layout.Shape))
		}
		out, err = takeAlongKernel.Call(a, indices, Axis(axis), ec)
		return err
	})
	return out, err
}
