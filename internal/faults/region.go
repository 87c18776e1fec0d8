package faults

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// Elements is an array's place in memory.
type Elements struct {
	Layout layout.Layout
	Base   uint64 // the address that the layout counts from
	Size   int    // of one, in bytes
}

// region is some elements. Regions go by address, so those of two arrays over one memory can be compared.
type region struct {
	layout       layout.Layout // from address 0
	size         int           // of an element
	low, high    int           // the addresses of its first and last bytes
	isContiguous bool
	isEmpty      bool // a call with such an output can still fault
}

func regionOf(e Elements) region {
	l := e.Layout
	count := layout.Size(l.Shape)
	if count == 0 {
		return region{isEmpty: true}
	}
	l.Offset += int(e.Base) / e.Size
	low, high := l.Bounds()
	return region{
		layout:       l,
		size:         e.Size,
		low:          low * e.Size,
		high:         (high+1)*e.Size - 1,
		isContiguous: high-low+1 == count && !l.MayRepeat(),
	}
}

// span returns the contiguous region from the first of two regions' bytes to the last.
func span(a, b *region) region {
	low, high := min(a.low, b.low), max(a.high, b.high)
	size := min(a.size, b.size)
	return regionOf(Elements{layout.C([]int{(high - low + 1) / size}), uint64(low), size})
}

// inUnits returns r's layout in units of some bytes, which divide its elements.
func (r *region) inUnits(unit int) layout.Layout {
	parts := r.size / unit
	if parts == 1 {
		return r.layout
	}
	l := layout.Layout{Shape: append(slices.Clip(r.layout.Shape), parts), Offset: r.layout.Offset * parts}
	for _, stride := range r.layout.Strides {
		l.Strides = append(l.Strides, stride*parts)
	}
	l.Strides = append(l.Strides, 1)
	return l
}

func (r *region) overlaps(other *region) bool {
	if r.isEmpty || other.isEmpty {
		return r.isEmpty == other.isEmpty
	}
	if other.high < r.low || r.high < other.low {
		return false
	}
	unit := min(r.size, other.size)
	return r.isContiguous && other.isContiguous || layout.MayOverlap(r.inUnits(unit), other.inUnits(unit))
}

// covers reports whether r plainly has all of another's elements.
func (r *region) covers(other *region) bool {
	switch {
	case r.isEmpty || other.isEmpty:
		return r.isEmpty == other.isEmpty
	case other.low < r.low || r.high < other.high:
		return false
	case r.isContiguous:
		return true
	case r.size != other.size:
		return false
	}
	return slices.Equal(r.layout.Shape, other.layout.Shape) && layout.InStep(r.layout, other.layout)
}

func (r *region) bytes() int { return layout.Size(r.layout.Shape) * r.size }
