package reduce

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file keeps long cores on the chip, so that a body with several passes reads them once.

const (
	mostDoublings = 2
	// A GPU with no room for a row's blocks gives each row to just one, so only many rows may have more than a T4 runs at once.
	sureHolders, mostHolders = 40, 128
	stashBytes               = tile.MoreCopiesKB << 10
)

// hold makes room for a core of some vectors, if it can: in more of each thread's registers,
// in a larger block's, or in the shared memory of one block or several.
func (p *planner) hold(vectors, mostUnroll int) {
	v, t := p.variant, p.team
	t.size = v.MostMembers() / t.inner
	doublings := bits.Len(uint(intmath.CeilDiv(vectors, mostUnroll*t.size) - 1))
	// A large block has registers for a full share of just one float32 array and its result.
	size, suits := p.Args[p.lead].Size, true
	if doublings > 0 && (size != 4 || p.arrays() > 2) {
		if suits = size >= 4 && doublings < mostDoublings; suits {
			doublings++
		}
	}
	v.Doublings, t.size = uint8(min(doublings, mostDoublings)), t.size<<doublings
	fits := doublings == 0 || doublings <= mostDoublings && v.Scope == kind.BlockScope && p.widestScope(&v) == kind.BlockScope
	if fits && suits || !p.stash(vectors) && fits {
		p.variant, p.team, p.turns, p.chunks = v, t, 1, 1
	}
}

// stash makes the variant one that keeps its rows in shared memory, or reports false and leaves it alone.
func (p *planner) stash(vectors int) bool {
	v := p.variant
	if _, state := p.stateSizes(); v.Columns || v.CoreRank > 1 || v.Scope != kind.BlockScope || p.passes.HasScans || p.passes.Order != ir.AnyOrder ||
		state*gpu.BlockSize/gpu.WarpSize+stashBytes >= gpu.MaxSharedKB<<10-gpu.VectorBytes {
		return false
	}
	v.Unroll = 1 // more would take registers that other blocks need
	for i, arg := range p.Args {
		if p.rereads[i] && arg.Size*int(v.Lanes) == gpu.VectorBytes && (p.isWhole(i) || v.Lanes == 1 && p.along.Stride(0, i) == 1) {
			v.Stashed |= 1 << i
		}
	}
	if v.Stashed == 0 || v.MostTurns() == 0 {
		return false
	}
	turns := intmath.CeilDiv(vectors, gpu.BlockSize)
	chunks := intmath.CeilDiv(turns, v.MostTurns())
	if chunks > mostHolders || chunks > sureHolders && p.Count < sureHolders {
		return false
	}
	p.variant, p.team, p.turns, p.chunks = v, team{1, gpu.BlockSize, 1}, intmath.CeilDiv(turns, chunks), chunks
	return true
}

// MostTurns returns how many a block's stash has room for.
func (v *variant) MostTurns() int {
	return stashBytes / (bits.OnesCount64(v.Stashed) * gpu.BlockSize * gpu.VectorBytes)
}

// stashesTogether returns how many stashes fit on a multiprocessor of an H100, and so how many blocks its registers must serve.
func (p *reduction) stashesTogether(v *variant) int {
	for i, arg := range p.args {
		if arg.Array && v.Access[i] == Strided && v.Stashed>>i&1 == 0 { // an address for each lane takes more registers
			return 4
		}
	}
	return 5
}

// addLinks makes room for the blocks that hold a core between them to count themselves, and to pass on their totals.
func (p *planner) addLinks(plan *kind.Plan) {
	plan.ZeroScratch = true
	plan.TakeScratch(4)
	plan.TakeScratch(4 * p.Count)
	for _, step := range p.passes.Steps {
		plan.TakeScratch(p.chunks * p.Count * 2 * step.Bytes)
	}
}
