// Package gpu has the sizes that planners count on. They hold for every GPU that gpuelem supports.
// No planner asks the device, since the order in which floats are added would then depend on it.
package gpu

import "github.com/gpuelem/gpuelem/codegen/internal/intmath"

// Threads and blocks.
const (
	WarpSize  = 32
	BlockSize = 256 // threads, unless a variant says otherwise
	MaxBlocks = 1<<31 - 1
)

// Memory.
const (
	VectorBytes = 16  // the widest access that a thread can make
	SectorBytes = 32  // the least that the memory moves
	LineBytes   = 128 // of the caches
	MaxSharedKB = 48  // that a block gets without asking

	// CachedBytes is about how much can be read before the L2 cache forgets what came first.
	CachedBytes = 8 << 20
)

// BlocksFor returns how many blocks of the usual size it takes to have some threads.
func BlocksFor(threads int) int { return intmath.CeilDiv(threads, BlockSize) }
