package faults

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// region is some of a buffer's elements. Where they are in doubt, its methods keep a fault alive.
type region struct {
	layout    layout.Layout
	low, high int // its bounds
	isRun     bool
	isEmpty   bool // a call with such an output can still fault
}

func regionOf(l layout.Layout) region {
	size := layout.Size(l.Shape)
	if size == 0 {
		return region{isEmpty: true}
	}
	low, high := l.Bounds()
	return region{layout: l, low: low, high: high, isRun: high-low+1 == size && !l.MayRepeat()}
}

// span returns the run of elements from the first of two regions' to the last.
func span(a, b region) region {
	low, high := min(a.low, b.low), max(a.high, b.high)
	return regionOf(layout.Layout{Shape: []int{high - low + 1}, Strides: []int{1}, Offset: low})
}

func (r *region) meets(other *region) bool {
	if r.isEmpty || other.isEmpty {
		return r.isEmpty == other.isEmpty
	}
	return r.low <= other.high && other.low <= r.high && layout.MayOverlap(r.layout, other.layout)
}

// covers reports whether r certainly has all of another's elements.
func (r *region) covers(other *region) bool {
	switch {
	case r.isEmpty || other.isEmpty:
		return r.isEmpty == other.isEmpty
	case other.low < r.low || r.high < other.high:
		return false
	}
	return r.isRun || slices.Equal(r.layout.Shape, other.layout.Shape) && layout.InStep(r.layout, other.layout)
}

// remnant is a region, less the parts that have been taken from it.
type remnant struct {
	region
	gone []region // no two of its runs touch
}

// maxGone keeps a call's cost bounded. Further parts are not taken.
const maxGone = 256

func (r *remnant) meets(other *region) bool {
	return r.region.meets(other) && !slices.ContainsFunc(r.gone, func(g region) bool { return g.covers(other) })
}

// lose takes a part away, and reports whether nothing is left.
func (r *remnant) lose(part region) bool {
	if !part.covers(&r.region) && r.meets(&part) {
		r.gone = slices.DeleteFunc(r.gone, func(g region) bool {
			touches := g.isRun && part.isRun && g.low <= part.high+1 && part.low <= g.high+1
			if touches {
				part = span(g, part)
			}
			return touches
		})
		if len(r.gone) < maxGone {
			r.gone = append(r.gone, part)
		}
	}
	return part.covers(&r.region)
}
