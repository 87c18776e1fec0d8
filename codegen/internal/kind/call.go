package kind

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Call is one use of a program.
type Call struct {
	Options
	// These have the kernel's arguments, then any mask, and then any indices.
	Args     []Arg
	Operands []Operand
}

// Arg is an argument of a kernel. One that is both In and Out is updated in place.
type Arg struct {
	Name    string
	Type    dtype.Type // zero unless the signature fixes it
	In, Out bool
	Dims    []string // its core's sizes: a name, the digits of a fixed size, or arithmetic such as "n-1"
	// Inferred names the kernel's dimensions whose sizes the body gives, if the argument is an output with a core.
	Inferred []string
	// Optional marks an input of a built-in kernel that a call may leave out.
	Optional bool
	// Indices marks a built-in input that lists places along an axis, in integers of any type.
	Indices bool
}

// MaskName is the name of a call's mask. No argument of a kernel can have it.
const MaskName = "where mask"

// IndexName is likewise for a call's indices along an axis.
func IndexName(axis int) string { return fmt.Sprint("index ", axis) }

// Operand is what a call gives an argument: an array in device memory, or a scalar.
type Operand struct {
	DType dtype.Type // zero for an output that is yet to be allocated, or an input that is left out

	Base   uint64 // the address that Layout counts from
	Layout layout.Layout
	// Along is for planners, which move an operand's core axes to it from Layout. Its Offset is 0.
	Along layout.Layout
	// Host has the elements of a Go slice during Resolve, so that bad indices can be refused at once.
	Host []byte

	Scalar bool
	Weak   bool      // the scalar is held in 64 bits, and takes the type of what it meets
	Bits   [2]uint64 // the scalar's bytes, little-endian; an integer is extended to 64 bits
}

// IsArray reports whether the operand is given, and is no scalar.
func (o *Operand) IsArray() bool { return o.DType != 0 && !o.Scalar }

// Distinct counts the operand's elements, without those that broadcasting repeats.
func (o *Operand) Distinct() int {
	n := 1
	for _, l := range [...]*layout.Layout{&o.Layout, &o.Along} {
		for axis, size := range l.Shape {
			if l.Strides[axis] != 0 {
				n *= size
			}
		}
	}
	return n
}

// About says which argument an error is about.
func (c *Call) About(i int, err error) error {
	return fmt.Errorf("argument %q: %w", c.Args[i].Name, err)
}

// Describe names an operand for an error, as in `"x" of shape (2, 3)`.
func (c *Call) Describe(i int) string {
	return fmt.Sprintf("%q of shape %s", c.Args[i].Name, layout.Format(c.Operands[i].Layout.Shape))
}
