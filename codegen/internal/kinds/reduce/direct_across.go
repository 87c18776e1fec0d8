package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file plans a body that has outputs which are folded across its cores. The cores that are folded together are a
// batch, and come first in the loop. A group takes many of them in turn, and keeps each in registers.

const (
	// So many threads on a multiprocessor have 128 registers each.
	acrossThreadsPerSM = 512
	// Of those, a thread should fill so many with its items and totals, and may fill so many.
	usualRegisters, maxRegisters = 64, 96
	// About as many multiprocessors as an H100 has. All the blocks run at once there, so few leave totals.
	acrossSMs = 132

	minFolded = 8 // cores in a batch
	// A thread adds its terms one by one, so with more its sums would be less accurate than others.
	maxAcrossIters = 256
	// The shared memory through which a block's groups combine their totals.
	maxSlotBytes = 32 << 10
)

// chooseAcross picks the variant and arranges its threads, or reports false if separate stages would be quicker.
func (p *directPlanner) chooseAcross() bool {
	v := &p.variant
	widest := p.startVariant()
	v.Across, v.RegResident = true, true
	p.folded = 1
	for axis := range p.foldedAxes() {
		p.folded *= p.Loop.Shape[axis]
	}
	if p.folded < minFolded || v.Fixed || !p.hasOnlyRows() {
		return false
	}

	usualItems, maxItems := p.acrossItems(usualRegisters, widest), p.acrossItems(maxRegisters, widest)
	if p.leadSize() < 4 {
		usualItems = maxItems // since instructions are scarce, and a row has a fixed cost in them
	}
	p.vectorizeRows(p.longestVector(widest, usualItems))
	if v.Tail && !p.hasEvenlySpacedRows() {
		v.Vec, v.Tail = 1, false // or a thread's columns would change from row to row
		p.slots = p.n
	}
	p.chooseAccesses()
	if !p.arrangeAcross(usualItems, maxItems) {
		return false
	}
	p.chooseLoads()
	return p.divideBatches()
}

// chooseLoads says when each input is loaded. Weights, which the rows share, stay in registers if there is room.
func (p *directPlanner) chooseLoads() {
	v := &p.variant
	isEven := p.hasEvenlySpacedRows()
	rows, weights := p.registerBytes()
	holds := isEven && (rows+weights)*v.fragmentLength() <= 4*maxRegisters
	// The later passes would leave the memory idle. The next rows of all the groups must fit in the cache.
	allBytes := acrossSMs * acrossThreadsPerSM * v.fragmentLength() * p.loadedBytes()
	prefetches := isEven && v.CoreRank == 1 && p.prog.isMultiPass() && allBytes <= 2*prefetchBytes
	for i, arg := range p.Args {
		switch {
		case !arg.In || !p.isArray(i):
		case p.isBroadcast(i) && holds:
			v.Held |= 1 << i
		case p.isBroadcast(i):
			v.Reloaded |= 1 << i
		case prefetches && p.along.Stride(0, i) == 1:
			v.Prefetched |= 1 << i
		}
	}
	v.ByVectors = p.prog.isMultiPass() && v.Reloaded != 0
}

// foldedAxes returns how many of the loop's axes are within a batch.
func (p *problem) foldedAxes() (axes int) {
	for axes < len(p.Loop.Shape) && p.Loop.Stride(axes, p.prog.firstAcross()) == 0 {
		axes++
	}
	return axes
}

// hasOnlyRows reports whether the threads that go along a core coalesce in every array that the cores do not share.
func (p *problem) hasOnlyRows() bool {
	for i := range p.Args {
		if p.isArray(i) && !p.isBroadcast(i) && intmath.Abs(p.along.Stride(0, i)) > 1 {
			return false
		}
	}
	return !p.isColumns(p.lead)
}

// hasEvenlySpacedRows reports whether each array has one stride from any core of a batch to the next.
func (p *problem) hasEvenlySpacedRows() bool {
	for axis := 1; axis < p.foldedAxes(); axis++ {
		for i := range p.Args {
			if p.isArray(i) && p.Loop.Stride(axis, i) != p.Loop.Stride(axis-1, i)*p.Loop.Shape[axis-1] {
				return false
			}
		}
	}
	return true
}

// registerBytes returns how much an item takes: with its totals, for what differs between rows, and for the weights.
func (p *problem) registerBytes() (rows, weights int) {
	for i, arg := range p.Args {
		switch {
		case !arg.In || !p.isArray(i):
		case p.isBroadcast(i):
			weights += max(arg.Size, 4)
		default:
			rows += max(arg.Size, 4)
		}
	}
	rows = max(rows, 4)
	for _, step := range p.schedule.Across {
		rows += step.Bytes
	}
	return rows, weights
}

