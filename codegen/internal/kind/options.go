package kind

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Options are all that a call says besides its operands. They can be compared with ==, so
// a call that reuses the plan of the last one cannot overlook any.
type Options struct {
	// DType, if set, is the type that the results are computed in, as with NumPy's dtype=.
	DType dtype.Type
	// Casting, if set, is the rule for every conversion that the text does not ask for.
	Casting dtype.Casting
	// Masked gives the call one more operand, a bool. Where that is false, an output
	// that was given is left alone, and any other is 0. A reduction's own kernel leaves
	// those elements out instead, and any other with a core dimension takes no mask.
	Masked bool
	// Indices gives it an operand for so many of the first axes of an array, and has it
	// update that array at the places which they pick.
	Indices int

	Axes     Axes
	KeepDims bool
	Dims     Sizes        // of core dimensions
	MinShape Ints         // broadcasts with the operands' shapes
	Order    layout.Order // of new outputs
	Outer    bool         // the first input has been given axes for the second's
	Generic  bool         // asks for the variants that are right for any layout
}

// CheckOptions are what a [Program] depends on besides its kernel and its operands' types.
type CheckOptions struct {
	DType    dtype.Type
	Casting  dtype.Casting
	Masked   bool
	Indexed  bool // calls have [Options.Indices]
	FastMath bool // the source is for a compiler that trades accuracy for speed
}

// ForCheck returns the options that a program for such calls is checked with.
func (o *Options) ForCheck(fastMath bool) CheckOptions {
	return CheckOptions{o.DType, o.Casting, o.Masked, o.Indices > 0, fastMath}
}

// Axes are those that a call names for its core dimensions. The zero Axes leaves them to the kernel.
type Axes struct {
	Given, All bool
	List       Ints
}

// Ints is an immutable list that == can compare. The zero Ints is empty.
type Ints struct{ packed string }

const intBytes = 8

// IntsOf returns a list of the given values.
func IntsOf(values ...int) Ints {
	packed := make([]byte, 0, 8*intBytes) // on the stack
	for _, v := range values {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(v))
	}
	return Ints{string(packed)}
}

// Len returns how many values there are.
func (l Ints) Len() int { return len(l.packed) / intBytes }

// At returns one value.
func (l Ints) At(i int) int {
	return int(binary.LittleEndian.Uint64([]byte(l.packed[i*intBytes:][:intBytes])))
}

// AppendTo appends the values to dst.
func (l Ints) AppendTo(dst []int) []int {
	for i := range l.Len() {
		dst = append(dst, l.At(i))
	}
	return dst
}

// Sizes is an immutable list of named sizes that == can compare. The zero Sizes is empty.
type Sizes struct{ packed string } // for each, the size, the length of the name, and the name

// SizeOf returns a list of one size.
func SizeOf(name string, size int) Sizes { return Sizes{IntsOf(size, len(name)).packed + name} }

// All yields each name and its size, in order.
func (s Sizes) All() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := s.packed; rest != ""; {
			size, length := Ints{rest}.At(0), Ints{rest}.At(1)
			rest = rest[2*intBytes:]
			if !yield(rest[:length], size) {
				return
			}
			rest = rest[length:]
		}
	}
}

// With returns the list with some later sizes, which replace any that have their names.
func (s Sizes) With(later Sizes) Sizes {
	var kept strings.Builder
	for name, size := range s.All() {
		if !later.has(name) {
			kept.WriteString(SizeOf(name, size).packed)
		}
	}
	return Sizes{kept.String() + later.packed}
}

func (s Sizes) has(name string) bool {
	for other := range s.All() {
		if other == name {
			return true
		}
	}
	return false
}
