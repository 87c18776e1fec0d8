package codegen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Variant names one source of a Program. It stands for a class of layouts, since
// sizes and strides are launch parameters. Variants can be compared, and be map
// keys. The zero Variant is the generic one, which is right for any layout.
type Variant struct{ planned plan.Variant }

// String says "generic", or how each operand is reached, such as "flat,rows,flat".
func (v Variant) String() string { return v.planned.String() }

// Call is one use of a Program.
type Call struct {
	Shape    []int     // of the outputs; every operand broadcasts to it
	Operands []Operand // of the types that the Program was checked for
	Generic  bool      // asks for the generic variant

	// Indices, for [Options.At], pick places along the target's first axes. Shape is then
	// what they broadcast to, followed by the target's other axes.
	Indices []Operand

	// Core has the size of each of [Kernel.Dims], or the shape of the axes that stand for the
	// one dimension of a kernel that takes rows. Shape then lacks those axes.
	Core []int
	// Runs is, for [ReduceAt], the axis of Shape that its indices lie along.
	Runs int
}

// Launch is a planned call. Planning into the same Launch again reuses its
// memory, and allocates nothing.
type Launch struct {
	Variant Variant
	Blocks  int // 0 when there are no elements, and so nothing to launch
	Threads int

	// Params has each parameter in the low bytes of a word. The caller fills in some.
	// If Table is not empty, the first is the address of a copy of it on the device.
	// If the Program can fault, the last is the address of the call's [Status].
	Params []uint64
	Table  []uint64

	// If there are Stages, the kernel is launched once for each, in place of Blocks, with its Word as the
	// third parameter. Unless Scratch is 0, the second is the address of that many bytes on the device.
	Stages  []Stage
	Scratch int
	Clear   bool // the scratch memory must start as zeros

	planned     plan.Launch
	operands    []plan.Operand
	dims        []int64
	converted   [MaxArgs][2]uint64
	coordinates coordinates
}

// Stage is one of a call's launches.
type Stage struct {
	Blocks int
	Word   uint64
}

// Plan chooses the variant, the grid and the parameters for a call.
func (p *Program) Plan(call Call, into *Launch) error {
	if len(call.Operands) != p.given() {
		return fmt.Errorf("%d operands were given for %d arguments", len(call.Operands), p.given())
	}
	into.operands = into.operands[:0]
	for i := range call.Operands {
		o := &call.Operands[i]
		if !p.planned.IsTarget(i) && !o.Layout.broadcastsTo(call.Shape) || o.Scalar && p.planned.Args[i].Out {
			return errors.New("every operand must broadcast to the call's shape, and every output must be an array")
		}
		if len(o.Along.Shape) > 0 && p.planned.Loops == nil && p.checked.Ranking == 0 && (!p.planned.Args[i].Array || !o.Along.broadcastsTo(call.Core)) {
			return errors.New("only an argument with a core dimension has axes along it, and they must broadcast to the core's shape")
		}
		into.operands = append(into.operands, o.planned())
	}
	if err := p.addCoordinates(call.Shape, into); err != nil {
		return err
	}
	if err := p.convertScalars(call.Operands, into); err != nil {
		return err
	}

	var err error
	l := &into.planned
	switch {
	case p.planned.At:
		err = p.planAt(call, into)
	case p.checked.Ranking != 0:
		err = p.planTopK(call, into)
	case p.planned.Loops != nil:
		err = p.planGufunc(call, into)
	case p.planned.Passes != nil:
		err = p.planCore(call, into)
	default:
		err = l.Plan(&p.planned, call.Shape, into.operands, call.Generic)
	}
	into.Variant, into.Blocks, into.Threads, into.Params, into.Table = Variant{l.Variant}, l.Blocks, l.Threads, l.Params, l.Table
	into.Stages, into.Scratch, into.Clear = into.Stages[:0], l.Scratch, l.Clear
	for _, stage := range l.Stages {
		into.Stages = append(into.Stages, Stage(stage))
	}
	return err
}

