package tile

import "github.com/gpuelem/gpuelem/codegen/internal/gpu"

// memo has the results of the last few searches, since one takes longer than a launch. A loop
// that changes a scalar, swaps its arrays or goes round a few shapes then needs none.
type memo struct {
	results [8]searchResult
	oldest  int
}

type searchResult struct {
	variant Variant
	digest  uint64 // of all else that the search reads

	spacing PerAxis
	cost    float64
}

func (m *memo) find(v *Variant, digest uint64) *searchResult {
	for i := range m.results {
		r := &m.results[i]
		if r.digest == digest && r.variant == *v {
			return r
		}
	}
	return nil
}

func (m *memo) add(result searchResult) *searchResult {
	r := &m.results[m.oldest]
	*r = result
	m.oldest = (m.oldest + 1) % len(m.results)
	return r
}

// Grow makes the tile as large as pays, lays it out, and returns the cost of the call.
func (p *Planner) Grow(v *Variant) float64 {
	digest := p.digest()
	result := p.memo.find(v, digest)
	if result == nil {
		cost := p.findBestTile(v)
		result = p.memo.add(searchResult{variant: *v, digest: digest, spacing: p.Spacing, cost: cost})
	}
	p.Spacing = result.spacing
	p.Evaluate(v)
	return result.cost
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
		h := &p.copies[i].halo
		add(p.copies[i].owner)
		add(h.maxRest*2*maxHalo + h.minRest)
		add(int(p.Addresses[i] % granuleBytes))
		add(p.Domain.Offsets[i] % gpu.SectorBytes)
		for axis := range p.rank() {
			add(p.Domain.Stride(axis, i))
			add(h.high[axis]*2*maxHalo + h.low[axis])
		}
	}
	return sum
}
