package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// vectorVariant is the tuned variant in which threads take vectors along the outputs' fastest axis.
type vectorVariant struct {
	Wide   bool  // indices and offsets have 64 bits
	Tail   bool  // the elements may not fill whole vectors
	Rank   uint8 // of the loop, once axes are merged
	Vec    uint8 // elements in a vector
	Unroll uint8 // vectors for each thread
	Access kind.Accesses[Access]
}

func (v vectorVariant) String() string { return v.Access.String() }

// tiledVariant is the one in which blocks copy their inputs to shared memory. An array's Access is Rows if its
// runs are aligned as the outputs' are, Shifted if they are not, and otherwise Repeat, Strided, or
// EachLane for a strided one that is broadcast.
type tiledVariant struct {
	tile.Variant
	Wide   bool
	Access kind.Accesses[Access]
}

func (v tiledVariant) String() string { return "tiled " + v.Access.String() }

func (v *tiledVariant) setAccess(arg int, access Access, isInput bool) {
	v.Access[arg] = access
	v.Arrays |= 1 << arg
	if isInput {
		v.Copied |= 1 << arg
	}
	if access == Strided {
		v.Swizzled |= 1 << arg
	}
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
)

func (a Access) String() string {
	return [...]string{
		"Scalar", "Flat", "Shifted", "Rows", "Repeat", "Strided", "RepeatTwoRows", "StridedTwoRows", "EachLane",
	}[a]
}

// IsView reports whether the access needs the operand's strides.
func (a Access) IsView() bool { return a >= Rows }
