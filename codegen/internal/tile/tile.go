// Package tile plans kernels whose blocks each take a tile of the loop, and copy their inputs' parts of it
// to shared memory. Elementwise kernels, reductions and scans all have such variants.
//
// A kind calls [Planner.Begin], then [Planner.Grow] to choose the tile's shape, and then [Planner.Rasterize].
// That shape reaches the kernel only as parameters, so one variant serves all sizes.
//
// A run is a stretch of an array's memory within a tile. A granule is 16 aligned bytes of a run.
package tile

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// MinElements is where tiling starts. A smaller call takes no longer than its launch, whatever its layout.
const MinElements = 1 << 18

// PerAxis has a number for each axis of a loop.
type PerAxis = [kind.MaxRank]int

var (
	allOnes     = PerAxis{1, 1, 1, 1, 1, 1}
	axesInOrder = PerAxis{0, 1, 2, 3, 4, 5}
)

// AllAxes is the set of axes that has every bit.
const AllAxes = ^0

// Volume multiplies the lengths along the axes whose bits are set.
func Volume(lengths PerAxis, axes int) int {
	n := 1
	for axis, length := range lengths {
		if axes>>axis&1 != 0 {
			n *= length
		}
	}
	return n
}

// product is quicker than Volume, for axes that follow one another.
func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// Policy is a kind's say in the size of its tiles.
type Policy interface {
	// TileBytes returns the most that a tile should have of its widest operand, whose elements have that size.
	TileBytes(v Variant, widest int) int
	// TileCost returns what the present tile costs besides its copies, and whether the kind can work with it.
	TileCost(v Variant) (cost int, fits bool)
}

// Planner is the state of planning a tiled variant.
type Planner struct {
	*kind.Iterator
	policy Policy

	Domain *layout.Loop // the loop over every element, which the tiles cover
	Output int          // the operand whose runs are stored, or -1 if no array is

	Spacing PerAxis // how far apart tiles start
	Extent  PerAxis // how long they are, which is more where they overlap
	RunRank int     // how many of the first axes the outputs' runs lie along

	SharesHalos       bool // views of one array share a copy
	DependsOnAliasing bool // the plan counts on whether an output is also an input

	copies     []arrayCopy // one for each argument
	raggedCost int         // what parts of sectors cost each of the outputs' runs
	raster     [kind.MaxRank]uint64
	memo       memo
}

// NewPlanner returns one for the operands of an iterator.
func NewPlanner(it *kind.Iterator, policy Policy) *Planner {
	return &Planner{Iterator: it, policy: policy}
}

// Begin starts with tiles of one element, and reports whether there is room for the parameters.
func (p *Planner) Begin(domain *layout.Loop, output int) bool {
	p.Domain, p.Output = domain, output
	p.Spacing = allOnes
	p.SharesHalos, p.DependsOnAliasing = false, false
	p.resetCopies()
	return paramsFit(len(p.Operands), p.rank())
}

// CountTiles returns how many there are along the axes whose bits are set.
func (p *Planner) CountTiles(axes int) int {
	n := 1
	for axis := range p.rank() {
		if axes>>axis&1 != 0 {
			n *= p.tilesAlong(axis)
		}
	}
	return n
}

// Alignment is for [kind.Plan].
func (p *Planner) Alignment() int {
	if p.SharesHalos || p.DependsOnAliasing {
		return 0
	}
	return gpu.SectorBytes
}

// OnlyStores reports whether every input is broadcast.
func (p *Planner) OnlyStores() bool {
	for i := range p.Args {
		if p.Args[i].In && !p.Operands[i].Scalar && !p.Repeats(i) {
			return false
		}
	}
	return true
}

func (p *Planner) rank() int { return len(p.Domain.Shape) }

func (p *Planner) tilesAlong(axis int) int {
	return 1 + intmath.CeilDiv(p.lastOrigin(axis), p.Spacing[axis])
}

// lastOrigin returns where the last tile along an axis starts. It is moved back so as to be whole.
func (p *Planner) lastOrigin(axis int) int { return p.Domain.Shape[axis] - p.Extent[axis] }

func (p *Planner) byteStride(axis, arg int) int { return p.Domain.Stride(axis, arg) * p.Args[arg].Size }
