package layout

import (
	"fmt"
	"slices"
)

// Reshape returns a view of the same elements, in C order, with another shape.
// One size may be -1. It fails where NumPy would copy.
func (l Layout) Reshape(shape []int) (Layout, error) {
	shape, err := l.inferShape(shape)
	if err != nil {
		return l, err
	}
	view := C(shape)
	view.Offset = l.Offset
	if l.IsC() {
		return view, nil
	}

	// Each run of evenly spaced elements must be cut into whole new axes.
	axis := len(shape) - 1
	for old := len(l.Shape) - 1; old >= 0; {
		size, stride := 1, 0
		for ; old >= 0 && (size == 1 || l.Shape[old] == 1 || l.Strides[old] == size*stride); old-- {
			if size == 1 {
				stride = l.Strides[old]
			}
			size *= l.Shape[old]
		}
		for ; size > 1; axis-- {
			if size%shape[axis] != 0 {
				return l, fmt.Errorf("no view of this array of shape %s has shape %s, "+
					"as its elements are not evenly spaced: copy it in C order first", Format(l.Shape), Format(shape))
			}
			view.Strides[axis] = stride
			size, stride = size/shape[axis], stride*shape[axis]
		}
	}
	return view, nil
}

// inferShape replaces a size of -1 with the one that keeps the number of elements.
func (l Layout) inferShape(asked []int) ([]int, error) {
	shape, size := slices.Clone(asked), Size(l.Shape)
	unknown := slices.Index(shape, -1)
	if unknown >= 0 {
		shape[unknown] = 1
	}
	if slices.Contains(shape, -1) {
		return nil, fmt.Errorf("only one size of shape %s can be -1", Format(asked))
	}
	if err := CheckShape(shape); err != nil {
		return nil, err
	}
	known := Size(shape)
	if unknown >= 0 && known > 0 {
		shape[unknown] = size / known
	}
	if Size(shape) != size || unknown >= 0 && known == 0 {
		return nil, fmt.Errorf("cannot reshape the %d elements of shape %s into %s", size, Format(l.Shape), Format(asked))
	}
	return shape, nil
}
