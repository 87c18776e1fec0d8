package tile

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file writes a tiled variant's plan as launch parameters.

// Each thread that stores the ends of a run must first find it, so more would cost more than they save.
const maxEndThreads = 8

// paramsFit reports whether a launch has room for the most that some operands can need.
func paramsFit(operands, rank int) bool {
	const maxParams = 400
	return operands*(9+3*rank) <= maxParams
}

// AddParams adds the parameters that say where the tiles are, and then each argument's.
// Of the outputs, those for which isStored is true get the parameters of stores.
func (p *Planner) AddParams(ps *kind.Params, v Variant, isStored func(arg int) bool) {
	for i := range p.Args {
		if isStored(i) {
			ps.Int("u32 runs", p.runs)
			break
		}
	}
	for axis := range int(v.Rank) {
		p.addAxisParams(ps, axis)
	}
	for i := range p.Args {
		stride := func(axis int) int { return p.Domain.Stride(axis, i) }
		p.AddArg(ps, i, kind.ArgParams{Scalar: !v.IsArray(i), Strides: int(v.Rank), Stride: stride})
		if isStored(i) {
			p.addStoreParams(ps, v, i)
		}
		if v.Copies(i) {
			p.addCopyParams(ps, v, i)
		}
	}
}

// AddDivisor adds a parameter that is the device's SmallDivmod.
func AddDivisor(ps *kind.Params, name string, size func() int) {
	ps.Int("SmallDivmod "+name, func() int {
		n := size()
		magic := intmath.CeilDiv(1<<31, max(n, 1))
		return n | magic<<32
	})
}

// addAxisParams adds the fields of the device's TileAxis.
func (p *Planner) addAxisParams(ps *kind.Params, axis int) {
	ps.NewLine()
	ps.Word(fmt.Sprint("u64 raster", axis), func() uint64 { return p.raster[axis] })
	ps.Int(fmt.Sprint("TileSpacing spacing", axis), func() int { return p.tilesAlong(axis) | p.Spacing[axis]<<32 })
	ps.Int(fmt.Sprint("index_t last", axis), func() int { return p.lastOrigin(axis) })
	AddDivisor(ps, fmt.Sprint("extent", axis), func() int { return p.Extent[axis] })
}

func (p *Planner) addStoreParams(ps *kind.Params, v Variant, output int) {
	arg := &p.Args[output]
	vec := gpu.VectorBytes / arg.Size
	if v.isElementwise() {
		vec = int(v.Vec)
	}
	ps.NewLine()
	AddDivisor(ps, arg.Stem+"_vectors", func() int { return p.runLength() / vec })
	AddDivisor(ps, arg.Stem+"_ends", func() int { return p.endThreads(output, vec) })
}

// runs returns how many runs the outputs have in a tile, and runLength how long each is.
func (p *Planner) runs() int      { return product(p.Extent[p.RunRank:]) }
func (p *Planner) runLength() int { return product(p.Extent[:p.RunRank]) }

// RaggedRuns returns a tile's runs if they have gaps between them that share their sectors, and otherwise 0.
func (p *Planner) RaggedRuns() int {
	if p.raggedCost < partialSectorCost || p.Domain.IsFlat(p.Output) {
		return 0
	}
	return p.runs()
}

// endThreads returns how many threads share those elements of one of an output's runs that fill no vector.
func (p *Planner) endThreads(output, vec int) int {
	length := p.runLength()
	offsetBits := int(p.Addresses[output])/p.Args[output].Size | length

	axis := p.RunRank - 1 // the one along which runs end
	stride := p.Domain.Stride(axis, output)
	offsetBits |= stride*p.Domain.Shape[axis] | stride*p.Spacing[axis]
	for later := axis + 1; later < p.rank(); later++ {
		offsetBits |= p.Domain.Stride(later, output)
	}
	if offsetBits&(vec-1) == 0 {
		return 0
	}
	return min(vec, length, maxEndThreads)
}

// addCopyParams adds the fields of an argument's CopyDesc.
func (p *Planner) addCopyParams(ps *kind.Params, v Variant, arg int) {
	stem := p.Args[arg].Stem
	ps.NewLine()
	ps.Int("SmemSlot "+stem+"_slot", func() int { return p.smemSlot(arg) })
	AddDivisor(ps, stem+"_granules", func() int { return p.copyOf(arg).granulesPerRun })
	if v.Swizzles(arg) {
		ps.Int("u32 "+stem+"_swizzle", func() int { return p.swizzle(arg, int(v.Vec)) })
	}
	ps.Int("offset_t "+stem+"_corner", func() int { return p.corner(arg) })
	ps.Int("offset_t "+stem+"_lowest", func() int {
		lowest, _ := p.granuleBounds(arg)
		return lowest
	})
	ps.Int("index_t "+stem+"_range", func() int {
		lowest, highest := p.granuleBounds(arg)
		return highest - lowest
	})
	ps.NewLine()
	for axis := range int(v.Rank) {
		AddDivisor(ps, fmt.Sprint(stem, "_runs", axis), func() int { return p.copyOf(arg).runsAlong[axis] })
		ps.Int(fmt.Sprint("i32 ", stem, "_pitch", axis), func() int { return p.copyOf(arg).pitch[axis] })
	}
}

// smemSlot packs the device's SmemSlot.
func (p *Planner) smemSlot(arg int) int {
	c, shift := p.copyOf(arg), &p.copies[arg].shift
	first := c.runBack + shift.rest*p.Args[arg].Size
	for axis := range p.rank() {
		first += (shift.along[axis] - c.halo.low[axis]) * c.pitch[axis]
	}
	granules := 0
	if c.owner == arg {
		granules = c.runs * c.granulesPerRun
	}
	return c.smemOffset | first<<16 | granules<<32 | c.runBytes<<48
}

// corner returns the offset of the lowest element of an argument's copy from its own first in the tile.
func (p *Planner) corner(arg int) int {
	c, shift := p.copyOf(arg), &p.copies[arg].shift
	corner := -c.runBack/p.Args[arg].Size - shift.rest
	for axis := range p.rank() {
		corner -= (shift.along[axis] - c.halo.low[axis]) * p.Domain.Stride(axis, arg)
	}
	return corner
}

// granuleBounds returns the lowest and highest offsets at which a granule can start and still have an element
// of one of a copy's readers. The device checks them, since a halo's corners may lie outside the array.
func (p *Planner) granuleBounds(owner int) (lowest, highest int) {
	for i := range p.copies {
		if p.copies[i].owner == owner {
			offset := p.Domain.Offsets[i] - p.Domain.Offsets[owner]
			lowest = min(lowest, offset)
			highest = max(highest, offset)
		}
	}
	for axis, n := range p.Domain.Shape {
		span := (n - 1) * p.Domain.Stride(axis, owner)
		lowest += min(0, span)
		highest += max(0, span)
	}
	perGranule := granuleBytes / p.Args[owner].Size
	return lowest - (perGranule - 1), highest
}
