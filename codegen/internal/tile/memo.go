package tile

import "github.com/gpuelem/gpuelem/codegen/internal/gpu"

// Growing a box takes longer than a launch, so the last few are remembered. A loop that changes
// a scalar, swaps its arrays or goes round a few shapes then grows none.

// grownBox is the result of growing from a start, which is a digest of all else that the search reads.
type grownBox struct {
	variant Variant
	start   uint64

	apart PerAxis
	cost  float64
}

// Grow makes the box as large as pays, and returns the cost of the call.
func (p *Planner) Grow(v *Variant) float64 {
	start := p.digest()
	for i := range p.grown {
		if g := &p.grown[i]; g.start == start && g.variant == *v {
			p.Spacing = g.apart
			p.Evaluate(v)
			return g.cost
		}
	}
	cost := p.searchBoxes(v)
	p.grown[p.nextGrown], p.nextGrown = grownBox{*v, start, p.Spacing, cost}, (p.nextGrown+1)%len(p.grown)
	return cost
}

func (p *Planner) digest() (sum uint64) {
	add := func(n int) {
		sum = (sum ^ uint64(n)) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	for axis, n := range p.Domain.Shape {
		add(n)
		add(p.Spacing[axis])
	}
	for i := range p.copies {
		c := &p.copies[i]
		add(c.owner)
		add(c.most*2*maxHalo + c.least)
		add(int(p.Addresses[i] % gpu.VectorBytes))
		add(p.Domain.Offsets[i] % gpu.SectorBytes)
		for axis := range p.Domain.Shape {
			add(p.Domain.Stride(axis, i))
			add(c.high[axis]*2*maxHalo + c.low[axis])
		}
	}
	return sum
}
