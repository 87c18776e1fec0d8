package layout

import (
	"fmt"
	"slices"
)

// AsStrided returns the view with the given shape and strides that starts offset
// elements after l does. It must lie between l's lowest and highest elements.
func (l Layout) AsStrided(shape, strides []int, offset int) (Layout, error) {
	if err := CheckShape(shape); err != nil {
		return l, err
	}
	if len(strides) != len(shape) {
		return l, fmt.Errorf("shape %s needs %d strides, not %d", Format(shape), len(shape), len(strides))
	}
	if Size(shape) == 0 {
		return C(shape), nil
	}

	// Each step is checked before it is taken, so nothing overflows.
	low, high := l.Bounds()
	inside := Size(l.Shape) > 0 && low-l.Offset <= offset && offset <= high-l.Offset
	below, above := l.Offset+offset-low, high-l.Offset-offset
	for axis, n := range shape {
		if stride := strides[axis]; n > 1 && inside {
			inside = -(below/(n-1)) <= stride && stride <= above/(n-1)
			below, above = below+min(stride, 0)*(n-1), above-max(stride, 0)*(n-1)
		}
	}
	if !inside {
		return l, fmt.Errorf("shape %s with strides %s and offset %d reaches outside an array of shape %s",
			Format(shape), Format(strides), offset, Format(l.Shape))
	}
	return Layout{slices.Clone(shape), slices.Clone(strides), l.Offset + offset}, nil
}
