package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file arranges the threads of a direct variant.

const (
	// A group with this many iterations is worth more threads, and one with twice as many more blocks.
	busyIters = 4
	// How much shared memory a block's warps may combine their states in, of the 48 KB that it gets without asking.
	maxCombineBytes = 40 << 10

	// Each fetch takes registers, and may wait by itself. More threads hide that better than long fragments do,
	// and short chunks keep the blocks near enough to share what they fetch in the cache.
	maxFetchingUnroll, fetchingBlockScale = 2, 8
)

// chooseGrid arranges a tuned variant's threads, and trims the variant to what they need. A thread
// may take up to so many items, whose widest elements have some size, if that keeps a core in registers.
func (p *directPlanner) chooseGrid(widest, items int) {
	v := &p.variant
	maxVectors := items / v.vectorSize()
	v.Unroll = uint8(max(1, min(maxUnroll, inFlightBytes/widest/v.vectorSize(), maxVectors)))
	if p.schedule.HasScans {
		v.Unroll = uint8(maxVectors)
	}
	if p.fetchesBesideVectors() {
		maxVectors = min(maxVectors, maxFetchingUnroll)
		v.Unroll = min(v.Unroll, maxFetchingUnroll)
	}
	v.Scope = p.prog.widestScope(v)
	p.arrange(p.slots)

	streamsOneArray := !v.Columns && p.iters > 1 && len(p.schedule.Passes) == 1 && p.prog.arrays == 1
	if streamsOneArray && 2*int(v.Unroll) <= min(maxVectors, maxUnroll) {
		v.Unroll *= 2 // one array alone leaves too few loads in flight
		p.arrange(p.slots)
	}
	vectors := intmath.CeilDiv(p.slots, int(v.Vec))
	if p.prog.isMultiPass() && p.iters*p.chunks > 1 {
		p.keepOnChip(vectors, maxVectors)
	}
	if !v.isSmemResident() {
		p.trim(vectors)
	}
}

// fetchesBesideVectors reports whether one pass over rows loads vectors, and also fetches for their elements.
func (p *directPlanner) fetchesBesideVectors() bool {
	v := &p.variant
	return p.prog.fetchesEach && v.Vec > 1 && !v.Columns && len(p.schedule.Passes) == 1 && !p.schedule.HasScans
}

// trim leaves the variant only what its grid needs, for cores of some vectors.
func (p *directPlanner) trim(vectors int) {
	v := &p.variant
	if p.iters*p.chunks == 1 {
		v.RegResident = true
		v.Unroll = roundUnroll(intmath.CeilDiv(vectors, p.group.size))
	}
	v.Split = p.chunks > 1
	if !v.Split {
		v.Scope = scopeOf(p.group)
	}
	keepsRows := v.RegResident && !v.Columns && p.prog.isMultiPass()
	v.Prefetches = p.schedule.HasScans && (v.Split || p.streamsInFewBlocks()) || keepsRows && v.Rank == 1
	v.ByVectors = keepsRows && v.Scope >= kind.WarpScope && p.hasWeights()
}

// streamsInFewBlocks reports whether groups loop over their cores, in too few blocks to keep the memory busy
// between their loads. With more, prefetches would only crowd the cache.
func (p *directPlanner) streamsInFewBlocks() bool {
	v := &p.variant
	loaded, stored := p.prog.widestElements()
	items := p.blocksPerChunk(p.group) * v.blockSize() * v.vectorSize() * int(v.Unroll)
	return !v.RegResident && v.IsShared() && items*(loaded+stored) <= gpu.CachedBytes
}

// scopeOf returns the narrowest that a group fits in.
func scopeOf(g group) kind.Scope {
	switch {
	case g.size == 1:
		return kind.ThreadScope
	case g.threads() < gpu.WarpSize:
		return kind.SubWarpScope
	case g.threads() == gpu.WarpSize:
		return kind.WarpScope
	}
	return kind.BlockScope
}

// roundUnroll rounds up to a power of two, or three quarters of one. That wastes little, and keeps the variants few.
func roundUnroll(vectors int) uint8 {
	unroll := uint8(intmath.CeilPow2(vectors))
	if 4*vectors <= 3*int(unroll) {
		unroll -= unroll / 4
	}
	return unroll
}

// hasWeights reports whether some arrays are loaded by just one pass, and all of those are broadcast.
func (p *problem) hasWeights() (has bool) {
	for i, arg := range p.Args {
		if !arg.In || !arg.Array || p.prog.rereads[i] || p.Operands[i].Scalar {
			continue
		}
		if !p.isBroadcast(i) {
			return false
		}
		has = true
	}
	return has
}

// widestScope returns the most threads that can combine the program's states.
func (p *program) widestScope(v *directVariant) kind.Scope {
	slots := v.blockSize() * int(v.Cores)
	if !v.Columns {
		slots /= gpu.WarpSize
	}
	switch {
	case p.schedule.Order == ir.FromLeft || len(p.schedule.Passes) == 0:
		return kind.ThreadScope
	case p.allStateBytes*slots > maxCombineBytes:
		return kind.WarpScope
	}
	return kind.BlockScope
}

