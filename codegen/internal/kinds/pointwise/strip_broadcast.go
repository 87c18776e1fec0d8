package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

// This file is for large inputs that are broadcast along the slowest axis, as a rotary embedding's are. Strips along
// that axis load them once for several places. Blocks take its bands in turn, and so find them in the L2 cache.

const (
	// Smaller inputs stay in the L1 cache.
	minBroadcastBytes = 256 << 10
	// Nor are inputs worth it that are less than this part of what is moved at each place.
	broadcastShare = 8
	// More bands would be too many streams for the memory.
	maxBandsInTurn = 16
)

// bytesAtEachPlace returns how many are moved at each along the slowest axis, and how many of those are broadcast.
func (p *planner) bytesAtEachPlace() (all, broadcast int) {
	slowest := len(p.Loop.Shape) - 1
	places := p.Loop.Shape[slowest]
	all = p.widestFetched * p.Count / places
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		bytes := p.Args[i].Size * p.Operands[i].Distinct()
		if p.Loop.Stride(slowest, i) == 0 {
			broadcast += bytes
		} else {
			bytes /= places
		}
		all += bytes
	}
	return all, broadcast
}

func (p *planner) hasLargeBroadcast() bool {
	all, broadcast := p.bytesAtEachPlace()
	return broadcast >= minBroadcastBytes && broadcast*broadcastShare > all
}

// takesTurns reports whether the strips' blocks should.
func (p *planner) takesTurns() bool {
	v := &p.strip
	if v.Axis != v.Rank-1 || v.Spacing > 1 || !p.hasLargeBroadcast() {
		return false
	}
	all, _ := p.bytesAtEachPlace()
	return all*int(v.Length) > gpu.CachedBytes && p.bands() <= maxBandsInTurn
}

// bands counts them, where the strips are not spaced.
func (p *planner) bands() int { return p.threadsAlong(int(p.strip.Axis)) }

func (p *planner) blocksPerBand() int {
	return intmath.CeilDiv(gpu.BlocksFor(p.stripThreads()), p.bands())
}
