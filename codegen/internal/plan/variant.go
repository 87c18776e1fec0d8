// Package plan chooses how a kernel walks its operands: the variant of its source,
// the grid, and the launch parameters. It runs on every call, so it is quick and
// allocates nothing.
package plan

import (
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
}

// Generic reports whether v is the zero Variant.
func (v *Variant) Generic() bool { return v.Rank == 0 }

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
)

func (a Access) String() string {
	return [...]string{"Scalar", "Flat", "Shifted", "Rows", "Repeat", "Strided", "RepeatTwoRows", "StridedTwoRows", "EachLane"}[a]
}

// IsView reports whether the access needs the operand's strides.
func (a Access) IsView() bool { return a >= Rows }

// ParamKind says what a launch parameter holds.
type ParamKind uint8

// The kinds of parameter. None is larger than 8 bytes, as gorgonia.org/cu requires.
const (
	Count  ParamKind = iota // of elements
	Size                    // of an axis
	Magic                   // with Shift, divides by that size
	Shift                   // see Magic
	Data                    // an array's address
	Stride                  // an array's, along an axis
	Value                   // a scalar
	Real                    // of a complex128 scalar
	Imag                    // likewise
	Status                  // the address of the call's fault slot
)

// EachParam visits a tuned variant's parameters in order. Both the source and
// the launch are made from it, so they cannot disagree.
func (v *Variant) EachParam(k *Kernel, visit func(kind ParamKind, arg, axis int)) {
	visit(Count, -1, 0)
	for axis := range int(v.Rank) - 1 {
		visit(Size, -1, axis)
		visit(Magic, -1, axis)
		visit(Shift, -1, axis)
	}
	for arg := range k.Args {
		switch access := v.Access[arg]; {
		case access == Scalar && k.Args[arg].Size > 8:
			visit(Real, arg, 0)
			visit(Imag, arg, 0)
		case access == Scalar:
			visit(Value, arg, 0)
		default:
			visit(Data, arg, 0)
			for axis := 0; access.IsView() && axis < int(v.Rank); axis++ {
				visit(Stride, arg, axis)
			}
		}
	}
	if k.Faults {
		visit(Status, -1, 0)
	}
}
