package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

// This file plans reductions of windows that overlap, as a convolution's do. Neighbouring threads have
// neighbouring windows, so each load coalesces at any alignment, and most come from the L1 cache.

const (
	maxWindowCores  = 4   // that a thread has
	maxWindowVector = 16  // the longest side of a window that is a constant
	windowBytes     = 256 // that a thread loads before it uses any
	// A thread takes a longer window only if there are enough of them to fill the GPU.
	shortWindow, longestWindow, manyWindows = 64, 4096, 1 << 15
	// An axis that is this long wastes little if a few of its windows are made twice.
	minSpreadLength = 64
)

// hasWindows reports whether the body only reduces, and the lead's cores overlap or are small squares side by side.
func (p *directPlanner) hasWindows() bool {
	if !p.isArray(p.lead) && !p.isGuided() || p.along.Stride(0, p.lead) != 1 {
		return false
	}
	step, side := p.Loop.Stride(0, p.lead), p.along.Shape[0]
	overlaps := 0 < step && step < side
	isPool := step == side && len(p.along.Shape) > 1 && p.n <= shortWindow && p.leadSize() >= 4
	if !overlaps && !isPool || step*p.leadSize() > gpu.VectorBytes {
		return false
	}
	if len(p.schedule.Passes) == 0 || p.schedule.HasScans || p.prog.emits() || p.updates(p.haveOneMemory) {
		return false
	}
	for i := range p.Args {
		if p.isArray(i) && intmath.Abs(p.Loop.Stride(0, i))*p.Args[i].Size > gpu.VectorBytes {
			return false // its loads would not coalesce
		}
	}
	return p.Count > 1 && (p.n <= shortWindow || p.n <= longestWindow && p.Count >= manyWindows)
}

// arrangeWindows gives each thread some whole windows.
func (p *directPlanner) arrangeWindows() {
	v := &p.variant
	v.Windows = true
	v.Fixed, v.Columns = false, false
	items := min(p.prog.maxItems, windowBytes/max(p.leadSize(), 4))
	if side := p.along.Shape[0]; side <= min(maxWindowVector, items) {
		v.Vec = uint8(side)
	}
	vec := int(v.Vec)
	p.spreadWindows(min(maxWindowCores, intmath.FloorPow2(items/vec)))

	vectors, maxVectors := p.n/vec, min(items/v.vectorSize(), maxUnroll)
	if vectors <= maxVectors {
		v.Unroll, v.RegResident = uint8(vectors), true
		v.Fixed = vectors == 1
	} else if vec == 1 {
		v.Unroll = uint8(min(maxVectors, maxUnroll/2))
	}
	p.grid = grid{group: rowGroup(1), iters: intmath.CeilDiv(vectors, int(v.Unroll)), chunks: 1}
	for i := range p.Args {
		if p.isArray(i) && !p.isBroadcast(i) {
			v.Prefetched |= 1 << i
		}
	}
}

// spreadWindows gives a thread some cores, by cutting an axis into as many parts. If those cannot be
// equal they overlap, and a few results are stored twice.
func (p *directPlanner) spreadWindows(cores int) {
	for axis, length := range slices.Backward(p.Loop.Shape) {
		if cores > 1 && (length >= minSpreadLength || axis > 0 && length%cores == 0) {
			p.variant.Cores, p.variant.SpreadAxis = uint8(cores), uint8(axis)
			p.spread = length / cores
			p.Loop.Shape[axis] = length - (cores-1)*p.spread
			p.Count = p.Count / length * p.Loop.Shape[axis] * cores
			return
		}
	}
}

// windowAccess returns that of an operand in memory.
func (p *directPlanner) windowAccess(i int) Access {
	v := &p.variant
	switch {
	case v.Cores > 1 && p.Loop.Stride(int(v.SpreadAxis), i) == 0:
		return Repeat
	case p.Args[i].Array && p.along.Stride(0, i) == 1:
		return Window
	}
	return Strided
}
