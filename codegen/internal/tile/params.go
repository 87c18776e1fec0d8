package tile

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file writes a tiled variant's plan as launch parameters.

const (
	maxTileParams = 400
	// What this many blocks move is still in the L2 cache when the next one needs its edge.
	nearBoxes = 256
	// Each thread that stores the ends of a run must first find it, so more would cost more than they save.
	mostEnds = 8
)

// numberBoxes returns each axis's Turn, with those whose bits are set last. Boxes that share sectors or
// a halo should run close together, so numbers go first along the axes that boxes cut, and the shorter of those.
func (p *Planner) numberBoxes(last int) (turns [kind.MaxRank]uint64) {
	rank := func(axis int) int {
		wait := max(p.boxesAlong(axis), nearBoxes)
		if p.Extent[axis] == 1 && !p.carriesOn(axis) {
			wait = gpu.MaxBlocks
		}
		return wait + (last>>axis&1)<<40
	}
	all := PerAxis{0, 1, 2, 3, 4, 5}
	axes, count := all[:len(p.Domain.Shape)], uint64(1)
	slices.SortStableFunc(axes, func(a, b int) int { return rank(a) - rank(b) })
	for _, axis := range axes {
		count *= uint64(p.boxesAlong(axis))
		turns[axis] = math.MaxUint64/count + 1
	}
	return turns
}

// carriesOn reports whether a step along an axis leads to the rest of some array's run.
func (p *Planner) carriesOn(axis int) bool {
	for i := range p.copies {
		if c, step := &p.copies[i], intmath.Abs(p.Domain.Stride(axis, i))*p.Args[i].Size; c.owner == i && step > 0 && step < c.run+gpu.SectorBytes {
			return true
		}
	}
	return false
}

// Rasterize gives each box its block, with the axes whose bits are set last. It comes before any launch.
func (p *Planner) Rasterize(last int) { p.turns = p.numberBoxes(last) }

// Alignment is for [kind.Plan].
func (p *Planner) Alignment() int {
	if p.SharesHalos || p.DependsOnAliasing {
		return 0
	}
	return gpu.SectorBytes
}

// AddParams adds the parameters that say where the boxes are, and then each argument's.
// Of the outputs, those for which isStored is true get the parameters of stores.
func (p *Planner) AddParams(ps *kind.Params, v Variant, isStored func(arg int) bool) {
	ps.Int("u32 runs", func() int { return p.runs() })
	for axis := range int(v.Rank) {
		ps.NewLine()
		ps.Word(fmt.Sprint("u64 turn", axis), func() uint64 { return p.turns[axis] })
		ps.Int(fmt.Sprint("Spacing spacing", axis), func() int { return p.boxesAlong(axis) | p.Spacing[axis]<<32 })
		ps.Int(fmt.Sprint("index_t last", axis), func() int { return p.Domain.Shape[axis] - p.Extent[axis] })
		AddDivisor(ps, fmt.Sprint("extent", axis), func() int { return p.Extent[axis] })
	}
	for i, arg := range p.Args {
		stride := func(axis int) int { return p.Domain.Stride(axis, i) }
		p.AddArg(ps, i, kind.ArgParams{Scalar: !v.IsArray(i), Strides: int(v.Rank), Stride: stride})
		if isStored(i) {
			lanes := int(v.Vec)
			if v.CoreAxes != 0 {
				lanes = gpu.VectorBytes / arg.Size
			}
			AddDivisor(ps, arg.Stem+"_vectors", func() int { return p.runLength() / lanes })
			AddDivisor(ps, arg.Stem+"_ends", func() int { return p.ends(i, lanes) })
		}
		if v.Copies(i) {
			p.addCopyParams(ps, v, i)
		}
	}
}

// runs returns how many runs the outputs have in a box, and runLength how long each is.
func (p *Planner) runs() int      { return Volume(p.Extent, ^(1<<p.RunRank - 1)) }
func (p *Planner) runLength() int { return Volume(p.Extent, 1<<p.RunRank-1) }

