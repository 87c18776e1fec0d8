package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file chooses a direct variant: its vectors, and how each operand is reached.

const (
	maxFixed  = 4 // the longest core whose length is a constant
	maxUnroll = 16

	inFlightBytes = 64  // that a thread loads of one array before it uses any
	registerBytes = 128 // that a thread holds of a scan, or of cores that stay in registers
)

// choose picks a tuned variant, and arranges its threads.
func (p *directPlanner) choose() {
	v := &p.variant
	widest := p.startVariant()
	items := p.itemsInRegisters(widest)
	vector := p.longestVector(widest, items)
	switch {
	case p.hasWindows():
		p.arrangeWindows()
	case v.Fixed:
		p.vectorizeShortRows(vector, items)
	case v.Columns:
		p.vectorizeColumns(vector)
		p.chooseGrid(widest, items)
	default:
		p.vectorizeRows(vector)
		p.chooseGrid(widest, items)
	}
	p.chooseAccesses()
}

// startVariant gives the variant the traits that follow from the layouts, and returns
// the size of the elements that are to fill a vector.
func (p *directPlanner) startVariant() (widest int) {
	v := &p.variant
	*v = directVariant{Rank: uint8(len(p.Loop.Shape)), Vec: 1, Cores: 1}
	v.CoreRank, v.Unroll = uint8(len(p.along.Shape)), 1
	v.Columns = p.isColumns(p.lead)
	v.Fixed = !v.Columns && v.CoreRank == 1 && p.n <= min(maxFixed, p.prog.maxItems)
	v.Wide = p.needsWideIndices()
	v.Ascending = p.schedule.Position && p.schedule.Order != ir.FromLeft && p.along.IsFlat(p.position())
	p.slots = p.n

	widest = p.widestInVectors()
	v.Reciprocals = p.n >= 32 && widest <= 4
	if p.hasOnlyWideWeights(widest) {
		widest /= 2
	}
	return widest
}

// longestVector returns how many of a thread's items, whose elements have some size, may move together.
func (p *directPlanner) longestVector(size, items int) int {
	if !p.isArray(p.lead) {
		return 1 // so that the fetches of neighbouring threads coalesce
	}
	return min(gpu.VectorBytes/size, items)
}

func (p *directPlanner) chooseAccesses() {
	for i := range p.Args {
		p.variant.Access[i] = p.access(i)
	}
}

func (p *directPlanner) needsWideIndices() bool {
	reach := max(p.Count, p.n)
	for i, arg := range p.Args {
		span := p.Loop.Span(i) + p.along.Span(i)
		if arg.IsCoordinate {
			span += intmath.Abs(int(p.Addresses[i]))
		}
		reach = max(reach, span)
	}
	return reach >= 1<<31
}

// widestInVectors returns the size of the widest element that a vector must hold.
func (p *directPlanner) widestInVectors() int {
	widest := 1
	if p.isGuided() {
		widest = p.leadSize()
	}
	for i, arg := range p.Args {
		if p.isArray(i) || p.variant.Fixed && !p.Operands[i].Scalar {
			widest = max(widest, arg.Size)
		}
	}
	return widest
}

// itemsInRegisters returns how many elements of some size a thread may work on at once.
func (p *directPlanner) itemsInRegisters(size int) int {
	items := p.prog.maxItems
	if p.schedule.HasScans || p.prog.isMultiPass() {
		items = min(items, registerBytes/max(size, 4))
	}
	if p.schedule.HasScans {
		items = min(items, intmath.FloorPow2(registerBytes/p.prog.maxScanBytes))
	}
	return items
}

// hasOnlyWideWeights reports whether one pass over aligned rows has the widest elements only in arrays that the rows
// share. Those come from the cache, so they can take two loads for each vector, and the rows get whole ones.
func (p *directPlanner) hasOnlyWideWeights(widest int) bool {
	const minRowBytes = 1024 // with fewer, a warp has several rows, and the weights' loads scatter
	vec := 2 * gpu.VectorBytes / widest
	isOneReduction := len(p.schedule.Passes) == 1 && !p.schedule.HasScans
	mayWiden := (isOneReduction || p.prog.foldsAcross()) && p.isArray(p.lead)
	hasLongRows := !p.variant.Columns && p.variant.CoreRank == 1 && p.n*widest >= minRowBytes
	if !mayWiden || !hasLongRows || widest == 1 || p.n%vec != 0 {
		return false
	}
	for i, arg := range p.Args {
		if !p.isArray(i) {
			continue
		}
		if arg.Size == widest && !p.isBroadcast(i) || !p.hasAlignedVectors(i, vec, 1) {
			return false
		}
	}
	return true
}

// vectorizeShortRows gives each thread some whole cores.
func (p *directPlanner) vectorizeShortRows(vector, items int) {
	v := &p.variant
	v.Vec, v.RegResident = uint8(p.n), true
	if cores := min(vector, intmath.FloorPow2(items/p.n)); p.Loop.Shape[0]%cores == 0 {
		v.Cores = uint8(cores)
	}
	p.grid = grid{group: rowGroup(1), iters: 1, chunks: 1}
}

