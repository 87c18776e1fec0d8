package gufunc

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// variant is a tuned one.
type variant struct {
	Wide   bool  // offsets have 64 bits
	Rank   uint8 // of the loop over the cores
	Warps  uint8 // in a block
	Unroll uint8 // cores for each thread, if it has several
	Access kind.Accesses[Access]
	Sizes  [syntax.MaxDims]uint8 // of the dimensions that are constants, and 0 for the others

	Scope             kind.Scope // which of a block's threads share a core
	Split             bool       // several blocks do
	ByWarps, ByBlocks uint32     // see loops.ParallelNest
}

// Threads returns the number in a block.
func (v *variant) Threads() int { return int(v.Warps) * gpu.WarpSize }

// groupThreads returns how many of those share a core.
func (v *variant) groupThreads() int { return v.Scope.MaxThreads(gpu.BlockSize) }

// constant returns an integer that depends only on the dimensions that are constants.
func (v *variant) constant(a ir.Affine) int64 {
	var sizes [ir.MaxDims]int64
	for dim, size := range v.Sizes {
		sizes[dim] = int64(size)
	}
	return a.Value(sizes[:])
}

// isConstant reports whether the source has the value of one of the gufunc's Dims.
func (v *variant) isConstant(dim int) bool { return dim < len(v.Sizes) && v.Sizes[dim] != 0 }

func (v variant) String() string {
	strategy := v.Scope.String()
	if v.Split {
		strategy = "split"
	}
	return strings.TrimSpace(strategy + "-cores" + v.constants() + " " + v.Access.String())
}

// constants lists the sizes that the source has, as in "(2,_,5)".
func (v *variant) constants() string {
	var sizes []string
	for _, size := range bytes.TrimRight(v.Sizes[:], "\x00") {
		if size == 0 {
			sizes = append(sizes, "_")
		} else {
			sizes = append(sizes, strconv.Itoa(int(size)))
		}
	}
	if sizes == nil {
		return ""
	}
	return "(" + strings.Join(sizes, ",") + ")"
}

// windowBytes returns the shared memory that each warp needs for its windows.
func (v *variant) windowBytes(body *loops.Body) (bytes int) {
	for loop, windows := range body.Windows {
		bytes = max(bytes, loops.Tiles(loop, windows, v.isWindowed, func(loops.Tile) {}))
	}
	return bytes
}

func (v *variant) isWindowed(arg int) bool { return v.Access[arg] == Windowed }

// Access is how a thread reaches an operand's core.
type Access uint8

// The kinds of access.
const (
	Scalar   Access = iota // a launch parameter
	Strided                // where it is, with any strides
	Unit                   // likewise, and its last axis is contiguous
	Staged                 // the block moves all its cores through shared memory; they are in C order, and aligned
	Copied                 // likewise, in any order and an element at a time
	Windowed               // see loops.Window
)

// inTile reports whether the block moves the operand's cores through shared memory.
func (a Access) inTile() bool { return a == Staged || a == Copied }

// steps returns how many of the loop's axes, from the fastest, the kernel is given a step for.
func (a Access) steps(loopRank int) int {
	switch {
	case a.inTile():
		return 0
	case a == Windowed:
		return 1 // its cores are evenly spaced
	}
	return loopRank
}

// strides returns how many of a core's axes, from the first, it is given a stride for. The others are contiguous.
func (a Access) strides(coreRank int) int {
	switch a {
	case Staged:
		return 0
	case Unit, Windowed:
		return coreRank - 1
	default:
		return coreRank
	}
}

func (a Access) String() string {
	return [...]string{"Scalar", "Strided", "Unit", "Staged", "Copied", "Windowed"}[a]
}
