package codegen

import (
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// Operand is what a call gives an argument: an array in device memory, or a scalar.
type Operand struct {
	DType dtype.Type // zero for an output whose type is left to the kernel, or an input left out

	Base   uint64 // the address that Layout counts from
	Layout Layout
	// Along is for an argument with core dimensions. It has the axes that stand for those,
	// and Layout the others. Its Offset is 0.
	Along Layout

	Scalar bool
	Weak   bool      // the scalar is held in 64 bits, and takes the type of what it meets
	Bits   [2]uint64 // the scalar's bytes, little-endian; an integer is extended to 64 bits
}

// Layout places an array's elements in memory. It counts in elements, not bytes.
type Layout struct {
	Shape   []int
	Strides []int
	Offset  int
}

func (l *Layout) broadcastsTo(shape []int) bool {
	return len(l.Strides) == len(l.Shape) && layout.Broadcasts(l.Shape, shape)
}

func (o *Operand) planned() plan.Operand {
	return plan.Operand{Layout: (*layout.Layout)(&o.Layout), Along: (*layout.Layout)(&o.Along), Base: o.Base, Scalar: o.Scalar, Bits: &o.Bits}
}

func (o *Operand) weak() scalar.Value { return scalar.Value{DType: o.DType, Weak: true, Bits: o.Bits} }
