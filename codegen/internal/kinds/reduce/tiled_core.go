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

// This file chooses the tiled variant of a kernel that has a core dimension, and its box.

// relays reports whether boxes that share a core pass their totals on within one launch. If not, a second one joins them.
func (p *reduction) relays() bool {
	s := p.passes
	return s.HasScans || s.Order != ir.AnyOrder || len(s.Passes) > 0 && s.Passes[0].Emit != nil
}

// widths returns the sizes of the widest elements that are loaded along a core and that are stored, or 0 if none is.
func (p *reduction) widths() (loaded, stored int) {
	loaded = 1
	for _, arg := range p.args {
		if arg.Array && arg.In {
			loaded = max(loaded, arg.Size)
		}
		if arg.Array && arg.Out {
			stored = max(stored, arg.Size)
		}
	}
	return loaded, stored
}

// coresNeedTiles reports whether the variant that has been chosen would fall well short of the memory's speed.
func (p *planner) coresNeedTiles() bool {
	v := &p.variant
	size, stored := p.widths()
	for i, arg := range p.Args {
		if arg.Array && p.Loop.Stride(0, i) != 0 && p.along.Stride(0, i) != 0 && p.isColumns(i) != v.Columns {
			return true // it is transposed against the lead
		}
	}
	switch vector := int(v.Lanes * v.Cores); {
	case v.Fixed: // each store would have gaps, or a thread too little to load
		return vector*stored > gpu.VectorBytes || v.Cores == 1 && vector*size < gpu.VectorBytes
	case v.Columns && stored == 0: // the loads are narrow, or many lanes have no core
		return vector*size < gpu.VectorBytes || 4*p.team.width < 3*p.team.inner
	case v.Columns: // blocks would share sectors, or have few bytes in each of their rows
		return vector == 1 && size < gpu.VectorBytes || vector*size*p.team.inner < gpu.SectorBytes && size <= 2 || v.Split && (size <= 2 || max(size, stored) == 4)
	case vector == 1: // there are no vectors, or threads' rows share sectors
		return size < gpu.VectorBytes || p.n < 16 && p.n%4 != 0
	case len(p.passes.Passes) > 1: // most warps have the ragged end of a row
		return v.Tail && (p.n*size < 512 || size <= 2 && p.n < 2048)
	}
	// Likewise, or a wide output leaves the loads narrow.
	return v.Tail && p.n*max(size, stored) < tile.OneCopyKB<<10 || stored >= 4*size && p.n >= 512
}

// canTile reports whether the tiled skeleton has all that the kernel needs, and returns the first array that it stores.
func (p *planner) canTile() (output int, ok bool) {
	s := p.passes
	if len(s.Passes) == 0 || s.Order == ir.FromLeft || (s.HasScans || s.Order == ir.InOrder) && len(p.along.Shape) > 1 || p.n < 2 ||
		slices.ContainsFunc(p.Args, func(a kind.TypedArg) bool { return a.In && a.Out && !a.Array }) {
		return 0, false
	}
	return slices.IndexFunc(p.Args, func(a kind.TypedArg) bool { return a.Out && a.Array }), true
}

// tileCores chooses the tiled variant and its box, or reports false.
func (p *planner) tileCores() bool {
	output, ok := p.canTile()
	if !ok {
		return false
	}
	guide := p.lead
	if output >= 0 {
		guide = output
	}
	coreAxes := p.whole.Interleave(&p.Loop, &p.along, guide)
	if len(p.whole.Shape) > kind.MaxRank || !p.tiles.Begin(&p.whole, output) {
		return false
	}
	direct, size := &p.variant, p.Args[p.lead].Size
	v := &p.tiled
	*v = tiledVariant{
		Variant:  tile.Variant{Rank: uint8(len(p.whole.Shape)), CoreAxes: uint8(coreAxes), SharedKB: tile.OneCopyKB, Bulk: true, Vec: 1},
		CoreRank: direct.CoreRank, Wide: direct.Wide, Ascending: direct.Ascending, Reciprocals: direct.Reciprocals,
		Unroll: uint8(min(max(8, gpu.VectorBytes/size), 2*gpu.VectorBytes/size, max(1, p.mostItems()/4))),
	}
	if !p.classifyInBox(v) || !p.chooseBox(&v.Variant) || p.tiles.CountTiles(tile.AllAxes) > gpu.MaxBlocks {
		return false
	}
	p.arrangeInBox(v)
	return true
}

