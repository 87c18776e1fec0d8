package tile

import (
	"math"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file searches for the tile's shape that costs the least.

// MaxBytes is the usual limit on a tile's part of the widest operand.
const MaxBytes = 32 << 10

const (
	// Tiles shrink, down to a vector for each thread, until there are this many.
	enoughTiles = 1024
	// Along a stride of fewer bytes, neighbours are taken to be in one run.
	shortStride = 2 * gpu.SectorBytes
	// A trade between two axes must bring the cost below this share.
	worthTrading = 0.97
)

// FillingBytes returns the most that a tile can have of its widest operand, if there are to be enough to fill a GPU.
func (p *Planner) FillingBytes(widest int) int {
	return max(layout.Size(p.Domain.Shape)*widest/enoughTiles, gpu.BlockSize*gpu.VectorBytes)
}

// search is the state of one. The best tile so far is the planner's Spacing.
type search struct {
	*Planner
	variant *Variant
	units   PerAxis // the lengths that make short runs whole sectors
	cost    float64 // of the call, with that tile
}

// findBestTile lengthens the tile in ever smaller steps, and then reshapes it. It returns the cost of the call.
func (p *Planner) findBestTile(v *Variant) float64 {
	widest := p.widestElement(v)
	volume := p.policy.TileBytes(*v, widest) / widest

	s := search{Planner: p, variant: v, units: p.sectorUnits()}
	s.cost, _ = p.Evaluate(v)
	s.lengthen(16, volume/16)
	s.lengthen(8, volume)
	s.lengthen(6, volume)
	s.lengthen(5, volume)
	s.reshape(volume)
	return s.cost
}

// lengthen multiplies one length after another by some quarters, for as long as that pays and the tile fits.
// Each time it picks the axis that saves the most for how much it grows.
func (s *search) lengthen(quarters, volume int) {
	for {
		from := s.Spacing
		best, bestCost := from, s.cost
		bestGain := 0.0
		for axis, n := range s.Domain.Shape {
			if from[axis] == n {
				continue
			}
			s.Spacing = from
			s.Spacing[axis] = s.longer(axis, quarters)
			cost, ok := s.costBelow(s.cost, volume)
			if !ok {
				continue
			}
			growth := float64(s.Spacing[axis]) / float64(from[axis])
			gain := math.Log(s.cost/cost) / math.Log(growth)
			if gain > bestGain {
				best, bestCost = s.Spacing, cost
				bestGain = gain
			}
		}
		s.Spacing, s.cost = best, bestCost
		if best == from {
			return
		}
	}
}

// reshape trades length along one axis for length along another, which growth alone cannot.
func (s *search) reshape(volume int) {
	for {
		from := s.Spacing
		for shrinks := range s.rank() {
			for grows := range s.rank() {
				if grows != shrinks && !s.staysWhole(shrinks) {
					s.trade(grows, shrinks, 2, volume)
					s.trade(grows, shrinks, 4, volume)
				}
			}
		}
		if s.Spacing == from {
			return
		}
	}
}

// staysWhole reports whether the variant counts on tiles that have all of an axis.
func (s *search) staysWhole(axis int) bool {
	v := s.variant
	return axis+1 < int(v.RunRank) || v.WholeCores && v.InCore(axis)
}

// trade makes the tile about some times longer along one axis and shorter along another, if that pays.
func (s *search) trade(grows, shrinks, times, volume int) {
	from := s.Spacing
	if from[grows] == s.Domain.Shape[grows] || from[shrinks] < times {
		return
	}
	s.Spacing[grows] = s.longer(grows, 4*times)
	// The other axis keeps what the volume has room for, in whole units.
	room := from[shrinks] * from[grows] / s.Spacing[grows]
	unit := min(s.units[shrinks], intmath.FloorPow2(room))
	s.Spacing[shrinks] = max(from[shrinks]/times, room&-unit)

	cost, ok := s.costBelow(s.cost*worthTrading, volume)
	if ok {
		s.cost = cost
	} else {
		s.Spacing = from
	}
}

// costBelow returns the cost with the present Spacing, and whether that is within some limits and fits.
func (s *search) costBelow(limit float64, volume int) (cost float64, ok bool) {
	if product(s.Spacing[:s.rank()]) > volume {
		return 0, false
	}
	cost, fits := s.Evaluate(s.variant)
	return cost, fits && cost < limit
}

// longer returns some quarters of the tile's length, evened out over an axis and made up to whole units.
func (s *search) longer(axis, quarters int) int {
	n, length := s.Domain.Shape[axis], s.Spacing[axis]
	tiles := min(intmath.CeilDiv(4*n, quarters*length), intmath.CeilDiv(n, length)-1)
	unit := min(s.units[axis], intmath.FloorPow2(length))
	return min(n, intmath.RoundUp(intmath.CeilDiv(n, tiles), unit))
}

// widestElement returns the size of the widest that goes through a tile.
func (p *Planner) widestElement(v *Variant) int {
	widest := 1
	for i := range p.Args {
		if !p.Operands[i].Scalar && p.fillsTile(v, i) {
			widest = max(widest, p.Args[i].Size)
		}
	}
	return widest
}

// sectorUnits returns, for each axis, the length that makes short runs whole sectors.
func (p *Planner) sectorUnits() PerAxis {
	units := allOnes
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		alignment := p.runAlignment(i)
		for axis := range p.rank() {
			stride := intmath.Abs(p.byteStride(axis, i))
			if 0 < stride && stride < shortStride {
				units[axis] = max(units[axis], alignment/lowestBit(stride))
			}
		}
	}
	return units
}

// runAlignment returns how far an array's longer strides are aligned, from a sector to a cache line.
func (p *Planner) runAlignment(arg int) int {
	offsetBits := gpu.LineBytes
	for axis := range p.rank() {
		stride := intmath.Abs(p.byteStride(axis, arg))
		if stride >= shortStride {
			offsetBits |= stride
		}
	}
	return max(lowestBit(offsetBits), gpu.SectorBytes)
}

func lowestBit(n int) int { return n & -n }
