package reduce

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file arranges the threads that share a kernel's cores. Nothing in it depends on the
// device, so neither does the order in which floats are added.

const (
	// With this many blocks, the few that finish last hold the others up little.
	enoughBlocks = 2048
	// A split scan waits for its neighbours, so it pays only where the GPU would be far from full.
	enoughScanBlocks = 128
	// A team this busy is worth more members, and one that is twice as busy more blocks.
	busyTurns = 4
	// A chunk has this many times the bytes of the total that it leaves in scratch memory.
	chunkRatio = 128
	// The device helper links_for counts on this many children for each node. A member has one, or in a box up to four.
	leastChainTeam = 8
)

// team is how a block's threads are arranged. From the fastest, they go over inner cores that
// lie side by side, over the size members that share each, and over further such groups.
type team struct {
	inner, size int // powers of two
	width       int // how many of inner have a core
}

// word packs a team and a stage's number as the device helper Team reads them.
func (t team) word(stage int) uint64 {
	return uint64(stage | bits.TrailingZeros(uint(t.inner))<<8 | bits.TrailingZeros(uint(t.size))<<16 | t.width<<24)
}

// arrange chooses the team, the chunks and the turns for cores of n elements.
func (p *planner) arrange(v *variant, n int) {
	scans, size, depth := p.passes.HasScans, p.Args[p.lead].Size, int(v.Lanes)*int(v.Unroll)
	state, _ := p.stateSizes()
	t := p.grow(v, p.leastTeam(v, n), n)
	p.team, p.turns, p.chunks = t, intmath.CeilDiv(n, depth*t.size), 1

	switch groups := p.groups(v, t); {
	case t.size == 1 || p.turns <= 2*busyTurns:
	case !scans:
		least := max(busyTurns, intmath.CeilDiv(chunkRatio*state, t.size*depth*size))
		chunks := min(p.turns/least, intmath.CeilDiv(enoughBlocks, groups))
		if p.passes.Order == ir.InOrder && t.inner == 1 && p.indices == 0 {
			chunks = p.turns / max(least/2, 1) // members with runs of their own must stay near one another
		}
		turns := intmath.CeilDiv(p.turns, max(chunks, 1))
		p.turns, p.chunks = turns, intmath.CeilDiv(p.turns, turns)
	case groups < enoughScanBlocks || !v.Columns && groups < 3*enoughScanBlocks: // along rows the waits are shorter
		// A chunk of a scan is one tile, and leaves twice its state in scratch memory.
		for t.size < leastChainTeam || t.size*depth*size < 2*chunkRatio*state && t.inner > 1 && t.inner*int(v.Cores)*size > gpu.SectorBytes {
			t = team{t.inner / 2, t.size * 2, min(t.width, t.inner/2)}
		}
		if p.team, p.turns = t, intmath.CeilDiv(n, depth*t.size); p.turns > 2*busyTurns {
			p.turns, p.chunks = 1, p.turns
		}
	}
}

// leastTeam returns the arrangement that makes the accesses of neighbouring threads coalesce.
func (p *planner) leastTeam(v *variant, n int) team {
	t, size, passes := team{1, 1, 1}, p.Args[p.lead].Size, p.passes.Passes
	if v.Scope == kind.ThreadScope {
		return t
	}
	if p.isColumns(p.lead) {
		side := p.Loop.Shape[0] / int(v.Cores)
		t.inner = min(intmath.CeilPow2(side), gpu.WarpSize, v.MostMembers()/2)
		// Narrower groups make more blocks, or deeper tiles, which is cheaper than splitting the cores.
		for bytes := int(v.Cores) * size; len(passes) > 1 && t.inner*bytes > gpu.LineBytes ||
			p.passes.HasScans && t.inner*bytes > 2*gpu.LineBytes && p.Count/int(v.Cores)/t.inner < 2*enoughScanBlocks; {
			t.inner /= 2
		}
		// Nor is a second launch worth its cost in a small call.
		for !p.passes.HasScans && p.Count*n*size <= gpu.CachedBytes && t.inner*int(v.Cores)*size > 2*gpu.SectorBytes && p.Count/int(v.Cores)/t.inner < enoughScanBlocks/2 {
			t.inner /= 2
		}
		t.width = min(t.inner, side)
	}
	if passes[len(passes)-1].Emit != nil {
		// Stores, unlike loads, gain nothing from the cache when they cover only part of a sector.
		t.size = max(1, min(gpu.SectorBytes/t.inner/int(v.Lanes*v.Cores)/size, intmath.CeilPow2(n/int(v.Lanes))/4))
		if t.inner == 1 && int(v.Lanes)*size == gpu.VectorBytes && n > 2*int(v.Lanes) {
			t.size = 2
		}
	}
	return t
}

// grow adds members to a team while there is work for them, and a reason.
func (p *planner) grow(v *variant, t team, n int) team {
	tiles := intmath.CeilDiv(n, int(v.Lanes)*int(v.Unroll))
	for t.size < tiles && t.inner*t.size < v.MostMembers() && (t.inner*t.size < gpu.WarpSize || len(p.passes.Passes) > 1 ||
		p.groups(v, t) < enoughBlocks || t.inner == 1 && tiles > busyTurns*t.size) {
		t.size *= 2
	}
	return t
}