// classifyInBox gives the arrays their copies. It reports false if the outputs have no runs in common.
func (p *planner) classifyInBox(v *tiledVariant) bool {
	large := 0
	for i, arg := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		v.Arrays |= 1 << i
		if arg.Array {
			v.Copied |= 1 << i
		}
		v.Wide = v.Wide || p.whole.Span(i) >= tile.WideSpan
		switch {
		case !arg.Array:
		case arg.Out && (p.whole.Stride(0, i) != 1 || !p.whole.InStep(i, p.tiles.Output)):
			return false
		case !arg.In && p.tiles.StoreInPlace(&v.Variant, i):
		default:
			large++
		}
	}
	if large > 1 {
		v.SharedKB = tile.TwoCopiesKB
	}
	return true
}

// chooseBox weighs boxes that have whole cores against those that have parts of them.
func (p *planner) chooseBox(v *tile.Variant) bool {
	_, state := p.stateSizes()
	slots := gpu.BlockSize / gpu.WarpSize // see the device helper across_warps
	if !v.InCore(0) {
		slots = gpu.BlockSize
	}
	room := gpu.MaxSharedKB - 1 - intmath.CeilDiv(state*slots, 1<<10)
	if int(v.SharedKB) > room {
		return false
	}
	ones, resident, residentCost := p.tiles.Spacing, *v, math.Inf(1)
	resident.WholeCores = true
	for axis, n := range p.whole.Shape {
		if v.InCore(axis) {
			p.tiles.Spacing[axis] = n
		}
	}
	_, fits := p.tiles.Evaluate(&resident)
	if !fits && len(p.passes.Passes) > 1 {
		resident.SharedKB = uint8(room)
		_, fits = p.tiles.Evaluate(&resident)
	}
	if fits {
		residentCost = p.tiles.Grow(&resident)
	}

	whole := p.tiles.Spacing
	p.tiles.Spacing = ones
	if p.relays() {
		v.SharedKB = uint8(min(room, tile.TwoCopiesKB)) // since its registers leave room for few blocks
	}
	if len(p.along.Shape) > 1 { // growth alone would not find that a long line repays a short run
		axis := longestAlong(v, p.whole.Shape)
		p.tiles.Spacing[axis] = min(p.whole.Shape[axis], gpu.SectorBytes/p.Args[p.lead].Size)
	}
	if _, splits := p.tiles.Evaluate(v); splits && len(p.passes.Passes) == 1 && p.tiles.Grow(v)*1.05 < residentCost { // parts must also be joined
		if !fits || p.tiles.CountTiles(int(v.CoreAxes)) > 1 {
			return true
		}
	}
	*v, p.tiles.Spacing = resident, whole
	p.tiles.Evaluate(v)
	return fits
}

// TileBytes is part of [tile.Policy].
func (p *planner) TileBytes(v tile.Variant, widest int) int {
	bytes := tile.MaxBytes
	if p.Repeats(p.lead) { // its copy is a small part of the box
		bytes *= 4
	}
	if !v.WholeCores && p.relays() { // whose links would outweigh a small box
		return bytes
	}
	return min(bytes, p.tiles.FillingBytes(widest))
}

// TileCost is part of [tile.Policy]. A box fits if there are threads for its cores.
func (p *planner) TileCost(v tile.Variant) (cost int, fits bool) {
	cores, longest := tile.Volume(p.tiles.Extent, ^int(v.CoreAxes)), p.tiles.Extent[longestAlong(&v, p.tiles.Extent[:])]
	_, state := p.stateSizes()
	switch cost = sweepCost * len(p.along.Shape) * tile.Volume(p.tiles.Extent, tile.AllAxes) / longest; {
	case v.WholeCores:
		return cost, true
	case p.relays(): // each box has links for its cores, and a team needs two members
		return cost + cores*state*8, cores <= gpu.BlockSize/2
	}
	return cost + cores*state/4, cores <= gpu.BlockSize
}

// longestAlong returns the axis along a core that has the greatest of some lengths.
func longestAlong(v *tile.Variant, lengths []int) int {
	best := bits.TrailingZeros8(v.CoreAxes)
	for axis, length := range lengths {
		if v.InCore(axis) && length > lengths[best] {
			best = axis
		}
	}
	return best
}
