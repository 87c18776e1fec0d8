package reduce

import (
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// variant is a tuned one whose threads load vectors into registers. A vector has Lanes elements of each of Cores cores.
type variant struct {
	Wide           bool  // indices and offsets have 64 bits
	Tail           bool  // a core may start or end inside a vector
	Rank, CoreRank uint8 // of the loops over the cores and along one
	Lanes, Cores   uint8
	Unroll         uint8 // vectors for each thread
	Access         kind.Accesses[Access]

	Scope       kind.Scope
	Columns     bool   // neighbouring threads may have neighbouring cores
	Fixed       bool   // a core has just Lanes elements
	Resident    bool   // a core fits in its team's registers, so it is loaded only once
	Split       bool   // several blocks may share a core
	Prefetches  bool   // each block starts the loads of a later one
	ByVectors   bool   // the last pass loads its weights a vector at a time, since all at once would take too many registers
	Ascending   bool   // the body reads the position, and threads meet elements in its order
	Reciprocals bool   // a thread divides enough elements by one number to be worth its reciprocal
	Doublings   uint8  // of the threads in a block
	Stashed     uint64 // a bit for each array that blocks keep in shared memory between passes
}

// Threads returns the number in a block.
func (v *variant) Threads() int { return gpu.BlockSize << v.Doublings }

// MostMembers returns how many threads a team and those beside it may have.
func (v *variant) MostMembers() int { return v.Scope.MaxThreads(v.Threads()) }

func (v variant) String() string {
	strategy := v.Scope.String()
	switch {
	case v.Stashed != 0:
		strategy = "held"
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

// tiledVariant is one whose threads walk cores in a box. Its Rank is of all the axes. If
// it is not WholeCores, boxes have parts of cores.
type tiledVariant struct {
	tile.Variant
	Unroll uint8 // elements that are loaded together

	// These are as in a variant.
	CoreRank                                     uint8
	Scope                                        kind.Scope
	Wide, Columns, Fixed, Ascending, Reciprocals bool
}

func (v tiledVariant) String() string {
	strategy := "tiled-parts "
	if v.WholeCores {
		strategy = "tiled-cores "
	}
	return strategy + v.accesses().String()
}

func (v *tiledVariant) accesses() (list kind.Accesses[Access]) {
	for i := range list {
		if v.IsArray(i) {
			list[i] = Strided
		}
	}
	return list
}

// Access is how a thread reaches its part of an operand.
type Access uint8

// The kinds of access.
const (
	Scalar  Access = iota // a launch parameter
	Flat                  // its part of each vector is contiguous and aligned
	Shifted               // contiguous, but misaligned
	Repeat                // a thread's cores all have the same
	Strided               // any steps
)

func (a Access) String() string {
	return [...]string{"Scalar", "Flat", "Shifted", "Repeat", "Strided"}[a]
}
