package tiletest_test

import (
	"math/rand/v2"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// minTiled is the fewest elements that the planner tiles.
const minTiled = 1 << 18

// view is an operand's place in its base array.
type view struct {
	layout.Layout
	shares bool // whether it is in the first operand's base, and has none of its own
}

func (v view) shared() view { return view{v.Layout, true} }

func (v view) moved(elements int) view {
	v.Offset += elements
	return v
}

// places lists where the elements are, in C order but with the given axes last.
func (v view) places(last []int) []int {
	places := []int{v.Offset}
	for _, axis := range append(without(inOrder(len(v.Shape)), last), last...) {
		longer := make([]int, 0, len(places)*v.Shape[axis])
		for _, place := range places {
			for i := range v.Shape[axis] {
				longer = append(longer, place+i*v.Strides[axis])
			}
		}
		places = longer
	}
	return places
}

func (v view) reversed(axis int) view {
	v.Strides = slices.Clone(v.Strides)
	v.Offset += (v.Shape[axis] - 1) * v.Strides[axis]
	v.Strides[axis] *= -1
	return v
}

func inOrder(rank int) (axes []int) {
	for axis := range rank {
		axes = append(axes, axis)
	}
	return axes
}

// without returns a list less the entries at some places.
func without(list, places []int) (rest []int) {
	for place, n := range list {
		if !slices.Contains(places, place) {
			rest = append(rest, n)
		}
	}
	return rest
}

// laid returns a view whose axes lie in the given order, slowest first. It is broadcast along any
// that are left out. The fastest has the given step, and a gap follows each run along it.
func laid(shape, order []int, step, gap int) view {
	v := view{Layout: layout.Layout{Shape: shape, Strides: make([]int, len(shape))}}
	for _, axis := range slices.Backward(order) {
		v.Strides[axis], step, gap = step, step*shape[axis]+gap, 0
	}
	return v
}

func dense(shape []int) view { return laid(shape, inOrder(len(shape)), 1, 0) }

// dice draws shapes and views.
type dice struct{ *rand.Rand }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// length is as likely to be short as long, and often a whole number of vectors.
func (d dice) length(low, high int) int {
	n := d.between(low, max(low, high>>d.IntN(4)))
	if d.IntN(4) == 0 && n&^15 >= low {
		n &^= 15
	}
	return n
}

// large replaces a shape's 0 with a length that makes it just large enough to be tiled.
func (d dice) large(shape ...int) []int {
	free := slices.Index(shape, 0)
	shape[free] = 1
	shape[free] = (minTiled+d.IntN(minTiled/4))/layout.Size(shape) + 2
	return shape
}

// ragged returns a view that may be misaligned, and may have gaps. One that starts at 0 has the
// CPU device's guard pages at both ends.
func (d dice) ragged(shape []int, order ...int) view {
	if order == nil {
		order = inOrder(len(shape))
	}
	return laid(shape, order, 1, d.IntN(2)*d.between(1, 40)).moved(d.IntN(2) * d.between(1, 33))
}

// flipped reverses some of a view's axes.
func (d dice) flipped(v view) view {
	for axis := range v.Shape {
		if d.IntN(3) == 0 {
			v = v.reversed(axis)
		}
	}
	return v
}
