package workload

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// sectorBytes is the least that a GPU moves to or from its memory. Arrays start on a sector.
const sectorBytes = 32

// footprint is the memory under a view, whatever the order and direction of its axes.
type footprint struct {
	start, elementBytes int
	axes                []byteAxis // from the shortest stride
}

type byteAxis struct{ size, stride int }

// newFootprint takes a view that has elements.
func newFootprint(l layout.Layout, elementBytes int) footprint {
	var axes []byteAxis
	for i, size := range l.Shape {
		if stride := max(l.Strides[i], -l.Strides[i]); size > 1 && stride > 0 {
			axes = append(axes, byteAxis{size, stride * elementBytes})
		}
	}
	slices.SortFunc(axes, func(a, b byteAxis) int { return cmp.Compare(a.stride, b.stride) })

	low, _ := l.Bounds()
	f := footprint{start: low * elementBytes, elementBytes: elementBytes}
	for _, axis := range axes {
		// An axis that continues the last, or slides along it as a window does, only lengthens it.
		if n := len(f.axes); n > 0 {
			last := &f.axes[n-1]
			if steps := axis.stride / last.stride; axis.stride%last.stride == 0 && steps <= last.size {
				last.size += (axis.size - 1) * steps
				continue
			}
		}
		f.axes = append(f.axes, axis)
	}
	return f
}

// bytes returns the size of the elements or, if there are gaps between them, of their sectors.
func (f footprint) bytes() int {
	switch {
	case len(f.axes) == 0:
		return f.elementBytes
	case len(f.axes) == 1 && f.axes[0].stride == f.elementBytes:
		return f.axes[0].size * f.elementBytes
	}
	return f.sectors() * sectorBytes
}

// sectors returns how many the elements lie in. It is exact unless axes interleave, which
// takes as_strided, and then it may be too high.
func (f footprint) sectors() int {
	// A block is all that the axes so far cover. Its count depends only on where in a sector it starts.
	var counts [sectorBytes]int
	span := f.elementBytes
	for start := range counts {
		counts[start] = sectorsOfRun(start, span)
	}
	for _, axis := range f.axes {
		inner, innerSpan := counts, span
		span += (axis.size - 1) * axis.stride
		for start := range counts {
			total := inner[start]
			// Blocks i, i+sectorBytes and so on all start at the same place in a sector.
			for i := 1; i < min(axis.size, sectorBytes+1); i++ {
				at := start + i*axis.stride
				added := inner[at%sectorBytes]
				if lastOfPrevious := at - axis.stride + innerSpan - 1; lastOfPrevious/sectorBytes == at/sectorBytes {
					added--
				}
				total += added * ((axis.size-1-i)/sectorBytes + 1)
			}
			counts[start] = min(total, sectorsOfRun(start, span))
		}
	}
	return counts[f.start%sectorBytes]
}

func sectorsOfRun(start, bytes int) int { return (start+bytes-1)/sectorBytes - start/sectorBytes + 1 }
