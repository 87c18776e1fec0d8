package layout

import (
	"fmt"
	"slices"
)

// Broadcast widens the shape in dst to cover shape too, as append would grow it.
// It reports false if the two have sizes that differ and are not 1.
func Broadcast(dst, shape []int) ([]int, bool) {
	if extra := len(shape) - len(dst); extra > 0 {
		dst = slices.Insert(dst, 0, shape[:extra]...)
	}
	tail := dst[len(dst)-len(shape):]
	for axis, n := range shape {
		switch {
		case tail[axis] == 1:
			tail[axis] = n
		case n != 1 && n != tail[axis]:
			return dst, false
		}
	}
	return dst, true
}

// Broadcasts reports whether repeating an array of one shape can fill another.
func Broadcasts(from, to []int) bool {
	if len(from) > len(to) {
		return false
	}
	for axis, n := range to[len(to)-len(from):] {
		if from[axis] != 1 && from[axis] != n {
			return false
		}
	}
	return true
}

// BroadcastTo returns the view that repeats l's elements to fill shape.
func (l Layout) BroadcastTo(shape []int) (Layout, error) {
	if err := CheckShape(shape); err != nil {
		return l, err
	}
	if !Broadcasts(l.Shape, shape) {
		return l, fmt.Errorf("cannot broadcast shape %s to %s", Format(l.Shape), Format(shape))
	}
	view := Layout{Offset: l.Offset}
	for axis, n := range shape {
		view.push(n, l.StrideAlong(axis, len(shape)))
	}
	return view, nil
}

// Unbroadcast returns the view that has one element along each axis that repeats.
func (l Layout) Unbroadcast() Layout {
	l.Shape = slices.Clone(l.Shape)
	for axis, stride := range l.Strides {
		if stride == 0 {
			l.Shape[axis] = min(l.Shape[axis], 1)
		}
	}
	return l
}

// StrideAlong returns l's stride along an axis of a broadcast shape of the given
// rank. A broadcast axis gets stride 0, so every operand is indexed the same way.
func (l *Layout) StrideAlong(axis, rank int) int {
	axis -= rank - len(l.Shape)
	if axis < 0 || l.Shape[axis] == 1 {
		return 0
	}
	return l.Strides[axis]
}