// convertScalars holds each weak scalar to the types that it meets, and converts one that meets just one.
func (p *Program) convertScalars(operands []Operand, into *Launch) error {
	for _, limit := range p.checked.Limits {
		if v := operands[limit.Arg].weak(); !v.Fits(limit.Type) && v.Sign() != limit.Ignored {
			what := p.checked.Args[limit.Arg].Var.Name + " = " + v.String()
			return public(p.checked.Source.Locate(check.OutOfRange(limit.At, what, limit.Type).Because(ErrType)))
		}
	}
	for _, arg := range p.checked.Converted {
		v, err := operands[arg].weak().To(p.Type(arg), dtype.Safe)
		if err != nil {
			return err
		}
		into.converted[arg], into.operands[arg].Bits = v.Bits, &into.converted[arg]
	}
	return nil
}

func (p *Program) planCore(call Call, into *Launch) error {
	if problem := p.checked.IfEmpty; problem != nil && layout.Size(call.Core) == 0 {
		return public(p.checked.Source.Locate(problem.Because(ErrShape)))
	}
	if p.planned.Indices > 0 && (call.Runs < 0 || call.Runs >= len(call.Shape) || len(call.Core) != 1) {
		return errors.New("the indices must lie along an axis of the call's shape, and pick along one axis")
	}
	return into.planned.PlanCore(&p.planned, call.Shape, call.Core, into.operands, call.Runs, call.Generic)
}

func (p *Program) planGufunc(call Call, into *Launch) error {
	g := p.checked.Gufunc
	if len(call.Core) != len(g.Dims) {
		return fmt.Errorf("%d sizes were given for %d core dimensions", len(call.Core), len(g.Dims))
	}
	into.dims = into.dims[:0]
	for i, size := range call.Core {
		if into.dims = append(into.dims, int64(size)); size < 0 || size > ir.MaxSize {
			return fmt.Errorf("%w: core dimension %s is %d, and must be from 0 to 2**46", ErrShape, g.Dims[i].Var.Name, size)
		}
	}
	for i, array := range g.Arrays[:p.given()] {
		var shape []ir.Affine
		if array != nil {
			shape = array.Shape
		}
		along := &call.Operands[i].Along
		if len(along.Strides) != len(shape) || array != nil && call.Operands[i].Scalar ||
			!slices.EqualFunc(along.Shape, shape, func(n int, size ir.Affine) bool { return int64(n) == size.Value(into.dims) }) {
			return errors.New("each operand must have an axis along each of its argument's core dimensions, of that size")
		}
	}
	if problem := p.checked.Unmet(into.dims); problem != nil && layout.Size(call.Shape) > 0 {
		return public(p.checked.Source.Locate(problem.Because(ErrShape)))
	}
	return into.planned.PlanGufunc(&p.planned, call.Shape, into.dims, into.operands, call.Generic)
}

func (p *Program) planAt(call Call, into *Launch) error {
	target := call.Operands[p.planned.Lead].Layout
	inner := len(target.Shape) - len(call.Indices)
	split := len(call.Shape) - inner
	if inner < 0 || split < 0 || len(target.Strides) != len(target.Shape) || !slices.Equal(call.Shape[split:], target.Shape[len(call.Indices):]) {
		return errors.New("the call's shape must end with those of the target's axes that have no index")
	}
	indices := make([]plan.Index, len(call.Indices))
	for i := range indices {
		o := &call.Indices[i]
		if kind := o.DType.Kind(); kind != dtype.Signed && kind != dtype.Unsigned || !o.Layout.broadcastsTo(call.Shape[:split]) {
			return errors.New("every index must be of integers, and broadcast to the start of the call's shape")
		}
		indices[i] = plan.Index{Operand: o.planned(), Size: o.DType.Size(), Signed: o.DType.Kind() == dtype.Signed}
	}
	return into.planned.PlanAt(&p.planned, call.Shape, into.operands, indices)
}

// Move updates a planned launch for an array operand that is now some bytes further
// on, with nothing else changed. It reports false if the call must be planned again.
func (l *Launch) Move(arg, bytes int) bool { return l.planned.Move(arg, bytes) }
