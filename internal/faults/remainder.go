package faults

import (
	"bytes"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// remainder is a region, less the parts that have been taken from it.
type remainder struct {
	region
	holes     []region // no two contiguous ones touch
	holeBytes int      // no fewer than the region has lost
}

// subtract takes a part away, and reports whether plainly nothing is left.
func (r *remainder) subtract(part region) bool {
	if !part.covers(&r.region) && r.mayOverlap(&part) {
		r.holeBytes += part.bytes()
		r.holes = slices.DeleteFunc(r.holes, func(hole region) bool {
			if hole.isContiguous && part.isContiguous && hole.low <= part.high+1 && part.low <= hole.high+1 {
				part = span(&hole, &part)
			}
			return part.covers(&hole)
		})
		r.holes = append(r.holes, part)
	}
	return part.covers(&r.region)
}

// mayBeGone reports whether the holes are large enough to leave nothing between them.
func (r *remainder) mayBeGone() bool { return len(r.holes) > 0 && r.holeBytes >= r.bytes() }

// mayOverlap is overlaps, except that it does not see what several holes cover together. It is quick.
func (r *remainder) mayOverlap(other *region) bool {
	coversOther := func(hole region) bool { return hole.covers(other) }
	return r.region.overlaps(other) && !slices.ContainsFunc(r.holes, coversOther)
}

// near returns a copy of r that has only the holes that matter to another region.
func (r *remainder) near(other *region) remainder {
	near := remainder{region: r.region}
	for i := range r.holes {
		if r.holes[i].overlaps(other) {
			near.holes = append(near.holes, r.holes[i])
		}
	}
	return near
}

// overlaps reports whether any of another region's elements are left. It may have to
// go through them all, so it is only for a remainder that is known to have faulted.
func (r *remainder) overlaps(other *region) bool {
	if !r.mayOverlap(other) {
		return false
	}
	holes := r.near(other).holes
	if len(holes) == 0 {
		return true
	}
	unit := min(r.size, other.size)
	for _, hole := range holes {
		unit = min(unit, hole.size)
	}
	const outside, inOther, inBoth = 0, 1, 2
	first := max(r.low, other.low) / unit
	end := min(r.high, other.high)/unit + 1
	w := window{first: first, labels: make([]byte, min(end-first, windowSize))}
	for ; w.first < end; w.first += len(w.labels) {
		clear(w.labels)
		w.relabel(other.inUnits(unit), outside, inOther)
		w.relabel(r.inUnits(unit), inOther, inBoth)
		for _, hole := range holes {
			w.relabel(hole.inUnits(unit), inBoth, outside)
		}
		if bytes.IndexByte(w.labels, inBoth) >= 0 {
			return true
		}
	}
	return false
}

// window is a label for each of a range of elements.
type window struct {
	first  int
	labels []byte
}

const windowSize = 64 << 10

// relabel gives a new label to those of l's elements that have an old one.
func (w window) relabel(l layout.Layout, old, label byte) {
	type axis struct{ size, stride int }
	var axes []axis
	for i, size := range l.Shape {
		stride := max(l.Strides[i], -l.Strides[i])
		if size > 1 && stride > 0 {
			axes = append(axes, axis{size, stride})
		}
	}
	slices.SortFunc(axes, func(a, b axis) int { return b.stride - a.stride })

	// The elements along some axes lie from at to at+reach.
	var walk func(axes []axis, at, reach int)
	walk = func(axes []axis, at, reach int) {
		if len(axes) == 0 {
			if 0 <= at && at < len(w.labels) && w.labels[at] == old {
				w.labels[at] = label
			}
			return
		}
		a := axes[0]
		reach -= (a.size - 1) * a.stride
		for i := max(0, -(at+reach)/a.stride); i < a.size && at+i*a.stride < len(w.labels); i++ {
			walk(axes[1:], at+i*a.stride, reach)
		}
	}
	low, high := l.Bounds()
	walk(axes, low-w.first, high-low)
}
