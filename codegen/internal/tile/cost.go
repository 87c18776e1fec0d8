package tile

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

// This file estimates what a call costs with tiles of one shape.

// Costs are in the bytes that could be moved in the same time.
const (
	tileCost          = 1024
	runCost           = 64
	partialSectorCost = 256 // of a run that shares a sector with another block's
)

const (
	maxVolume = 1 << 15 // for which the device's SmallDivmod is exact
	// A run of this many bytes loses too little at its ends to be worth an overlap.
	longOutputRun = 4096
)

// Evaluate lays out the tiles that Spacing gives, and returns the cost of the call with them.
func (p *Planner) Evaluate(v *Variant) (cost float64, fits bool) {
	p.Extent = p.Spacing
	p.RunRank, p.raggedCost = 0, 0
	if p.Output >= 0 {
		narrowest, widest := p.outputSizes(v)
		p.RunRank = p.findRunRank(v, widest)
		p.raggedCost = p.addOverlap(v, narrowest)
	}
	hasRoom := p.layOut(v)
	kindCost, suitsKind := p.policy.TileCost(*v)
	cost = float64(tileCost+kindCost+p.trafficCost(v)) * p.effectiveTiles()
	return cost, hasRoom && suitsKind && product(p.Extent[:p.rank()]) <= maxVolume
}

// trafficCost returns what moving one tile costs.
func (p *Planner) trafficCost(v *Variant) (cost int) {
	for i := range p.copies {
		c := &p.copies[i]
		if c.owner != i {
			continue
		}
		perRun := c.runBytes + runCost
		if v.Swizzles(i) {
			perRun += 2 * runCost // the tiles that carry its runs on come much later
		} else if c.alsoStored {
			perRun *= 2
		}
		cost += c.runs * perRun
	}
	if p.Output >= 0 {
		cost += p.copyOf(p.Output).runs * p.raggedCost
	}
	return cost
}

// effectiveTiles counts the tiles. What the last ones repeat counts for half, since
// there they load from the cache and store nothing.
func (p *Planner) effectiveTiles() float64 {
	launched, needed := 1.0, 1.0
	for axis := range p.rank() {
		spacing := p.Spacing[axis]
		launched *= float64(p.tilesAlong(axis))
		needed = needed * float64(p.lastOrigin(axis)+spacing) / float64(spacing)
	}
	return (launched + needed) / 2
}

// fillsTile reports whether an argument has an element for each of a tile's, and not just one for each core.
func (p *Planner) fillsTile(v *Variant, arg int) bool { return p.Args[arg].Array || v.isElementwise() }

// outputSizes returns the extremes of the sizes of the elements that are stored in runs.
func (p *Planner) outputSizes(v *Variant) (narrowest, widest int) {
	narrowest, widest = gpu.VectorBytes, 1
	for i := range p.Args {
		if p.Args[i].Out && p.fillsTile(v, i) {
			narrowest = min(narrowest, p.Args[i].Size)
			widest = max(widest, p.Args[i].Size)
		}
	}
	return narrowest, widest
}

// findRunRank returns how many axes the outputs' runs lie along. A run goes on past an axis that the tile has whole.
func (p *Planner) findRunRank(v *Variant, widest int) int {
	length := 1
	for axis := 1; axis < p.rank(); axis++ {
		inner := p.Domain.Shape[axis-1]
		length *= inner
		stride := p.Domain.Stride(axis, p.Output)
		goesOn := axis != int(v.RunRank) && p.Spacing[axis-1] == inner && stride == length
		if !goesOn || needsPadding(v, axis, stride*widest) {
			return axis
		}
	}
	return p.rank()
}

// addOverlap makes the tiles longer than their spacing where the outputs' runs would end within sectors,
// so that the device's Tile can move those ends. It returns what parts of sectors still cost each run.
func (p *Planner) addOverlap(v *Variant, size int) (raggedCost int) {
	axis := p.RunRank - 1 // the one along which runs end
	inner := product(p.Spacing[:axis])
	spacing := p.Spacing[axis]
	perSector := gpu.SectorBytes / size

	offsetBits := inner * spacing
	for later := axis + 1; later < p.rank(); later++ {
		offsetBits |= p.Domain.Stride(later, p.Output)
	}
	firstByte := p.Domain.Offsets[p.Output] * p.Args[p.Output].Size
	if offsetBits&(perSector-1) == 0 && firstByte%gpu.SectorBytes == 0 {
		return 0
	}

	overlap := intmath.CeilDiv(perSector-1, inner)
	runBytes := inner * spacing * size
	canOverlap := spacing+overlap < p.Domain.Shape[axis] && !v.InCore(axis)
	isMiddling := 2*gpu.SectorBytes <= runBytes && runBytes < longOutputRun
	isCheap := 2*overlap <= spacing && overlap*inner*size <= partialSectorCost
	if !canOverlap || !isMiddling || !isCheap {
		return partialSectorCost
	}
	p.Extent[axis] += overlap
	return partialSectorCost / p.tilesAlong(axis)
}
