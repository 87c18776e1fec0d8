package reduce

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file decides whether a call is tiled, and chooses the shape of its tiles.

// wastesBandwidth reports whether the direct variant that has been chosen would fall well short of the memory's speed.
func (p *directPlanner) wastesBandwidth() bool {
	v := &p.variant
	if v.Windows {
		return false // a tile would have a copy of each window
	}
	for i := range p.Args {
		if p.isArray(i) && p.Loop.Stride(0, i) != 0 && p.along.Stride(0, i) != 0 && p.isColumns(i) != v.Columns {
			return true // it is transposed against the lead
		}
	}
	loaded, stored := p.prog.widestElements()
	vector := v.vectorSize()
	hasNarrowLoads := vector*loaded < gpu.VectorBytes
	switch {
	case v.Fixed:
		storesHaveGaps := vector*stored > gpu.VectorBytes
		return storesHaveGaps || v.Cores == 1 && hasNarrowLoads
	case v.Columns && stored == 0:
		manyLanesIdle := 4*p.group.usedColumns < 3*p.group.columns
		return hasNarrowLoads || manyLanesIdle
	case v.Columns:
		blocksShareSectors := loaded <= 2 && vector*loaded*p.group.columns < gpu.SectorBytes
		blocksAreNarrow := v.Split && (loaded <= 2 || max(loaded, stored) == 4)
		return vector == 1 && hasNarrowLoads || blocksShareSectors || blocksAreNarrow
	case vector == 1:
		rowsShareSectors := p.n < 16 && p.n%4 != 0
		return hasNarrowLoads || rowsShareSectors
	case p.prog.isMultiPass(): // most warps would have the ragged end of a row
		return v.Tail && (p.n*loaded < 512 || loaded <= 2 && p.n < 2048)
	}
	isShortAndRagged := v.Tail && p.n*max(loaded, stored) < tile.OneCopyKB<<10
	outputNarrowsLoads := stored >= 4*loaded && p.n >= 512
	return isShortAndRagged || outputNarrowsLoads
}

// canTile reports whether the tiled skeletons have all that the call needs.
func (p *tiledPlanner) canTile() bool {
	if len(p.schedule.Passes) == 0 || p.schedule.Order == ir.FromLeft || p.n < 2 || !p.isArray(p.lead) {
		return false
	}
	if p.prog.needsOrder() && len(p.along.Shape) > 1 {
		return false
	}
	return !slices.ContainsFunc(p.Args, func(a kind.TypedArg) bool { return a.In && a.Out && !a.Array })
}

// choose picks a tiled variant in the place of a direct one, with its tile and its threads, or reports false.
func (p *tiledPlanner) choose(direct *directVariant) bool {
	if !p.canTile() {
		return false
	}
	output := p.prog.firstOutputArray()
	sortBy := output
	if output < 0 {
		sortBy = p.lead
	}
	coreAxes := p.domain.Interleave(&p.Loop, &p.along, sortBy)
	if len(p.domain.Shape) > kind.MaxRank || !p.tiles.Begin(&p.domain, output) {
		return false
	}
	vec := gpu.VectorBytes / p.leadSize()
	p.variant = tiledVariant{
		traits{
			Wide: direct.Wide, CoreRank: direct.CoreRank, Ascending: direct.Ascending, Reciprocals: direct.Reciprocals,
			Unroll: uint8(min(max(8, vec), 2*vec, max(1, p.prog.maxItems/4))),
		},
		tile.Variant{
			Rank: uint8(len(p.domain.Shape)), CoreAxes: uint8(coreAxes), SharedKB: tile.OneCopyKB, Bulk: true, Vec: 1,
		},
	}
	if !p.assignCopies() || !p.chooseTile() || p.tiles.CountTiles(tile.AllAxes) > gpu.MaxBlocks {
		return false
	}
	if p.prog.isMultiPass() && p.hasTooFewColumns() {
		return false
	}
	p.arrange()
	return true
}

// hasTooFewColumns reports whether a tile has so few cores side by side that it uses little of each sector.
func (p *tiledPlanner) hasTooFewColumns() bool {
	columns := p.tiles.Extent[0]
	return !p.variant.InCore(0) && columns < p.domain.Shape[0] && columns*p.leadSize() < gpu.VectorBytes
}

// assignCopies gives the arrays theirs in shared memory. It reports false if the outputs have no runs in common.
func (p *tiledPlanner) assignCopies() bool {
	v := &p.variant
	copies := 0
	for i, arg := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		v.Arrays |= 1 << i
		v.Wide = v.Wide || p.domain.Span(i) >= tile.WideSpan
		if !arg.Array {
			continue
		}
		v.Copied |= 1 << i
		if arg.Out && (p.domain.Stride(0, i) != 1 || !p.domain.InStep(i, p.tiles.Output)) {
			return false
		}
		if arg.In || !p.tiles.StoreInPlace(&v.Variant, i) {
			copies++
		}
	}
	if copies > 1 {
		v.SharedKB = tile.TwoCopiesKB
	}
	return true
}

