package reduce

import (
	"math"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file arranges the threads and blocks of a tiled variant that has a core dimension.

// A member with fewer elements than this would spend longer joining their total.
const leastShare = 8

// sweepCost is that of starting a line, for each axis along a core, in the bytes that could be moved meanwhile.
const sweepCost = 4

// sweep is the device helper Sweep.
type sweep struct{ axis, lines, pieces, length int }

// arrangeInBox gives each of a box's cores as many members as the block has, and cuts their lines to suit.
func (p *planner) arrangeInBox(v *tiledVariant) {
	cores, elements, t := tile.Volume(p.tiles.Extent, ^int(v.CoreAxes)), tile.Volume(p.tiles.Extent, int(v.CoreAxes)), team{inner: 1}
	if !v.InCore(0) {
		// With an odd number of groups, lanes are all busy and narrow elements mostly in different banks.
		if t.inner = cores & -cores; t.inner > gpu.WarpSize || cores > gpu.BlockSize/2 || cores >= gpu.WarpSize && p.Args[p.lead].Size > 2 {
			t.inner = gpu.WarpSize
		}
	}
	t.size, t.width = intmath.FloorPow2(gpu.BlockSize/intmath.RoundUp(cores, t.inner)), t.inner
	if v.WholeCores {
		t.size = min(t.size, intmath.FloorPow2(elements/leastShare))
	}
	if !v.WholeCores || t.size > 1 {
		v.Scope, v.Columns = kind.BlockScope, !v.InCore(0)
	} else if v.Fixed = v.CoreRank == 1 && elements <= leastShare; v.Fixed {
		v.Vec = uint8(elements) // or counting them would cost as much as they do
	}

	// Lines are cut into as many pieces as gives each member the least to do, with up to four of them.
	s := sweep{axis: longestAlong(&v.Variant, p.tiles.Extent[:])}
	length := p.tiles.Extent[s.axis]
	lines, least := elements/length, math.MaxInt
	for each := 1; each <= 4; each++ {
		pieces := min(t.size, max(1, each*t.size/lines))
		if work := intmath.CeilDiv(lines*pieces, t.size) * (intmath.CeilDiv(length, pieces) + 4*sweepCost*int(v.CoreRank)); work < least {
			s.pieces, least = pieces, work
		}
	}
	if v.CoreRank == 1 {
		s.pieces = t.size
	}
	s.lines, s.length = lines*s.pieces, intmath.CeilDiv(length, s.pieces)|1 // odd, so that members start in different banks
	p.team, p.sweep = t, s
}

// planBoxes adds the steps of the tiled variant.
func (p *planner) planBoxes(plan *kind.Plan) {
	p.dropHaloInPlace()
	v := &p.tiled
	along := int(v.CoreAxes)
	cores, groups, spans := tile.Volume(p.tiles.Extent, ^along), p.tiles.CountTiles(^along), p.tiles.CountTiles(along)
	switch {
	case v.WholeCores:
		p.turns, p.chunks = intmath.CeilDiv(cores*p.team.size, gpu.BlockSize), 1
	case p.relays():
		p.turns = max(1, min(p.scanTurns(), groups*spans/enoughBlocks))
		p.chunks = intmath.CeilDiv(spans, p.turns)
		p.turns = intmath.CeilDiv(spans, p.chunks)
		plan.ZeroScratch = true
		plan.TakeScratch(4)
		for _, step := range p.passes.Steps {
			plan.TakeScratch(groups * cores * linksFor(p.chunks) * 2 * step.Bytes)
		}
	default:
		state, bytes := p.passes.Steps[0].Bytes, tile.Volume(p.tiles.Extent, along)*p.Args[p.lead].Size
		p.chunks = max(1, spans/max(intmath.CeilDiv(chunkRatio/2*state, bytes), intmath.CeilDiv(groups*spans, 2*enoughBlocks)))
		p.turns = intmath.CeilDiv(spans, p.chunks)
		p.chunks = intmath.CeilDiv(spans, p.turns)
	}
	p.tiles.Rasterize(along)
	plan.Alignment = p.tiles.Alignment()

	function, blocks := p.tiledFunctions.Of(*v, p.tiledParams), groups*p.chunks
	p.config = p.team.word(0)
	plan.Launch(function, blocks, gpu.BlockSize)
	if p.chunks > 1 && !p.relays() {
		plan.TakeScratch(blocks * cores * p.passes.Steps[0].Bytes)
		joiners := p.joiners(gpu.BlockSize, v.Columns)
		p.config = joiners.word(1)
		plan.Launch(function, groups*intmath.CeilDiv(cores*joiners.size, gpu.BlockSize), gpu.BlockSize)
	}
}

func (p *planner) tiledParams(v tiledVariant) *kind.Params {
	ps, tiles, along := &kind.Params{}, p.tiles, int(v.CoreAxes)
	p.addCoreParams(ps,
		func() int { return tile.Volume(tiles.Extent, ^along) },
		func() int { return tiles.CountTiles(^along) },
		func() int { return prefetchBytes / tile.Volume(tiles.Extent, tile.AllAxes) / p.Args[p.lead].Size })
	ps.Int("u32 spans", func() int { return tiles.CountTiles(along) })
	ps.NewLine()
	ps.Int("u32 axis", func() int { return p.sweep.axis })
	ps.Int("u32 lines", func() int { return p.sweep.lines })
	tile.AddDivisor(ps, "pieces", func() int { return p.sweep.pieces })
	ps.Int("u32 length", func() int { return p.sweep.length })
	ps.Int("u32 run_rank", func() int { return tiles.RunRank })
	tiles.AddParams(ps, v.Variant, func(arg int) bool { return p.Args[arg].Out && p.Args[arg].Array })
	p.addPositionParams(ps, 0, int(v.Rank), func(axis int) int { return p.whole.Stride(axis, len(p.Args)) })
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

// scanTurns returns how many boxes a block should take. With several it waits less often but loads them twice,
// which pays where small teams make the waits long, and the input is the narrower.
func (p *planner) scanTurns() int {
	if pass := p.passes.Passes[0]; len(pass.Scans) != 1 || pass.Reduce != nil || !p.tiled.Columns || p.team.size > 8 {
		return 1
	}
	loaded, stored := p.widths()
	return max(1, 2*(stored/loaded/2))
}

// dropHaloInPlace takes the halo away if an output is also read, since a box would scan what its neighbour had stored there.
// The copies keep their places, which suit both.
func (p *planner) dropHaloInPlace() {
	p.tiles.DependsOnAliasing = p.tiles.Extent != p.tiles.Spacing
	for i, out := range p.Args {
		for j, in := range p.Args {
			if out.Out && in.In && !p.Operands[j].Scalar && p.Operands[i].Base == p.Operands[j].Base {
				p.tiles.Spacing = p.tiles.Extent
			}
		}
	}
}
