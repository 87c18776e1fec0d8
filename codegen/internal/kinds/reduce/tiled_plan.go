package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// tiledPlanner plans the variants whose blocks copy tiles to shared memory.
type tiledPlanner struct {
	*problem
	grid
	variant tiledVariant

	domain layout.Loop // the problem's two loops as one
	tiles  *tile.Planner
	sweep  sweep

	functions kind.Functions[tiledVariant]
}

func newTiledPlanner(of *problem) *tiledPlanner {
	p := &tiledPlanner{problem: of}
	p.tiles = tile.NewPlanner(&of.Iterator, p)
	return p
}

// plan adds the launches of the variant that choose has picked.
func (p *tiledPlanner) plan(plan *kind.Plan) {
	p.dropHaloInPlace()
	p.tiles.Rasterize(p.coreAxes())
	plan.Alignment = p.tiles.Alignment()
	f := p.functions.Of(p.variant, p.params)
	switch {
	case p.variant.WholeCores:
		p.iters, p.chunks = gpu.BlocksFor(p.coresInTile()*p.group.size), 1
		p.launch(plan, f, 0, p.group, p.tilesAcross(), gpu.BlockSize)
	case p.prog.looksBack():
		p.planLookBack(plan, f)
	default:
		p.planSplit(plan, f)
	}
}

// planLookBack is for blocks that wait for the totals of those before them.
func (p *tiledPlanner) planLookBack(plan *kind.Plan, f *kind.Function) {
	across, along := p.tilesAcross(), p.tilesAlong()
	tilesEach := max(1, min(p.scanTilesPerBlock(), across*along/enoughBlocks))
	p.chunks = intmath.CeilDiv(along, tilesEach)
	p.iters = intmath.CeilDiv(along, p.chunks)

	plan.ZeroScratch = true
	plan.TakeScratch(counterBytes)
	for _, step := range p.schedule.Steps {
		plan.TakeScratch(across * p.coresInTile() * lookBackNodes(p.chunks) * statusBytes(step.Bytes))
	}
	p.launch(plan, f, 0, p.group, across*p.chunks, gpu.BlockSize)
}

// scanTilesPerBlock returns how many a block should take. With several it waits less often but loads them twice,
// which pays where small groups make the waits long, and the input is the narrower.
func (p *tiledPlanner) scanTilesPerBlock() int {
	pass := p.schedule.Passes[0]
	if len(pass.Scans) != 1 || pass.Reduce != nil || !p.variant.Columns || p.group.size > 8 {
		return 1
	}
	loaded, stored := p.prog.widestElements()
	return max(1, 2*(stored/loaded/2))
}

// planSplit is for one reduction, whose chunks' totals a second launch combines.
func (p *tiledPlanner) planSplit(plan *kind.Plan, f *kind.Function) {
	across, along := p.tilesAcross(), p.tilesAlong()
	cores, stateBytes := p.coresInTile(), p.schedule.Steps[0].Bytes
	tilesWorthATotal := intmath.CeilDiv(chunkRatio/2*stateBytes, p.coreLengthInTile()*p.leadSize())
	p.divide(along, along/max(tilesWorthATotal, intmath.CeilDiv(across*along, 2*enoughBlocks)))

	p.launch(plan, f, 0, p.group, across*p.chunks, gpu.BlockSize)
	if p.chunks > 1 {
		plan.TakeScratch(across * p.chunks * cores * stateBytes)
		combining := p.combiningGroup(p.Count, gpu.BlockSize, p.variant.Columns)
		p.launch(plan, f, 1, combining, across*gpu.BlocksFor(cores*combining.size), gpu.BlockSize)
	}
}

// dropHaloInPlace takes the halo away if an output is also read, since a block would scan what
// its neighbour had stored there. The copies keep their places, which suit both.
func (p *tiledPlanner) dropHaloInPlace() {
	p.tiles.DependsOnAliasing = p.tiles.Extent != p.tiles.Spacing
	if p.updates(p.haveOneBase) {
		p.tiles.Spacing = p.tiles.Extent
	}
}

// ahead returns how many tiles ahead a block prefetches.
func (p *tiledPlanner) ahead() int {
	return prefetchBytes / tile.Volume(p.tiles.Extent, tile.AllAxes) / p.leadSize()
}