// ends returns how many threads share the elements of one of an output's runs that fill no vector.
func (p *Planner) ends(output, lanes int) int {
	run := p.runLength()
	phases := int(p.Addresses[output])/p.Args[output].Size | run
	for axis := p.RunRank - 1; axis < len(p.Domain.Shape); axis++ {
		if step := p.Domain.Stride(axis, output); axis < p.RunRank {
			phases |= step*p.Domain.Shape[axis] | step*p.Spacing[axis]
		} else {
			phases |= step
		}
	}
	if phases&(lanes-1) == 0 {
		return 0
	}
	return min(lanes, run, mostEnds)
}

// AddDivisor adds a parameter that is the device's Divisor.
func AddDivisor(ps *kind.Params, name string, size func() int) {
	ps.Int("Divisor "+name, func() int { return size() | intmath.CeilDiv(1<<31, max(size(), 1))<<32 })
}

// RaggedRuns returns a box's runs if they have gaps between them that share their sectors, and otherwise 0.
func (p *Planner) RaggedRuns() int {
	if p.partial < partialCost || p.Domain.IsFlat(p.Output) {
		return 0
	}
	return p.runs()
}

// addCopyParams adds the fields of an argument's Order.
func (p *Planner) addCopyParams(ps *kind.Params, v Variant, arg int) {
	stem, size := p.Args[arg].Stem, p.Args[arg].Size
	shared := func() *boxCopy { return &p.copies[p.copies[arg].owner] }
	lowest := func() int {
		low, _ := p.reach(arg)
		return low - (gpu.VectorBytes/size - 1)
	}
	ps.Int("Lot "+stem+"_lot", func() int { return p.lot(arg) })
	AddDivisor(ps, stem+"_chunks", func() int { return shared().chunks })
	ps.Int("u32 "+stem+"_swizzle", func() int {
		if !v.Swizzles(arg) {
			return 0
		}
		return p.swizzle(shared(), size, uint32(v.Vec))
	})
	ps.Int("offset_t "+stem+"_corner", func() int { return p.corner(arg) })
	ps.Int("offset_t "+stem+"_lowest", lowest)
	ps.Int("index_t "+stem+"_range", func() int {
		_, high := p.reach(arg)
		return high - lowest()
	})
	for axis := range int(v.Rank) {
		AddDivisor(ps, fmt.Sprint(stem, "_runs", axis), func() int { return shared().runsAlong[axis] })
		ps.Int(fmt.Sprint("i32 ", stem, "_pitch", axis), func() int { return shared().pitch[axis] })
	}
}

// lot packs the device's Lot.
func (p *Planner) lot(arg int) int {
	own := &p.copies[arg]
	c := &p.copies[own.owner]
	first := c.back + own.between*p.Args[arg].Size
	for axis := range p.Domain.Shape {
		first += (own.shift[axis] - c.low[axis]) * c.pitch[axis]
	}
	chunks := 0
	if c == own {
		chunks = c.runs * c.chunks
	}
	return c.home | first<<16 | chunks<<32 | c.run<<48
}

// corner returns the offset of the lowest element of an argument's copy from its own first in the box.
func (p *Planner) corner(arg int) int {
	own := &p.copies[arg]
	c := &p.copies[own.owner]
	corner := -c.back/p.Args[arg].Size - own.between
	for axis := range p.Domain.Shape {
		corner -= (own.shift[axis] - c.low[axis]) * p.Domain.Stride(axis, arg)
	}
	return corner
}

// reach returns the offsets of the lowest and highest elements that a copy's readers have. A halo's corners may lie outside the array.
func (p *Planner) reach(owner int) (lowest, highest int) {
	for i := range p.copies {
		if p.copies[i].owner == owner {
			lowest, highest = min(lowest, p.Domain.Offsets[i]-p.Domain.Offsets[owner]), max(highest, p.Domain.Offsets[i]-p.Domain.Offsets[owner])
		}
	}
	for axis, n := range p.Domain.Shape {
		lowest, highest = lowest+min(0, (n-1)*p.Domain.Stride(axis, owner)), highest+max(0, (n-1)*p.Domain.Stride(axis, owner))
	}
	return lowest, highest
}
