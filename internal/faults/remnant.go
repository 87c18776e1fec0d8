package faults

import (
	"bytes"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// remnant is a region, less the parts that have been taken from it.
type remnant struct {
	region
	gone      []region // no two of its runs touch
	goneBytes int      // no fewer than the region has lost
}

// lose takes a part away, and reports whether it is plain that nothing is left.
func (r *remnant) lose(part region) bool {
	if !part.covers(&r.region) && r.mayMeet(&part) {
		r.goneBytes += part.bytes()
		r.gone = slices.DeleteFunc(r.gone, func(g region) bool {
			if g.isRun && part.isRun && g.low <= part.high+1 && part.low <= g.high+1 {
				part = span(&g, &part)
			}
			return part.covers(&g)
		})
		r.gone = append(r.gone, part)
	}
	return part.covers(&r.region)
}

// mayBeGone reports whether the parts are large enough to leave nothing between them.
func (r *remnant) mayBeGone() bool { return len(r.gone) > 0 && r.goneBytes >= r.bytes() }

// mayMeet is meets, but that it does not see what several parts cover between them. It is quick.
func (r *remnant) mayMeet(other *region) bool {
	return r.region.meets(other) && !slices.ContainsFunc(r.gone, func(g region) bool { return g.covers(other) })
}

// near returns a copy of r that has only the parts that matter to another region.
func (r *remnant) near(other *region) remnant {
	near := remnant{region: r.region}
	for i := range r.gone {
		if r.gone[i].meets(other) {
			near.gone = append(near.gone, r.gone[i])
		}
	}
	return near
}

// meets reports whether any of another region's elements are left. It may have to
// go through them all, so it is only for a remnant that is known to have faulted.
func (r *remnant) meets(other *region) bool {
	if !r.mayMeet(other) {
		return false
	}
	gone := r.near(other).gone
	if len(gone) == 0 {
		return true
	}
	unit := min(r.size, other.size)
	for _, g := range gone {
		unit = min(unit, g.size)
	}
	const outside, inOther, inBoth = 0, 1, 2
	first, end := max(r.low, other.low)/unit, min(r.high, other.high)/unit+1
	for w := (window{first: first, marks: make([]byte, min(end-first, windowSize))}); w.first < end; w.first += len(w.marks) {
		clear(w.marks)
		w.change(other.in(unit), outside, inOther)
		w.change(r.in(unit), inOther, inBoth)
		for _, g := range gone {
			w.change(g.in(unit), inBoth, outside)
		}
		if bytes.IndexByte(w.marks, inBoth) >= 0 {
			return true
		}
	}
	return false
}

// window is a mark for each of a run of elements.
type window struct {
	first int
	marks []byte
}

const windowSize = 64 << 10

// change gives a new mark to those of l's elements that have an old one.
func (w window) change(l layout.Layout, old, mark byte) {
	type axis struct{ size, stride int }
	var axes []axis
	for i, size := range l.Shape {
		if stride := max(l.Strides[i], -l.Strides[i]); size > 1 && stride > 0 {
			axes = append(axes, axis{size, stride})
		}
	}
	slices.SortFunc(axes, func(a, b axis) int { return b.stride - a.stride })

	// The elements along some axes lie from at to at+reach.
	var walk func(axes []axis, at, reach int)
	walk = func(axes []axis, at, reach int) {
		if len(axes) == 0 {
			if 0 <= at && at < len(w.marks) && w.marks[at] == old {
				w.marks[at] = mark
			}
			return
		}
		a := axes[0]
		reach -= (a.size - 1) * a.stride
		for i := max(0, -(at+reach)/a.stride); i < a.size && at+i*a.stride < len(w.marks); i++ {
			walk(axes[1:], at+i*a.stride, reach)
		}
	}
	low, high := l.Bounds()
	walk(axes, low-w.first, high-low)
}
