package reduce

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

const (
	// With this many blocks, the few that finish last hold the others up little.
	enoughBlocks = 2048
	// A split scan waits for its neighbours, so it pays only where the GPU would be far from full.
	enoughScanBlocks = 128
	// A chunk has this many times the bytes of the total that it leaves in scratch memory.
	chunkRatio = 128
	// The children of each node in a look-back's tree. A thread has one, or in a tile up to four.
	minFanIn = 8
	// How far ahead blocks prefetch. Half as far hides less of the wait, and twice as far is evicted before it is used.
	prefetchBytes = 5 << 20

	counterBytes = 4
)

// group is how a block's threads are arranged. From the fastest, they go over some columns, which are cores
// that lie side by side, then over the size threads that share each of those, and then over further cores.
type group struct {
	columns, size int // powers of two
	usedColumns   int // how many of the columns have a core
}

// rowGroup returns one that has no other beside it.
func rowGroup(size int) group { return group{columns: 1, size: size, usedColumns: 1} }

// threads counts those of a group and of the groups beside it.
func (g group) threads() int { return g.columns * g.size }

// config packs a group and a stage's number as the device's RowGroup reads them.
func (g group) config(stage int) uint64 {
	log2 := func(n int) int { return bits.TrailingZeros(uint(n)) }
	return uint64(stage | log2(g.columns)<<8 | log2(g.size)<<16 | g.usedColumns<<24)
}

// grid is how a call's threads divide the cores between them. Nothing in it depends on the
// device, so neither does the order in which floats are added.
type grid struct {
	group  group
	iters  int // of a group's loop
	chunks int // groups, each in a block of its own, that share a core

	config uint64 // of the launch that is being added
}

// launch adds one stage of a function, whose blocks have some group.
func (g *grid) launch(plan *kind.Plan, f *kind.Function, stage int, of group, blocks, threads int) {
	g.config = of.config(stage)
	plan.Launch(f, blocks, threads)
}

// divide cuts some iterations into at most so many chunks, as evenly as it can.
func (g *grid) divide(iters, maxChunks int) {
	g.iters = intmath.CeilDiv(iters, max(maxChunks, 1))
	g.chunks = intmath.CeilDiv(iters, g.iters)
}

// combiningGroup returns the group that combines the totals of a core's chunks, in at most so many threads.
func (g *grid) combiningGroup(cores, maxThreads int, columns bool) group {
	combining := rowGroup(min(intmath.CeilPow2(intmath.CeilDiv(g.chunks, 8)), maxThreads))
	for combining.size > 1 && cores*combining.size > 2*enoughScanBlocks*gpu.BlockSize {
		combining.size /= 2 // more would only add to the fixed cost
	}
	if columns {
		combining.columns = min(gpu.WarpSize, maxThreads/combining.size)
		combining.usedColumns = combining.columns
	}
	return combining
}

// lookBackNodes is the device's look_back_nodes.
func lookBackNodes(chunks int) int { return chunks + chunks/(minFanIn-1) }

// statusBytes returns the size of the device's TileStatus, which has a flag beside each word of a state.
func statusBytes(stateBytes int) int { return 2 * stateBytes }

func (g *grid) addConfig(ps *kind.Params) { ps.Word("u32 config", func() uint64 { return g.config }) }

func (g *grid) addIters(ps *kind.Params) { ps.Int("index_t iters", func() int { return g.iters }) }

func (g *grid) addChunks(ps *kind.Params) { ps.Int("index_t chunks", func() int { return g.chunks }) }

// addScratch adds the memory through which chunks pass on their totals. The order of the parameters sways ptxas:
// with this one after the sizes, a tiled scan takes 57 registers in place of 48, and a tenth more time.
func addScratch(ps *kind.Params) { ps.Pointer("char* scratch", kind.ScratchMemory) }
