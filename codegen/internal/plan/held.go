package plan

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file keeps long cores in registers, so that a body with several passes reads them once.

const (
	mostDoublings = 2
	mostCluster   = 8 // that every GPU with clusters can run
)

// hold makes the team large enough to keep a core of some vectors, if it can: with more to do
// for each thread, then with larger blocks, and then with several blocks.
func (l *Launch) hold(k *Kernel, vectors, mostUnroll int) {
	v, t := l.Variant, l.team
	if t.size = v.MostMembers() / t.inner; vectors <= mostUnroll*t.size {
		l.team, l.turns, l.chunks = t, 1, 1
		return
	}
	if v.Sharing != InBlock {
		return
	}
	// With 1,024 threads on a multiprocessor, each has 64 registers.
	if size := k.Args[l.lead].Size; size > 4 || size == 4 && k.arrays() > 2 {
		mostUnroll = max(1, mostUnroll/knob("shallow", 2))
	}
	needed, blocks := ceilDivide(vectors, mostUnroll*t.size), 1
	doublings := bits.Len(uint(needed - 1))
	switch _, state := k.stateSizes(); {
	case v.Columns || k.Passes.HasScans || k.Passes.Order != ir.AnyOrder || state*mostCluster*warpSize > sharedBytes:
	case doublings <= knob("alone", 1):
	case needed <= knob("cluster", mostCluster)<<mostDoublings:
		inBlock := max(knob("pref", 1), doublings-bits.Len(mostCluster-1))
		doublings, blocks = inBlock, 1<<(doublings-inBlock)
		v.Cluster = uint8(blocks)
	case needed <= knob("held", Threads):
		doublings, blocks = 0, needed
	}
	if v.Doublings = uint8(doublings); doublings <= mostDoublings && k.widestSharing(&v) == InBlock {
		t.size <<= doublings
		v.Resident, v.Crowded = true, true
		l.Variant, l.team, l.turns, l.chunks = v, t, 1, blocks
	}
}

// addLinks makes room for the blocks that hold a core between them to count themselves, and to pass on their totals.
func (l *Launch) addLinks(k *Kernel) {
	l.Clear = true
	l.takeScratch(4 * l.count)
	for _, step := range k.Passes.Steps {
		l.takeScratch(l.chunks * l.count * 2 * step.Bytes)
	}
}