// chooseTile weighs tiles that have whole cores against those that have parts of them.
func (p *tiledPlanner) chooseTile() bool {
	const partsPenalty = 1.05 // their totals must also be combined
	parts := &p.variant.Variant
	roomKB := p.roomKB()
	if int(parts.SharedKB) > roomKB {
		return false
	}
	ones := p.tiles.Spacing
	whole := *parts
	wholeCost, wholeFits := p.growWholeCores(&whole, roomKB)
	wholeSpacing := p.tiles.Spacing

	p.tiles.Spacing = ones
	if p.growParts(parts, roomKB)*partsPenalty < wholeCost && (!wholeFits || p.tiles.CountTiles(p.coreAxes()) > 1) {
		return true
	}
	*parts, p.tiles.Spacing = whole, wholeSpacing
	p.tiles.Evaluate(parts)
	return wholeFits
}

// roomKB returns the shared memory that is left for copies, once warps have room to combine their states.
func (p *tiledPlanner) roomKB() int {
	slots := gpu.BlockSize
	if p.variant.InCore(0) {
		slots /= gpu.WarpSize
	}
	return gpu.MaxSharedKB - 1 - intmath.CeilDiv(p.prog.allStateBytes*slots, 1<<10)
}

// growWholeCores finds the best tile that has whole cores. If none fits, its cost is infinite.
func (p *tiledPlanner) growWholeCores(v *tile.Variant, roomKB int) (cost float64, fits bool) {
	v.WholeCores = true
	for axis, n := range p.domain.Shape {
		if v.InCore(axis) {
			p.tiles.Spacing[axis] = n
		}
	}
	_, fits = p.tiles.Evaluate(v)
	if !fits && p.prog.isMultiPass() {
		v.SharedKB = uint8(roomKB)
		_, fits = p.tiles.Evaluate(v)
	}
	if !fits {
		return math.Inf(1), false
	}
	return p.tiles.Grow(v), true
}

// growParts is likewise for a tile that may have parts of cores, which suits only a body with one pass.
func (p *tiledPlanner) growParts(v *tile.Variant, roomKB int) (cost float64) {
	if p.prog.isMultiPass() {
		return math.Inf(1)
	}
	if p.prog.looksBack() {
		v.SharedKB = uint8(min(roomKB, tile.TwoCopiesKB)) // since its registers leave room for few blocks
	}
	if len(p.along.Shape) > 1 { // growth alone would not find that a long line repays a short run
		axis := longestCoreAxis(v, p.domain.Shape)
		p.tiles.Spacing[axis] = min(p.domain.Shape[axis], gpu.SectorBytes/p.leadSize())
	}
	if _, fits := p.tiles.Evaluate(v); !fits {
		return math.Inf(1)
	}
	return p.tiles.Grow(v)
}

// TileBytes is part of [tile.Policy].
func (p *tiledPlanner) TileBytes(v tile.Variant, widest int) int {
	bytes := tile.MaxBytes
	if p.Repeats(p.lead) { // its copy is a small part of the tile
		bytes *= 4
	}
	if !v.WholeCores && p.prog.looksBack() { // whose statuses would outweigh a small tile
		return bytes
	}
	return min(bytes, p.tiles.FillingBytes(widest))
}

// TileCost is part of [tile.Policy]. A tile fits if there are threads for its cores.
func (p *tiledPlanner) TileCost(v tile.Variant) (cost int, fits bool) {
	longest := p.tiles.Extent[longestCoreAxis(&v, p.tiles.Extent[:])]
	cost = lineCost * len(p.along.Shape) * tile.Volume(p.tiles.Extent, tile.AllAxes) / longest
	cores := p.coresInTile()
	switch {
	case v.WholeCores:
		return cost, true
	case p.prog.looksBack(): // each tile has a status for each core, and a group needs two threads
		return cost + cores*p.prog.allStateBytes*8, cores <= gpu.BlockSize/2
	}
	return cost + cores*p.prog.allStateBytes/4, cores <= gpu.BlockSize
}

// longestCoreAxis returns the axis along a core that has the greatest of some lengths.
func longestCoreAxis(v *tile.Variant, lengths []int) int {
	best := bits.TrailingZeros8(v.CoreAxes)
	for axis, length := range lengths {
		if v.InCore(axis) && length > lengths[best] {
			best = axis
		}
	}
	return best
}