// arrange chooses the group, the chunks and the iterations for cores of n elements.
func (p *directPlanner) arrange(n int) {
	g := p.smallestGroup(n)
	fragments := intmath.CeilDiv(n, p.variant.fragmentLength())
	for g.size < fragments && g.threads() < p.variant.maxGroupThreads() && p.wantsMoreThreads(g, fragments) {
		g.size *= 2
	}
	p.grid = grid{group: g, iters: intmath.CeilDiv(fragments, g.size), chunks: 1}

	switch {
	case g.size == 1 || p.iters <= 2*busyIters:
	case !p.schedule.HasScans:
		p.splitReduction()
	case p.isWorthSplittingScan():
		p.splitScan(fragments)
	}
}

// smallestGroup returns the arrangement that makes the accesses of neighbouring threads coalesce.
func (p *directPlanner) smallestGroup(n int) group {
	v := &p.variant
	g := rowGroup(1)
	if v.Scope == kind.ThreadScope {
		return g
	}
	if p.isColumns(p.lead) {
		sideBySide := p.Loop.Shape[0] / int(v.Cores)
		g.columns = min(intmath.CeilPow2(sideBySide), gpu.WarpSize, v.maxGroupThreads()/2)
		for p.wantsFewerColumns(g.columns, n) {
			g.columns /= 2
		}
		g.usedColumns = min(g.columns, sideBySide)
	}
	if p.prog.emits() {
		// Stores, unlike loads, gain nothing from the cache when they cover only part of a sector.
		vec, size := int(v.Vec), p.leadSize()
		g.size = max(1, min(gpu.SectorBytes/g.columns/v.vectorSize()/size, intmath.CeilPow2(n/vec)/4))
		if g.columns == 1 && vec*size == gpu.VectorBytes && n > 2*vec {
			g.size = 2
		}
	}
	return g
}

// wantsFewerColumns reports whether a block should be narrower. That makes more blocks, or
// longer iterations, which is cheaper than splitting the cores.
func (p *directPlanner) wantsFewerColumns(columns, n int) bool {
	cores := columns * int(p.variant.Cores)
	bytes, blocks := cores*p.leadSize(), p.Count/cores
	switch {
	case p.prog.isMultiPass() && bytes > gpu.LineBytes:
		return true
	case p.schedule.HasScans:
		return bytes > 2*gpu.LineBytes && blocks < 2*enoughScanBlocks
	}
	isSmall := p.Count*n*p.leadSize() <= gpu.CachedBytes // so a second launch is not worth its cost
	return isSmall && bytes > 2*gpu.SectorBytes && blocks < enoughScanBlocks/2
}

// wantsMoreThreads reports whether there is a reason to double a group whose core has some fragments.
func (p *directPlanner) wantsMoreThreads(g group, fragments int) bool {
	isBusyRow := g.columns == 1 && fragments > busyIters*g.size
	return g.threads() < gpu.WarpSize || p.prog.isMultiPass() || p.blocksPerChunk(g) < enoughBlocks || isBusyRow
}

// splitReduction cuts the cores into chunks until there are enough blocks.
func (p *directPlanner) splitReduction() {
	iterBytes := p.group.size * p.variant.fragmentLength() * p.leadSize()
	minIters := max(busyIters, intmath.CeilDiv(chunkRatio*p.prog.maxStateBytes, iterBytes))
	blocks := enoughBlocks
	if p.fetchesBesideVectors() {
		blocks *= fetchingBlockScale
	}
	chunks := min(p.iters/minIters, intmath.CeilDiv(blocks, p.blocksPerChunk(p.group)))
	if p.schedule.Order == ir.InOrder && p.group.columns == 1 && !p.prog.isReduceAt() {
		chunks = p.iters / max(minIters/2, 1) // threads with runs of their own must stay near one another
	}
	p.divide(p.iters, chunks)
}

func (p *directPlanner) isWorthSplittingScan() bool {
	if p.variant.Columns || !p.prog.emits() {
		return p.blocksPerChunk(p.group) < enoughScanBlocks
	}
	return p.blocksPerChunk(p.group) < 3*enoughScanBlocks // along rows the waits are shorter, and stores hide them
}

// splitScan makes a chunk of each iteration, once it has traded columns for a longer group.
func (p *directPlanner) splitScan(fragments int) {
	g := &p.group
	for g.size < minFanIn || p.hasShortScanChunks() {
		g.columns /= 2
		g.size *= 2
		g.usedColumns = min(g.usedColumns, g.columns)
	}
	p.iters = intmath.CeilDiv(fragments, g.size)
	if p.iters > 2*busyIters {
		p.iters, p.chunks = 1, p.iters
	}
}

// hasShortScanChunks reports whether a chunk is short beside the status that it leaves in scratch
// memory, and its group has columns to spare.
func (p *directPlanner) hasShortScanChunks() bool {
	g, v := p.group, &p.variant
	isShort := g.size*v.fragmentLength()*p.leadSize() < chunkRatio*statusBytes(p.prog.maxStateBytes)
	return isShort && g.columns > 1 && g.columns*int(v.Cores)*p.leadSize() > gpu.SectorBytes
}
