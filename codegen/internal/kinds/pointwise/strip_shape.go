package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file chooses when threads take strips, and their shape.

const (
	wordBytes = 4

	// A thread that loads single elements takes up to so many bytes along a row, and about so many in all.
	gatheredBytes  = 8
	maxGathered    = 4 // elements
	stripBytes     = 32
	minStripLength = 4

	maxStripLength = 8
	maxStripWords  = 64 // the registers that a thread's loads from views may take
	maxStripOps    = 2 * kind.MaxInlinedOps
	opsForOffset   = 6 // of a fetch
	// The last band may repeat up to this part of an axis.
	overlapShare = 8
)

// wantsStrips reports whether they suit a large loop better than vectors or tiles.
func (p *planner) wantsStrips() bool {
	for i := range p.Args {
		if !p.Operands[i].Scalar && p.isScattered(i) {
			return false
		}
	}
	// Only a stage says which views are of one array. Without that, tiles serve a stencil as well.
	return p.fetches > 0 || p.memories != nil && len(p.Loop.Shape) > 1 && p.isStencil()
}

// stripVectorLength returns the longest that would pay. Loads of single elements coalesce only if neighbouring
// threads are close.
func (p *planner) stripVectorLength() int {
	vec := min(gpu.VectorBytes/p.widestAlongRows(), kind.MaxInlinedOps/p.stripWeight())
	gathered := func(size int) int { return min(gatheredBytes/size, maxGathered) }
	if p.fetches > 0 && p.guideStride(0) != 0 {
		vec = min(vec, gathered(p.widestFetched))
	}
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		switch stride := intmath.Abs(p.Loop.Stride(0, i)); {
		case stride > 1:
			vec = min(vec, wordBytes/(stride*p.Args[i].Size))
		case stride == 1 && !p.rowsAreAligned(i, gpu.VectorBytes):
			vec = min(vec, gathered(p.Args[i].Size))
		}
	}
	return intmath.FloorPow2(vec)
}

// stripWeight counts the body's operations, without those for its fetches' offsets, which a strip mostly shares.
func (p *planner) stripWeight() int { return max(p.Body.Weight-opsForOffset*p.fetches, p.fetches, 1) }

// guideStride returns how far the body's fetches move with a step along an axis, as far as is known.
func (p *planner) guideStride(axis int) int {
	switch {
	case len(p.Loop.Offsets) > len(p.Args):
		return intmath.Abs(p.Loop.Stride(axis, len(p.Args)))
	case axis == 0:
		return 1
	}
	return 0
}

// shapeStrips makes them as long as some axis, and a thread's registers, have room for.
func (p *planner) shapeStrips() {
	v := &p.strip
	longest := stripBytes / (int(v.Vec) * p.widestAlongRows())
	for v.Length = uint8(min(max(longest, minStripLength), maxStripLength)); v.Length > 1; v.Length /= 2 {
		ops := int(v.Length) * int(v.Vec) * p.stripWeight()
		if ops <= maxStripOps && p.chooseStripAxis() && p.stripWords() <= maxStripWords {
			return
		}
	}
	v.Axis, v.Spacing = v.Rank-1, 1
	p.findShifts()
}

// chooseStripAxis looks for one along which something costly stays the same. Otherwise it takes
// the second axis if it can, or else a slower one, or else the first.
func (p *planner) chooseStripAxis() bool {
	rank := len(p.Loop.Shape)
	if p.looksUpRows() && p.tryStripAxis(0) {
		return true
	}
	for axis := 1; axis < rank; axis++ {
		// Fetches that are transposed get whole sectors along this one.
		if p.guideStride(axis) == 1 && p.guideStride(0) > 1 && p.tryStripAxis(axis) {
			return true
		}
	}
	for axis := 1; axis <= rank; axis++ {
		if p.tryStripAxis(axis % rank) {
			return true
		}
	}
	return false
}

// looksUpRows reports whether the body checks indices, and some array that may hold them has one value for each row.
func (p *planner) looksUpRows() bool {
	for i := range p.Args {
		if p.checksIndices && !p.Operands[i].Scalar && p.Type(i).Kind() < dtype.Float && p.Loop.Stride(0, i) == 0 {
			return true
		}
	}
	return false
}

// tryStripAxis lays the strips along an axis, and reports whether few of their elements would be repeats.
func (p *planner) tryStripAxis(axis int) bool {
	v := &p.strip
	v.Axis, v.Spacing = uint8(axis), 1
	inner := 1
	for faster := range axis {
		inner *= p.vectorsAlong(faster)
	}
	if inner < gpu.WarpSize/2 {
		v.Spacing = gpu.WarpSize
	}
	n := p.vectorsAlong(axis)
	if n < p.bandLength() || intmath.RoundUp(n, p.bandLength())-n > n/overlapShare {
		return false
	}
	p.findShifts()
	return true
}

// stripWords counts the registers that a thread's loads from views fill.
func (p *planner) stripWords() (words int) {
	v := &p.strip
	for i := range p.Args {
		if p.Operands[i].Scalar || !p.Args[i].In {
			continue
		}
		vector := intmath.CeilDiv(p.Args[i].Size, wordBytes) // a gather shares most of its elements with its neighbours
		if v.Operands[i].Access == Rows {
			vector = intmath.CeilDiv(p.Args[i].Size*int(v.Vec), wordBytes)
		}
		if p.Loop.Stride(int(v.Axis), i) != 0 && !p.followsAnother(i) {
			vector *= int(v.Length)
		}
		words += vector
	}
	return words
}