// acrossItems returns how many items, whose elements have some size, a thread may have in some registers.
func (p *directPlanner) acrossItems(registers, size int) int {
	bytes, _ := p.registerBytes()
	items := min(4*registers/bytes, p.itemsInRegisters(size))
	for _, step := range p.schedule.Across {
		items = min(items, maxSlotBytes/gpu.BlockSize/step.Bytes)
	}
	return intmath.FloorPow2(max(items, 1))
}

// arrangeAcross chooses the group, or reports false if a core is too long for any.
func (p *directPlanner) arrangeAcross(usualItems, maxItems int) bool {
	v := &p.variant
	vec := int(v.Vec)
	vectors := intmath.CeilDiv(p.slots, vec)
	size := max(2, intmath.CeilPow2(intmath.CeilDiv(vectors, min(usualItems/vec, maxUnroll))))
	isNarrow := func() bool { return size*vec*p.leadSize() < 2*gpu.SectorBytes }
	for size < min(vectors, gpu.BlockSize) && (isNarrow() || size*p.folded < gpu.BlockSize) {
		size *= 2
	}
	size = min(size, acrossThreadsPerSM)
	v.Unroll = roundUnroll(min(intmath.CeilDiv(vectors, size), 2*maxUnroll))
	p.group = rowGroup(size)
	for v.blockSize() < size {
		v.Log2BlockScale++
	}
	v.Scope = scopeOf(p.group)
	hasRoom := maxSlotBytes+p.prog.allStateBytes*v.blockSize()/gpu.WarpSize < gpu.MaxSharedKB<<10
	canShare := p.prog.widestScope(v) == kind.BlockScope && hasRoom
	return canShare && v.fragmentLength() <= maxItems && size*int(v.Unroll) >= vectors
}

// divideBatches cuts each into chunks, or reports false if one has too few cores for a block.
func (p *directPlanner) divideBatches() bool {
	v := &p.variant
	batches, groups := p.Count/p.folded, v.blockSize()/p.group.size
	rounds := p.folded / groups
	resident := acrossSMs * v.acrossBlocksPerSM()
	chunks := min(resident/batches, rounds/2)
	if 8*chunks*batches < 7*resident { // with many waves, it matters little that the last is not full
		chunks = max(chunks, min(intmath.CeilDiv(8*resident, batches), rounds/16))
	}
	if chunks*maxAcrossIters < rounds {
		chunks = intmath.RoundUp(intmath.CeilDiv(rounds, maxAcrossIters), max(resident/batches, 1))
	}

	// A group's rows are aligned alike if they are a multiple of a vector's length apart.
	unit := 1
	if v.Tail {
		unit = intmath.CeilDiv(int(v.Vec), groups)
	}
	p.chunks = max(chunks/unit, 1) * unit
	return p.chunks <= rounds
}

// acrossBlocksPerSM returns how many blocks must share a multiprocessor's registers.
func (v *directVariant) acrossBlocksPerSM() int { return acrossThreadsPerSM / v.blockSize() }

// Slots returns how many totals a block has room for in shared memory.
func (v directVariant) Slots() int {
	if v.blockSize() > gpu.BlockSize { // which has just one group
		return v.blockSize()
	}
	return v.blockSize() * v.fragmentLength()
}

// planAcross adds the launches of the variant that chooseAcross has picked.
func (p *directPlanner) planAcross(plan *kind.Plan) error {
	const maxCombining = 32 // threads for each place, which leaves a block a sector of each chunk's totals
	threads, batches := p.variant.blockSize(), p.Count/p.folded
	inOneWave := intmath.FloorPow2(max(1, acrossSMs*acrossThreadsPerSM/p.places()))
	combining := rowGroup(min(intmath.CeilPow2(intmath.CeilDiv(p.chunks, 8)), inOneWave, maxCombining))
	blocks, combiningBlocks := batches*p.chunks, intmath.CeilDiv(p.places(), threads/combining.size)
	if max(blocks, combiningBlocks) > gpu.MaxBlocks {
		return kind.ErrNoStrategy
	}
	plan.Alignment = gpu.VectorBytes
	f := p.functions.Of(p.variant, p.params)
	p.launch(plan, f, 0, p.group, blocks, threads)
	if p.chunks > 1 {
		for _, step := range p.schedule.Across {
			plan.TakeScratch(p.chunks * p.places() * step.Bytes)
		}
		p.launch(plan, f, 1, combining, combiningBlocks, threads)
	}
	return nil
}

// places counts the elements of an output that is folded across the cores.
func (p *directPlanner) places() int { return p.Count / p.folded * p.n }

// addAcrossParams adds those that say which of the work is a thread's.
func (p *directPlanner) addAcrossParams(ps *kind.Params, v *directVariant) {
	ps.Int("index_t rows", func() int { return p.folded })
	addScratch(ps)
	p.addConfig(ps)
	ps.Int("index_t n", func() int { return p.n })
	ps.Int("index_t places", p.places)
	p.addChunks(ps)
	if v.Prefetched != 0 {
		ps.Int("index_t ahead", func() int { return p.chunks * p.variant.blockSize() / p.group.size })
	}
}
