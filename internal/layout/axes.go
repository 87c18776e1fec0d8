package layout

import (
	"fmt"
	"slices"
)

// Transpose returns the view whose axis i is l's axes[i]. With no axes it reverses them.
func (l Layout) Transpose(axes []int) (Layout, error) {
	if len(axes) == 0 {
		for axis := range slices.Backward(l.Shape) {
			axes = append(axes, axis)
		}
	}
	if len(axes) != len(l.Shape) {
		return l, fmt.Errorf("transposing shape %s needs %d axes, not %d", Format(l.Shape), len(l.Shape), len(axes))
	}
	if _, err := ResolveAxes(axes, l.Shape); err != nil {
		return l, err
	}
	view := Layout{Offset: l.Offset}
	for _, axis := range axes {
		axis = (axis + len(axes)) % len(axes)
		view.push(l.Shape[axis], l.Strides[axis])
	}
	return view, nil
}

// Squeeze drops the given axes, which must have size 1. With no axes it drops all such.
func (l Layout) Squeeze(axes []int) (Layout, error) {
	set, err := ResolveAxes(axes, l.Shape)
	if err != nil {
		return l, err
	}
	view := Layout{Offset: l.Offset}
	for axis, n := range l.Shape {
		named := set.Has(axis)
		if named && n != 1 {
			return l, fmt.Errorf("cannot squeeze axis %d of shape %s: its size is not 1", axis, Format(l.Shape))
		}
		if !named && (n != 1 || len(axes) > 0) {
			view.push(n, l.Strides[axis])
		}
	}
	return view, nil
}

// InsertAxis returns the view that has a new axis of size 1 at the given place.
func (l Layout) InsertAxis(axis int) (Layout, error) {
	rank := len(l.Shape) + 1
	if axis < -rank || axis >= rank {
		return l, fmt.Errorf("a new axis of shape %s must be from %d to %d, not %d", Format(l.Shape), -rank, rank-1, axis)
	}
	return l.Index(append(make([]Index, (axis+rank)%rank), Index{Kind: NewAxis}))
}
