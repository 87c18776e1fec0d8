package plan

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file keeps long cores on the chip, so that a body with several passes reads them once.

const (
	mostDoublings = 2
	// A GPU with no room for a row's blocks gives each row to just one, so only many rows may have more than a T4 runs at once.
	sureHolders, mostHolders = 40, 128
	stashBytes               = moreCopiesKB << 10
)

// hold makes room for a core of some vectors, if it can: in more of each thread's registers,
// in a larger block's, or in the shared memory of one block or several.
func (l *Launch) hold(k *Kernel, vectors, mostUnroll int) {
	v, t := l.Variant, l.team
	t.size = v.MostMembers() / t.inner
	doublings := bits.Len(uint(ceilDivide(vectors, mostUnroll*t.size) - 1))
	// A large block has registers for a full share of just one float32 array and its result.
	size, suits := k.Args[l.lead].Size, true
	if doublings > 0 && (size != 4 || k.arrays() > 2) {
		if suits = size >= 4 && doublings < mostDoublings; suits {
			doublings++
		}
	}
	v.Doublings, t.size = uint8(min(doublings, mostDoublings)), t.size<<doublings
	fits := doublings == 0 || doublings <= mostDoublings && v.Sharing == InBlock && k.widestSharing(&v) == InBlock
	if fits && suits || !l.stash(k, vectors) && fits {
		l.Variant, l.team, l.turns, l.chunks = v, t, 1, 1
	}
}

// stash makes the variant one that keeps its rows in shared memory, or reports false and leaves it alone.
func (l *Launch) stash(k *Kernel, vectors int) bool {
	v := l.Variant
	if _, state := k.stateSizes(); v.Columns || v.CoreRank > 1 || v.Sharing != InBlock || k.Passes.HasScans || k.Passes.Order != ir.AnyOrder ||
		state*Threads/warpSize+stashBytes >= mostSharedKB<<10-vectorBytes {
		return false
	}
	v.Unroll = 1 // more would take registers that other blocks need
	for i, arg := range k.Args {
		if arg.Rereads && arg.Size*int(v.Lanes) == vectorBytes && (l.isWhole(k, i) || v.Lanes == 1 && l.along.Stride(0, i) == 1) {
			v.Stashed |= 1 << i
		}
	}
	if v.Stashed == 0 || v.MostTurns() == 0 {
		return false
	}
	turns := ceilDivide(vectors, Threads)
	chunks := ceilDivide(turns, v.MostTurns())
	if chunks > mostHolders || chunks > sureHolders && l.count < sureHolders {
		return false
	}
	l.Variant, l.team, l.turns, l.chunks = v, team{1, Threads, 1}, ceilDivide(turns, chunks), chunks
	return true
}

// MostTurns returns how many a block's stash has room for.
func (v *Variant) MostTurns() int {
	return stashBytes / (bits.OnesCount64(v.Stashed) * Threads * vectorBytes)
}

// StashesTogether returns how many stashes fit on a multiprocessor of an H100, and so how many blocks its registers must serve.
func (v *Variant) StashesTogether(k *Kernel) int {
	for i, arg := range k.Args {
		if arg.Array && v.Access[i] == Strided && v.Stashed>>i&1 == 0 { // an address for each lane takes more registers
			return 4
		}
	}
	return 5
}

// addLinks makes room for the blocks that hold a core between them to count themselves, and to pass on their totals.
func (l *Launch) addLinks(k *Kernel) {
	l.Clear = true
	l.takeScratch(4)
	l.takeScratch(4 * l.count)
	for _, step := range k.Passes.Steps {
		l.takeScratch(l.chunks * l.count * 2 * step.Bytes)
	}
}
