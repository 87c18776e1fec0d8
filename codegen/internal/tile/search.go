package tile

import (
	"math"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file sizes the box of the loop that each block of a tiled variant takes.

// Boxes are weighed in the bytes that could be moved in the same time.
const (
	boxCost     = 1024
	runCost     = 64
	partialCost = 256 // a run that shares a sector with another block's
)

const (
	// Boxes shrink, down to a vector for each thread, until there are this many.
	enoughBoxes = 1024
	// MaxBytes is the usual limit on a box's part of the widest operand.
	MaxBytes   = 32 << 10
	mostVolume = 1 << 15 // for which the device helper Divisor is exact
	// A run this long loses too little at its ends to be worth a halo.
	haloBelow = 4096
)

// units returns the widest element that goes through a box, and for each axis the length that makes short runs whole sectors.
func (p *Planner) units(v *Variant) (widest int, units PerAxis) {
	widest, units = 1, PerAxis{1, 1, 1, 1, 1, 1}
	for i, arg := range p.Args {
		if !p.Operands[i].Scalar && (arg.Array || v.CoreAxes == 0) {
			widest = max(widest, arg.Size)
		}
		for axis := range p.Domain.Shape {
			if step := intmath.Abs(p.Domain.Stride(axis, i)) * arg.Size; 0 < step && step < 2*gpu.SectorBytes && !p.Operands[i].Scalar {
				units[axis] = max(units[axis], p.runAlignment(i, arg.Size)/(step&-step))
			}
		}
	}
	return widest, units
}

// runAlignment returns how far an array's longer strides are aligned, from a sector to a cache line.
func (p *Planner) runAlignment(i, size int) int {
	phases := gpu.LineBytes
	for axis := range p.Domain.Shape {
		if step := intmath.Abs(p.Domain.Stride(axis, i)) * size; step >= 2*gpu.SectorBytes {
			phases |= step
		}
	}
	return max(phases&-phases, gpu.SectorBytes)
}

// searchBoxes lengthens the box along whichever axis gains the most for it, in ever smaller
// steps, for as long as it fits. It returns the cost of the call.
func (p *Planner) searchBoxes(v *Variant) float64 {
	widest, units := p.units(v)
	most := p.policy.TileBytes(*v, widest) / widest
	cost, _ := p.Evaluate(v)
	for _, step := range [...]struct{ quarters, volume int }{{16, most / 16}, {8, most}, {6, most}, {5, most}} {
		for {
			from, best, bestCost, bestGain := p.Spacing, p.Spacing, cost, 0.0
			for axis, n := range p.Domain.Shape {
				if p.Spacing = from; from[axis] == n {
					continue
				}
				p.Spacing[axis] = longer(from[axis], n, step.quarters, units[axis])
				if Volume(p.Spacing, AllAxes) > step.volume {
					continue
				}
				if c, fits := p.Evaluate(v); fits && c < cost {
					if gain := math.Log(cost/c) / math.Log(float64(p.Spacing[axis])/float64(from[axis])); gain > bestGain {
						best, bestCost, bestGain = p.Spacing, c, gain
					}
				}
			}
			if p.Spacing, cost = best, bestCost; best == from {
				break
			}
		}
	}
	cost = p.reshapeBox(v, cost, most, units)
	p.Evaluate(v)
	return cost
}

// FillingBytes returns the most that a box can have of its widest operand, if there are to be enough to fill a GPU.
func (p *Planner) FillingBytes(widest int) int {
	return max(layout.Size(p.Domain.Shape)*widest/enoughBoxes, gpu.BlockSize*gpu.VectorBytes)
}

// OnlyStores reports whether every input is broadcast.
func (p *Planner) OnlyStores() bool {
	for i, arg := range p.Args {
		if arg.In && p.copies[i].owner >= 0 && !p.Repeats(i) {
			return false
		}
	}
	return true
}

// reshapeBox trades length along one axis for length along another, which growth alone cannot.
func (p *Planner) reshapeBox(v *Variant, cost float64, most int, units PerAxis) float64 {
	shape := p.Domain.Shape
	for best := (PerAxis{}); best != p.Spacing; {
		best = p.Spacing
		for pair := range len(shape) * len(shape) * 2 {
			from, grows, shrinks, times := p.Spacing, pair/2%len(shape), pair/2/len(shape), 2<<(pair%2)
			staysWhole := shrinks+1 < int(v.RunRank) || v.WholeCores && v.InCore(shrinks)
			if grows == shrinks || from[grows] == shape[grows] || from[shrinks] < times || staysWhole {
				continue
			}
			p.Spacing[grows] = longer(from[grows], shape[grows], 4*times, units[grows])
			// The other axis keeps what the volume has room for, in whole units.
			room := from[shrinks] * from[grows] / p.Spacing[grows]
			p.Spacing[shrinks] = max(from[shrinks]/times, room&-min(units[shrinks], intmath.FloorPow2(room)))
			if c, fits := p.Evaluate(v); fits && c < cost*0.97 && Volume(p.Spacing, AllAxes) <= most {
				cost = c
			} else {
				p.Spacing = from
			}
		}
	}
	return cost
}

// longer returns some quarters of a length, evened out over an axis and made up to whole units.
func longer(length, n, quarters, unit int) int {
	boxes := min(intmath.CeilDiv(4*n, quarters*length), intmath.CeilDiv(n, length)-1)
	unit = min(unit, intmath.FloorPow2(length))
	return min(n, intmath.CeilDiv(intmath.CeilDiv(n, boxes), unit)*unit)
}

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

// Evaluate lays out the boxes that l.apart gives, and returns the cost of the call with them.
func (p *Planner) Evaluate(v *Variant) (cost float64, fits bool) {
	p.partial = p.addHalo(v)
	each, fits := p.layOut(v)
	if each += boxCost; p.Output >= 0 {
		each += p.copies[p.copies[p.Output].owner].runs * p.partial
	}
	more, suits := p.policy.TileCost(*v)
	each, fits = each+more, fits && suits
	// Where the last boxes overlap, they load from the cache and store nothing.
	all, needed := 1.0, 1.0
	for axis, n := range p.Domain.Shape {
		all, needed = all*float64(p.boxesAlong(axis)), needed*float64(n-p.Extent[axis]+p.Spacing[axis])/float64(p.Spacing[axis])
	}
	return float64(each) * (all + needed) / 2, fits && Volume(p.Extent, AllAxes) <= mostVolume
}

// addHalo finds the outputs' runs. Where those would end within sectors, it makes the boxes longer than
// they are apart: see the device helper Box. It returns what parts of sectors still cost each run.
func (p *Planner) addHalo(v *Variant) int {
	if p.Extent, p.RunRank = p.Spacing, 0; p.Output < 0 {
		return 0
	}
	shape, size, widest, axis, inner := p.Domain.Shape, gpu.VectorBytes, 1, 0, 1
	for _, arg := range p.Args {
		if arg.Out && (arg.Array || v.CoreAxes == 0) {
			size, widest = min(size, arg.Size), max(widest, arg.Size)
		}
	}
	for axis+1 < len(shape) && axis+1 != int(v.RunRank) && p.Spacing[axis] == shape[axis] && p.Domain.Stride(axis+1, p.Output) == inner*shape[axis] &&
		!p.needsPadding(v, axis+1, p.Output, widest) {
		axis, inner = axis+1, inner*shape[axis]
	}
	p.RunRank = axis + 1

	phases, sector := inner*p.Spacing[axis], gpu.SectorBytes/size
	for later := axis + 1; later < len(shape); later++ {
		phases |= p.Domain.Stride(later, p.Output)
	}
	extent, bytes := p.Spacing[axis]+intmath.CeilDiv(sector-1, inner), inner*p.Spacing[axis]*size
	switch {
	case phases&(sector-1) == 0 && p.Domain.Offsets[p.Output]*p.Args[p.Output].Size%gpu.SectorBytes == 0:
		return 0
	case extent >= shape[axis] || bytes < 2*gpu.SectorBytes || bytes >= haloBelow || v.InCore(axis):
		return partialCost
	case 2*extent > 3*p.Spacing[axis] || (extent-p.Spacing[axis])*inner*size > partialCost: // the halo would cost more
		return partialCost
	}
	p.Extent[axis] = extent
	return partialCost / p.boxesAlong(axis)
}

func (p *Planner) boxesAlong(axis int) int {
	return 1 + intmath.CeilDiv(p.Domain.Shape[axis]-p.Extent[axis], p.Spacing[axis])
}

// CountTiles returns how many there are along the axes whose bits are set.
func (p *Planner) CountTiles(axes int) int {
	n := 1
	for axis := range p.Domain.Shape {
		if axes>>axis&1 != 0 {
			n *= p.boxesAlong(axis)
		}
	}
	return n
}
