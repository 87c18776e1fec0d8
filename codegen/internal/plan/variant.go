// Package plan chooses how a kernel walks its operands: the variant of its source,
// the grid, and the launch parameters. It runs on every call, so it is quick and
// allocates nothing.
package plan

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Threads is the number of threads in a block.
const Threads = 256

// Variant is all that a kernel's source depends on besides its body and types.
// It is a class of layouts: sizes and strides are launch parameters. The zero
// Variant is the generic one, which is right for any layout.
type Variant struct {
	Wide   bool  // indices and offsets have 64 bits
	Tail   bool  // the elements may not fill whole vectors
	Rank   uint8 // of the loop, once axes are merged
	Lanes  uint8 // elements in a vector
	Unroll uint8 // vectors for each thread
	Access [syntax.MaxArgs]Access

	// With a core dimension, Rank is that of the loop over the cores, a vector has Lanes
	// elements of each of Cores cores, and Access is Scalar, Flat, Shifted, Repeat or Strided.
	CoreRank, Cores uint8
	Sharing         Sharing
	Columns         bool   // neighbouring threads may have neighbouring cores
	Fixed           bool   // a core has just Lanes elements
	Resident        bool   // a core fits in its team's registers or its block's box, so it is loaded only once
	Split           bool   // several blocks may share a core
	Prefetches      bool   // each block starts the loads of a later one
	ByVectors       bool   // the last pass loads its weights a vector at a time, since all at once would take too many registers
	Ascending       bool   // the body reads the position, and threads meet elements in its order
	Reciprocals     bool   // a thread divides enough elements by one number to be worth its reciprocal
	Doublings       uint8  // of the threads in a block
	Stashed         uint64 // a bit for each array that blocks keep in shared memory between passes

	// SharedKB is set in just the tiled variants. An elementwise one's vectors lie along runs of RunRank
	// axes. An array's Access is then Rows if its runs are aligned as the outputs' are, Shifted if they
	// are not, and otherwise Repeat, Strided, or EachLane for a strided one that is broadcast.
	SharedKB, RunRank uint8
	Bulk              bool // long runs go by bulk copies: see the device helper Courier
	// With a core dimension, a tiled variant's Rank is of all the axes, CoreAxes has a bit for each
	// that is along a core, Access is Scalar or Strided, and Unroll elements are loaded together.
	CoreAxes uint8

	// For a gufunc, Rank is likewise, a crew shares a core as Sharing and Split say, and an
	// array's Access is Strided or one of those for a core.
	Warps             uint8                 // in a block, which is 0 for other kernels
	ByWarps, ByBlocks uint32                // see loops.Site
	Sizes             [syntax.MaxDims]uint8 // of the dimensions that are constants, and 0 for the others
}

// Sharing says which threads may share a core.
type Sharing uint8

// The kinds of sharing.
const (
	Alone   Sharing = iota
	InLanes         // a team, with those beside it, is less than a warp
	InWarp          // just a warp
	InBlock         // a warp or more
)

// Threads returns the number of threads in a block.
func (v *Variant) Threads() int {
	if v.Warps > 0 {
		return int(v.Warps) * warpSize
	}
	return Threads << v.Doublings
}

// strategy names how a variant shares its cores.
func (v *Variant) strategy() string {
	name := [...]string{Alone: "thread-", InLanes: "warp-", InWarp: "warp-", InBlock: "block-"}[v.Sharing]
	switch {
	case v.Tiled() && v.Split:
		return "tiled-parts"
	case v.Tiled():
		return "tiled-cores"
	case v.Stashed != 0:
		name = "held-"
	case v.Fixed:
		name = "short-"
	case v.Split:
		name = "split-"
	}
	switch {
	case v.Warps > 0:
		return name + "cores" + v.constants()
	case v.Columns:
		return name + "columns"
	}
	return name + "rows"
}

// constants lists the sizes that a gufunc's source has, as in "(2,_,5)".
func (v *Variant) constants() string {
	var sizes []string
	for _, size := range bytes.TrimRight(v.Sizes[:], "\x00") {
		if sizes = append(sizes, "_"); size > 0 {
			sizes[len(sizes)-1] = strconv.Itoa(int(size))
		}
	}
	if sizes == nil {
		return ""
	}
	return "(" + strings.Join(sizes, ",") + ")"
}

// Generic reports whether v is the zero Variant.
func (v *Variant) Generic() bool { return v.Rank == 0 }

// Tiled reports whether blocks copy their inputs to shared memory, a box at a time.
func (v *Variant) Tiled() bool { return v.SharedKB > 0 }

// inCore reports whether one of a tiled variant's axes is along a core.
func (v *Variant) inCore(axis int) bool { return v.CoreAxes>>axis&1 != 0 }

// Copies reports whether an argument goes through shared memory.
func (v *Variant) Copies(k *Kernel, arg int) bool {
	if v.CoreAxes != 0 {
		return k.Args[arg].Array && v.Access[arg] != Scalar
	}
	return v.Tiled() && k.Args[arg].In && v.Access[arg] != Scalar
}

// Swizzles reports whether a copy's chunks trade places: see the device helper Copy.
func (v *Variant) Swizzles(arg int) bool { return v.RunRank > 0 && v.Access[arg] == Strided }

func (v *Variant) String() string {
	if v.Generic() {
		return "generic"
	}
	// Unused places read as scalars, so any scalars after the last array go unsaid.
	used := v.Access[:]
	for len(used) > 0 && used[len(used)-1] == Scalar {
		used = used[:len(used)-1]
	}
	names := make([]string, len(used))
	for i, access := range used {
		names[i] = strings.ToLower(access.String())
	}
	if v.CoreRank > 0 || v.Warps > 0 {
		return strings.TrimSpace(v.strategy() + " " + strings.Join(names, ","))
	}
	if v.Tiled() {
		return "tiled " + strings.Join(names, ",")
	}
	return strings.Join(names, ",")
}

// Access is how a thread reaches one vector of an operand. A row is a run along
// the loop's fastest axis.
type Access uint8

// The kinds of access. From Rows on, they need the operand's strides.
const (
	Scalar         Access = iota // a launch parameter
	Flat                         // contiguous and aligned
	Shifted                      // contiguous, but misaligned
	Rows                         // each row is contiguous and aligned
	Repeat                       // one value for each row
	Strided                      // any step along the row
	RepeatTwoRows                // Repeat, where a vector can cross into the next row
	StridedTwoRows               // Strided, likewise
	EachLane                     // rows are shorter than a vector

	// For a gufunc's core.
	Unit     // its last axis is contiguous
	Staged   // the block moves all its cores through shared memory; they are in C order, and aligned
	Copied   // likewise, in any order and an element at a time
	Windowed // see loops.Window
)

func (a Access) String() string {
	return [...]string{"Scalar", "Flat", "Shifted", "Rows", "Repeat", "Strided", "RepeatTwoRows", "StridedTwoRows", "EachLane", "Unit", "Staged", "Copied", "Windowed"}[a]
}

// IsView reports whether the access needs the operand's strides.
func (a Access) IsView() bool { return a >= Rows }
