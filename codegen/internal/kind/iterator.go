package kind

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// Iterator is the state that every planner has: a call's operands, and one loop over them.
type Iterator struct {
	*Checked
	Operands []Operand // one for each of Args

	Count     int // of the loop's iterations
	Loop      layout.Loop
	Addresses []uint64 // of the element where each operand starts the loop

	layouts           []*layout.Layout
	coordinateStrides []int
}

// Start takes a copy of a call's operands, which broadcast to shape. It adds one for each axis that
// the body's index names, and converts the weak scalars.
func (it *Iterator) Start(shape []int, operands []Operand) error {
	it.Operands = append(it.Operands[:0], operands[:it.Given()]...)
	it.Count = layout.Size(shape)
	if err := it.addCoordinates(shape); err != nil {
		return err
	}
	return it.convertScalars()
}

// addCoordinates gives each a scalar that has strides: 1 along its axis, and 0 along the others.
// So it takes part in sorting and merging the axes, and in no choice about memory.
func (it *Iterator) addCoordinates(shape []int) error {
	rank, count := len(shape), len(it.Body.Coordinates)
	it.coordinateStrides = slices.Grow(it.coordinateStrides[:0], count*rank)[:count*rank]
	clear(it.coordinateStrides)
	for i, coordinate := range it.Body.Coordinates {
		axis, problem := coordinate.Along(shape)
		if problem != nil {
			return it.Locate(*problem, ErrShape)
		}
		strides := it.coordinateStrides[i*rank:][:rank]
		strides[axis] = 1
		it.Operands = append(it.Operands, Operand{Layout: layout.Layout{Shape: shape, Strides: strides}, Scalar: true})
	}
	return nil
}

// convertScalars holds each weak scalar to the types that it meets, and converts one that meets just one.
func (it *Iterator) convertScalars() error {
	weak := func(arg int) scalar.Value {
		return scalar.Value{DType: it.Operands[arg].DType, Weak: true, Bits: it.Operands[arg].Bits}
	}
	for _, limit := range it.Body.Limits {
		if v := weak(limit.Arg); !v.Fits(limit.Type) && v.Sign() != limit.Ignored {
			what := it.Body.Args[limit.Arg].Var.Name + " = " + v.String()
			return it.Locate(check.OutOfRange(limit.At, what, limit.Type), ErrType)
		}
	}
	for _, arg := range it.Body.Converted {
		v, err := weak(arg).To(it.Body.Args[arg].Var.DType, dtype.Safe)
		if err != nil {
			return errs.Mark(err, ErrType)
		}
		it.Operands[arg].Bits = v.Bits
	}
	return nil
}

// Coalesce makes the loop: it sorts the axes by the strides of operand lead, turns round any that run
// backwards in it, and merges neighbours. Any extra layouts are further operands of the loop.
func (it *Iterator) Coalesce(shape []int, lead int, extra ...*layout.Layout) {
	it.layouts = it.layouts[:0]
	for i := range it.Operands {
		it.layouts = append(it.layouts, &it.Operands[i].Layout)
	}
	it.layouts = append(it.layouts, extra...)
	it.Loop.Coalesce(shape, it.layouts, lead)

	it.Addresses = it.Addresses[:0]
	for i := range it.Operands {
		it.Addresses = append(it.Addresses, it.Operands[i].Base+uint64(it.Loop.Offsets[i]*it.Args[i].Size))
	}
}

// Largest returns the first of the arrays that have the most bytes.
func (it *Iterator) Largest() (operand int) {
	largest := -1
	for i := range it.Operands {
		o := &it.Operands[i]
		if bytes := it.Args[i].Size * o.Distinct(); bytes > largest && !o.Scalar {
			operand, largest = i, bytes
		}
	}
	return operand
}

// Repeats reports whether an operand is broadcast over the loop, and so comes mostly from the cache.
func (it *Iterator) Repeats(operand int) bool {
	for axis := range it.Loop.Shape {
		if it.Loop.Stride(axis, operand) == 0 {
			return true
		}
	}
	return false
}

// ArgParams says which parameters an argument has in some variant.
type ArgParams struct {
	Scalar   bool
	Restrict bool // no output overlaps it
	Strides  int  // how many an array or a coordinate has
	Stride   func(axis int) int
}

// AddArg adds a line with an argument's parameters: an array's address and strides, or a scalar's value.
func (it *Iterator) AddArg(ps *Params, i int, how ArgParams) {
	arg := &it.Args[i]
	address := func() uint64 { return it.Addresses[i] }
	part := func(n int) func() uint64 { return func() uint64 { return it.Operands[i].Bits[n] } }
	ps.NewLine()
	switch {
	case arg.IsCoordinate:
		ps.Word("offset_t "+arg.Stem+"_first", address)
	case arg.IsPointer:
		ps.add(param{declaration: "u64 " + arg.Stem + "_value", value: part(0), isPointer: true, into: Memory(i)})
		return
	case how.Scalar && arg.Size > 8:
		ps.Word("double "+arg.Stem+"_real", part(0))
		ps.Word("double "+arg.Stem+"_imag", part(1))
		return
	case how.Scalar:
		ps.Word(arg.CType+" "+arg.Stem+"_value", part(0))
		return
	default:
		pointer := arg.Pointee() + "* "
		if how.Restrict {
			pointer += "__restrict__ "
		}
		ps.add(param{declaration: pointer + arg.Stem + "_data", value: address, isPointer: true, into: Memory(i)})
	}
	for axis := range how.Strides {
		ps.Int(fmt.Sprint("offset_t ", arg.Stem, "_stride", axis), func() int { return how.Stride(axis) })
	}
}

// AddOperand adds a table's field for one of the operands, as it is where the loop starts.
func (it *Iterator) AddOperand(r *Record, name string, i int) {
	r.Operand(name, func() ([2]uint64, uint64) { return it.Operands[i].Bits, it.Addresses[i] })
	if it.Args[i].IsPointer {
		r.PointsInto(Memory(i), 0, func() bool { return true })
	} else {
		r.PointsInto(Memory(i), 2, func() bool { return !it.Operands[i].Scalar })
	}
}

// TableParams returns those of a variant that reads all else from its table.
func (it *Iterator) TableParams() *Params {
	ps := &Params{}
	ps.Pointer("const Table* table", TableMemory)
	it.AddStatus(ps)
	return ps
}

// AddStatus adds the address where a fault is reported, if the program can fault.
func (it *Iterator) AddStatus(ps *Params) {
	if it.CanFault() {
		ps.Pointer("u32* status", StatusMemory)
	}
}
