package layout

import (
	"fmt"
	"slices"
)

// ResolveAxis counts a negative axis from the end of a shape.
func ResolveAxis(axis int, shape []int) (int, error) {
	set, err := ResolveAxes([]int{axis}, shape)
	return set.First(), err
}

func (l Layout) clone() Layout {
	return Layout{Offset: l.Offset, Shape: slices.Clone(l.Shape), Strides: slices.Clone(l.Strides)}
}

// Part returns the view of some neighbouring places along an axis. They must be in range.
func (l Layout) Part(axis, start, size int) Layout {
	l = l.clone()
	l.Shape[axis] = size
	if Size(l.Shape) > 0 {
		l.Offset += start * l.Strides[axis]
	}
	return l
}

// Flip returns the view that is reversed along some axes. With none it reverses them all.
func (l Layout) Flip(axes []int) (Layout, error) {
	set, err := ResolveAxes(axes, l.Shape)
	if err != nil {
		return l, err
	}
	items := make([]Index, len(l.Shape))
	for axis := range items {
		if set.Has(axis) || len(axes) == 0 {
			items[axis] = Index{Step: -1, HasStep: true}
		}
	}
	return l.Index(items)
}

// SwapAxes returns the view with two axes exchanged.
func (l Layout) SwapAxes(a, b int) (Layout, error) {
	a, b, err := l.resolvePair(a, b)
	if err != nil {
		return l, err
	}
	l = l.clone()
	l.Shape[a], l.Shape[b] = l.Shape[b], l.Shape[a]
	l.Strides[a], l.Strides[b] = l.Strides[b], l.Strides[a]
	return l, nil
}

// MoveAxis returns the view that has one axis in another place, and the rest in their order.
func (l Layout) MoveAxis(from, to int) (Layout, error) {
	from, to, err := l.resolvePair(from, to)
	if err != nil {
		return l, err
	}
	moved := func(list []int) []int {
		return slices.Insert(slices.Delete(slices.Clone(list), from, from+1), to, list[from])
	}
	return Layout{Offset: l.Offset, Shape: moved(l.Shape), Strides: moved(l.Strides)}, nil
}

func (l Layout) resolvePair(a, b int) (first, second int, err error) {
	if first, err = ResolveAxis(a, l.Shape); err == nil {
		second, err = ResolveAxis(b, l.Shape)
	}
	return first, second, err
}

// Diagonal returns the view without two axes, whose last axis is a diagonal of those.
func (l Layout) Diagonal(offset, rows, columns int) (Layout, error) {
	set, err := ResolveAxes([]int{rows, columns}, l.Shape)
	if err != nil {
		return l, err
	}
	rank := len(l.Shape)
	rows, columns = (rows+rank)%rank, (columns+rank)%rank
	offset = min(max(offset, -l.Shape[rows]), l.Shape[columns])
	row, column := max(-offset, 0), max(offset, 0)
	length := min(l.Shape[rows]-row, l.Shape[columns]-column)
	l = l.Part(rows, row, length).Part(columns, column, length)
	view := Layout{Offset: l.Offset, Shape: (^set).Pick(nil, l.Shape), Strides: (^set).Pick(nil, l.Strides)}
	view.push(length, l.Strides[rows]+l.Strides[columns])
	return view, nil
}

// Windows returns the view that has the start of each window along an axis, and the window as a new last axis.
func (l Layout) Windows(size, axis int) (Layout, error) {
	axis, err := ResolveAxis(axis, l.Shape)
	if err != nil {
		return l, err
	}
	if size < 0 || size > l.Shape[axis] {
		return l, fmt.Errorf("a window of %d does not fit in axis %d of shape %s", size, axis, Format(l.Shape))
	}
	l = l.clone()
	l.Shape[axis] -= size - 1
	l.push(size, l.Strides[axis])
	return l, CheckShape(l.Shape)
}