// vectorizeColumns gives each thread's vectors one element of each of some neighbouring cores.
func (p *directPlanner) vectorizeColumns(vector int) {
	cores := min(vector, intmath.FloorPow2(inFlightBytes/max(p.prog.maxStateBytes, 1)))
	if p.Loop.Shape[0]%cores == 0 && p.hasAlignedVectors(p.lead, 1, cores) {
		p.variant.Cores = uint8(cores)
	}
}

// vectorizeRows gives rows their vectors. Those of a misaligned row start before it, to be aligned in the anchor.
func (p *directPlanner) vectorizeRows(vector int) {
	v := &p.variant
	anchor := p.prog.firstOutputArray()
	if anchor < 0 || !p.isContiguous(anchor) {
		anchor = p.lead
	}
	isAligned := p.hasAlignedVectors(anchor, vector, 1)
	isContiguous := v.CoreRank == 1 && p.isContiguous(anchor)
	switch {
	case isAligned && p.along.Shape[0]%vector == 0:
		v.Vec = uint8(vector)
	case isContiguous && vector > 1 && p.n >= 2*vector:
		v.Vec, v.Tail = uint8(vector), true
		p.anchor = anchor
		if !isAligned {
			p.slots += vector - 1
		}
	}
}

func (p *directPlanner) access(i int) Access {
	v := &p.variant
	switch {
	case p.Operands[i].Scalar:
		return Scalar
	case p.prog.isAcross(i):
		return Strided
	case v.Windows:
		return p.windowAccess(i)
	case p.isFlat(i) && v.Vec > 1 && p.isReversed(i):
		return Reversed
	case p.isFlat(i):
		return Flat
	case p.isWorthShifting(i):
		return Shifted
	case v.Cores > 1 && p.Loop.Stride(0, i) == 0:
		return Repeat
	}
	return Strided
}

// isWorthShifting reports whether an input's rows are contiguous, in vectors long enough to repay two loads for each.
func (p *directPlanner) isWorthShifting(i int) bool {
	v := &p.variant
	isContiguous := !v.Fixed && v.CoreRank == 1 && p.along.Stride(0, i) == 1
	isLong := v.Vec >= 8 || v.Vec >= 4 && !p.isBroadcast(i)
	return p.Args[i].Array && !p.Args[i].Out && isContiguous && isLong
}

// isFlat reports whether an operand's part of each of the variant's vectors is one aligned run of memory.
func (p *directPlanner) isFlat(i int) bool {
	vec, cores := int(p.variant.Vec), int(p.variant.Cores)
	if !p.Args[i].Array {
		vec = 1
	}
	if p.variant.Tail {
		return p.hasContiguousVectors(i, vec, cores) && p.isInPhaseWithAnchor(i, vec)
	}
	return p.hasAlignedVectors(i, vec, cores)
}

// isReversed reports whether an operand's cores run backwards through memory, with no gaps.
func (p *problem) isReversed(i int) bool { return p.along.Stride(0, i) == -1 }

// isContiguous reports whether they run either way with none.
func (p *problem) isContiguous(i int) bool { return intmath.Abs(p.along.Stride(0, i)) == 1 }

// hasContiguousVectors reports whether vec elements of each of some cores are a run of memory, longer than one.
func (p *problem) hasContiguousVectors(i, vec, cores int) bool {
	if cores == 1 {
		return vec > 1 && p.isContiguous(i)
	}
	return (vec == 1 || p.along.Stride(0, i) == 1) && p.Loop.Stride(0, i) == vec
}

// hasAlignedVectors reports whether each such run also starts at a multiple of its size.
func (p *problem) hasAlignedVectors(i, vec, cores int) bool {
	if !p.hasContiguousVectors(i, vec, cores) {
		return false
	}
	size := p.Args[i].Size
	lowest := int(p.Addresses[i])
	if p.isReversed(i) {
		lowest -= (vec - 1) * size
	}
	offsets := lowest | strideBits(&p.Loop, i, cores)*size | strideBits(&p.along, i, vec)*size
	bytes := vec * cores * size
	return offsets&(min(bytes&-bytes, gpu.VectorBytes)-1) == 0
}

// strideBits has the bits of all the strides that lead from one of an operand's vectors to another,
// given how many steps along the loop's first axis are inside one.
func strideBits(loop *layout.Loop, operand, inVector int) (set int) {
	for axis, n := range loop.Shape {
		if n > 1 && (axis > 0 || inVector == 1) {
			set |= loop.Stride(axis, operand)
		}
	}
	return set
}

// isInPhaseWithAnchor reports whether each of an array's rows starts as far into a vector as the anchor's does.
func (p *directPlanner) isInPhaseWithAnchor(i, vec int) bool {
	phase := func(i int) (first, direction int) {
		first = int(p.Addresses[i]) / p.Args[i].Size
		if p.isReversed(i) {
			return ^first, -1
		}
		return first, 1
	}
	first, direction := phase(i)
	anchorFirst, anchorDirection := phase(p.anchor)
	phases := first - anchorFirst
	for axis, n := range p.Loop.Shape {
		if n > 1 {
			phases |= direction*p.Loop.Stride(axis, i) - anchorDirection*p.Loop.Stride(axis, p.anchor)
		}
	}
	return phases&(vec-1) == 0
}
