package plan

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file arranges the threads that share a kernel's cores. Nothing in it depends on the
// device, so neither does the order in which floats are added.

const (
	lineBytes   = 128
	sectorBytes = 32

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
func (l *Launch) arrange(k *Kernel, v *Variant, n int) {
	scans, size, depth := k.Passes.HasScans, k.Args[l.lead].Size, int(v.Lanes)*int(v.Unroll)
	state, _ := k.stateSizes()
	t := l.grow(k, v, l.leastTeam(k, v, n), n)
	l.team, l.turns, l.chunks = t, ceilDivide(n, depth*t.size), 1

	switch groups := l.groups(v, t); {
	case t.size == 1 || l.turns <= 2*busyTurns:
	case !scans:
		least := max(busyTurns, ceilDivide(chunkRatio*state, t.size*depth*size))
		chunks := min(l.turns/least, ceilDivide(enoughBlocks, groups))
		if k.Passes.Order == ir.InOrder && t.inner == 1 && k.Indices == 0 {
			chunks = l.turns / max(least/2, 1) // members with runs of their own must stay near one another
		}
		turns := ceilDivide(l.turns, max(chunks, 1))
		l.turns, l.chunks = turns, ceilDivide(l.turns, turns)
	case groups < enoughScanBlocks || !v.Columns && groups < 3*enoughScanBlocks: // along rows the waits are shorter
		// A chunk of a scan is one tile, and leaves twice its state in scratch memory.
		for t.size < leastChainTeam || t.size*depth*size < 2*chunkRatio*state && t.inner > 1 && t.inner*int(v.Cores)*size > sectorBytes {
			t = team{t.inner / 2, t.size * 2, min(t.width, t.inner/2)}
		}
		if l.team, l.turns = t, ceilDivide(n, depth*t.size); l.turns > 2*busyTurns {
			l.turns, l.chunks = 1, l.turns
		}
	}
}

// leastTeam returns the arrangement that makes the accesses of neighbouring threads coalesce.
func (l *Launch) leastTeam(k *Kernel, v *Variant, n int) team {
	t, size, passes := team{1, 1, 1}, k.Args[l.lead].Size, k.Passes.Passes
	if v.Sharing == Alone {
		return t
	}
	if l.isColumns(k, l.lead) {
		side := l.loop.Shape[0] / int(v.Cores)
		t.inner = min(powerOfTwo(side), warpSize, v.MostMembers()/2)
		// Narrower groups make more blocks, or deeper tiles, which is cheaper than splitting the cores.
		for bytes := int(v.Cores) * size; len(passes) > 1 && t.inner*bytes > lineBytes ||
			k.Passes.HasScans && t.inner*bytes > 2*lineBytes && l.count/int(v.Cores)/t.inner < 2*enoughScanBlocks; {
			t.inner /= 2
		}
		// Nor is a second launch worth its cost in a small call.
		for !k.Passes.HasScans && l.count*n*size <= cachedBytes && t.inner*int(v.Cores)*size > 2*sectorBytes && l.count/int(v.Cores)/t.inner < enoughScanBlocks/2 {
			t.inner /= 2
		}
		t.width = min(t.inner, side)
	}
	if passes[len(passes)-1].Emit != nil {
		// Stores, unlike loads, gain nothing from the cache when they cover only part of a sector.
		t.size = max(1, min(sectorBytes/t.inner/int(v.Lanes*v.Cores)/size, powerOfTwo(n/int(v.Lanes))/4))
		if t.inner == 1 && int(v.Lanes)*size == vectorBytes && n > 2*int(v.Lanes) {
			t.size = 2
		}
	}
	return t
}

// grow adds members to a team while there is work for them, and a reason.
func (l *Launch) grow(k *Kernel, v *Variant, t team, n int) team {
	tiles := ceilDivide(n, int(v.Lanes)*int(v.Unroll))
	for t.size < tiles && t.inner*t.size < v.MostMembers() && (t.inner*t.size < warpSize || len(k.Passes.Passes) > 1 ||
		l.groups(v, t) < enoughBlocks || t.inner == 1 && tiles > busyTurns*t.size) {
		t.size *= 2
	}
	return t
}
