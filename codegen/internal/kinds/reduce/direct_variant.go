package reduce

import (
	"math/bits"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// traits are what the direct and the tiled variants have in common.
type traits struct {
	Wide     bool  // indices and offsets have 64 bits
	CoreRank uint8 // of the loop along a core
	Unroll   uint8 // loads that a thread makes before it uses any

	Scope   kind.Scope
	Columns bool // neighbouring threads may have neighbouring cores
	Fixed   bool // a core has just Vec elements

	Ascending   bool // the body reads the position, and threads meet elements in its order
	Reciprocals bool // a thread divides enough elements by one number to be worth its reciprocal
}

// IsShared reports whether several threads may share a core.
func (t traits) IsShared() bool { return t.Scope != kind.ThreadScope }

// directVariant is one whose threads load vectors into registers. A vector has Vec elements of each of Cores cores.
type directVariant struct {
	traits
	Rank           uint8 // of the loop across the cores
	Vec, Cores     uint8
	Log2BlockScale uint8 // how many times a block's threads are doubled
	Access         kind.Accesses[Access]
	Tail           bool // a core may start or end inside a vector

	// At most one of these is set. With none, a group loops over its core in each pass.
	RegResident bool   // a core fits in its group's registers, so it is loaded only once
	SmemArrays  uint64 // a bit for each array that blocks keep in shared memory between passes
	Split       bool   // several blocks may share a core

	// With Across, a group keeps many cores in registers in turn, and the totals of the outputs that are across them.
	Across   bool
	Held     uint64 // a bit for each array that those cores share, and that stays in registers
	Reloaded uint64 // a bit for each array that is loaded again by each pass, to save registers

	// With Windows, neighbouring cores overlap. Each thread has its own, which lie far apart along SpreadAxis.
	Windows    bool
	SpreadAxis uint8

	Prefetched uint64 // with either of those, a bit for each array in which a later core is prefetched
	Prefetches bool   // each fragment's loads start those of a later one
	ByVectors  bool   // the last pass loads its weights a vector at a time, as all at once would take too many registers
}

func (v directVariant) String() string {
	strategy := v.Scope.String()
	switch {
	case v.isSmemResident():
		strategy = "smem"
	case v.Across:
		strategy = "folded"
	case v.Windows:
		strategy = "window"
	case v.Fixed:
		strategy = "short"
	case v.Split:
		strategy = "split"
	}
	if v.Columns {
		return strings.TrimSpace(strategy + "-columns " + v.Access.String())
	}
	return strings.TrimSpace(strategy + "-rows " + v.Access.String())
}

func (v *directVariant) blockSize() int { return gpu.BlockSize << v.Log2BlockScale }

// maxGroupThreads returns how many a group and those beside it may have.
func (v *directVariant) maxGroupThreads() int { return v.Scope.MaxThreads(v.blockSize()) }

// vectorSize counts a vector's elements, in all its cores.
func (v *directVariant) vectorSize() int { return int(v.Vec) * int(v.Cores) }

// fragmentLength returns how many elements of a core a thread takes in an iteration.
func (v *directVariant) fragmentLength() int { return int(v.Vec) * int(v.Unroll) }

// needsConfig reports whether the shape of a group, or the stage, is known only at the launch.
func (v *directVariant) needsConfig() bool {
	isWarpPerRow := v.Scope == kind.WarpScope && !v.Columns && !v.Split
	return v.Across || v.IsShared() && !isWarpPerRow
}

// hasUnitStride reports whether an array must be contiguous along its cores, so that its first stride is ±1.
func (v *directVariant) hasUnitStride(arg int) bool {
	switch v.Access[arg] {
	case Flat, Shifted, Reversed:
		return v.Vec > 1
	}
	return v.Access[arg] == Window
}

func (v *directVariant) isSmemResident() bool { return v.SmemArrays != 0 }

func (v *directVariant) keepsInSmem(arg int) bool { return v.SmemArrays>>arg&1 != 0 }

// maxSmemIters returns how many iterations' vectors a block's shared memory has room for.
func (v *directVariant) maxSmemIters() int {
	return smemRowBytes / (bits.OnesCount64(v.SmemArrays) * gpu.BlockSize * gpu.VectorBytes)
}

// Access is how a thread reaches its part of an operand.
type Access uint8

// The kinds of access.
const (
	Scalar   Access = iota // a launch parameter
	Flat                   // its part of each vector is contiguous and aligned
	Shifted                // contiguous, but misaligned
	Repeat                 // a thread's cores all have the same
	Strided                // any steps
	Reversed               // as Flat, but the core runs backwards through memory
	Window                 // contiguous, and loaded an element at a time, since neighbouring threads share most of them
)

func (a Access) String() string {
	return [...]string{"Scalar", "Flat", "Shifted", "Repeat", "Strided", "Reversed", "Window"}[a]
}
