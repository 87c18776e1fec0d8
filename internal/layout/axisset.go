package layout

import (
	"fmt"
	"math/bits"
)

// AxisSet has a bit for each axis, with the lowest for axis 0.
type AxisSet uint64

// LastAxes returns the last n of an array's axes.
func LastAxes(n, rank int) AxisSet { return (1<<n - 1) << (rank - n) }

// ResolveAxes counts negative axes from the end of a shape, and refuses repeats.
func ResolveAxes(axes, shape []int) (set AxisSet, err error) {
	rank := len(shape)
	for _, axis := range axes {
		if axis < -rank || axis >= rank {
			return 0, fmt.Errorf("axis %d is out of range for shape %s", axis, Format(shape))
		}
		axis = (axis + rank) % rank
		if set.Has(axis) {
			return 0, fmt.Errorf("axis %d is named twice", axis)
		}
		set |= 1 << axis
	}
	return set, nil
}

// Has reports whether an axis is in the set.
func (s AxisSet) Has(axis int) bool { return s>>axis&1 != 0 }

// First returns the lowest axis in the set.
func (s AxisSet) First() int { return bits.TrailingZeros64(uint64(s)) }

// Pick appends the values of the axes in the set.
func (s AxisSet) Pick(dst, values []int) []int {
	for axis, v := range values {
		if s.Has(axis) {
			dst = append(dst, v)
		}
	}
	return dst
}

// Merge undoes Pick: it appends the values of all axes, given those in the set and the rest.
func (s AxisSet) Merge(dst, picked, rest []int) []int {
	for axis := range len(picked) + len(rest) {
		if s.Has(axis) {
			dst, picked = append(dst, picked[0]), picked[1:]
		} else {
			dst, rest = append(dst, rest[0]), rest[1:]
		}
	}
	return dst
}
