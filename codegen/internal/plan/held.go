package plan

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file keeps long cores on the chip, so that a body with several passes reads them once.

const mostDoublings = 2

// A block's stash. Five fit on a multiprocessor of an H100.
var stashBytes = knob("stash", 44) << 10

// hold makes room for a core of some vectors, if it can: in more of each thread's registers,
// in a larger block's, or in the shared memory of one block or several.
func (l *Launch) hold(k *Kernel, vectors, mostUnroll int) {
	v, t := l.Variant, l.team
	t.size = v.MostMembers() / t.inner
	v.Doublings = uint8(bits.Len(uint(ceilDivide(vectors, mostUnroll*t.size) - 1)))
	fits := v.Doublings == 0 || v.Doublings <= mostDoublings && k.widestSharing(&v) == InBlock && v.Sharing == InBlock
	// A large block has few registers for each thread, and narrow elements take as many of them as any.
	size, suits := k.Args[l.lead].Size, v.Doublings == 0
	if size == 4 && k.arrays() <= 2 {
		suits = true
	} else if !suits && size >= 4 && v.Doublings < mostDoublings && knob("big", 1) > 0 {
		suits, v.Doublings = true, v.Doublings+1
	}
	if t.size <<= v.Doublings; (!fits || !suits) && l.stash(k, vectors) || !fits {
		return
	}
	l.Variant, l.team, l.turns, l.chunks = v, t, 1, 1
}

// stash makes the variant one that keeps its rows in shared memory, or reports false and leaves it alone.
func (l *Launch) stash(k *Kernel, vectors int) bool {
	v := l.Variant
	if _, state := k.stateSizes(); v.Columns || v.Sharing != InBlock || k.Passes.HasScans || k.Passes.Order != ir.AnyOrder ||
		state*Threads/warpSize+stashBytes >= mostSharedKB<<10-vectorBytes {
		return false
	}
	v.Prefetches, v.Unroll = v.Rank == 1, uint8(min(int(v.Unroll), knob("sunroll", 1)))
	v.XA = knob("pfpass", 2)
	for i, arg := range k.Args {
		if arg.Rereads && arg.Size*int(v.Lanes) == vectorBytes && l.isWhole(k, i) {
			v.Stashed |= 1 << i
		}
	}
	if v.Stashed == 0 || v.MostTurns() == 0 {
		return false
	}
	turns := ceilDivide(vectors, Threads*int(v.Unroll))
	chunks := ceilDivide(turns, v.MostTurns())
	if chunks > Threads {
		return false
	}
	l.Variant, l.team, l.turns, l.chunks = v, team{1, Threads, 1}, ceilDivide(turns, chunks), chunks
	return true
}

// MostTurns returns how many a block's stash has room for.
func (v *Variant) MostTurns() int {
	return stashBytes / (bits.OnesCount64(v.Stashed) * int(v.Unroll) * Threads * vectorBytes)
}

// addLinks makes room for the blocks that hold a core between them to count themselves, and to pass on their totals.
func (l *Launch) addLinks(k *Kernel) {
	l.Clear = true
	l.takeScratch(4 * l.count)
	for _, step := range k.Passes.Steps {
		l.takeScratch(l.chunks * l.count * 2 * step.Bytes)
	}
}
