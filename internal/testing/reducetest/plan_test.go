package reducetest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// planner plans calls of a kernel with no device, which shows their variants and scratch memory.
type planner struct {
	args     []codegen.Arg
	program  *codegen.Program
	operands []codegen.Operand
}

// newPlanner is for inputs that are all of one type, with the optional ones left out.
func newPlanner(k *codegen.Kernel, t dtype.Type) planner {
	p := planner{args: k.Args(), operands: make([]codegen.Operand, len(k.Args()))}
	for i, arg := range p.args {
		if p.operands[i].Scalar = arg.Optional; arg.In && !arg.Optional {
			p.operands[i].DType = t
		}
	}
	p.program = must(k.Check(p.operands, codegen.Options{}))
	return p
}

// plan takes a layout for each input, which come first. The outputs are in C order.
func (p planner) plan(t *testing.T, axes []int, inputs ...layout.Layout) (launch codegen.Launch) {
	t.Helper()
	call := codegen.Call{Operands: append([]codegen.Operand{}, p.operands...)}
	place := func(i int, l layout.Layout, picked layout.AxisSet) {
		call.Operands[i].Layout = codegen.Layout{Shape: (^picked).Pick(nil, l.Shape), Strides: (^picked).Pick(nil, l.Strides), Offset: l.Offset}
		call.Operands[i].Along = codegen.Layout{Shape: picked.Pick(nil, l.Shape), Strides: picked.Pick(nil, l.Strides)}
	}
	for i, l := range inputs {
		place(i, l, must(layout.ResolveAxes(axes, l.Shape)))
		call.Shape, _ = layout.Broadcast(call.Shape, call.Operands[i].Layout.Shape)
	}
	call.Core = call.Operands[0].Along.Shape
	picked := must(layout.ResolveAxes(axes, inputs[0].Shape))
	for i, arg := range p.args {
		if arg.Out && arg.Dims != nil {
			place(i, layout.C(picked.Merge(nil, call.Core, call.Shape)), picked)
		} else if arg.Out {
			place(i, layout.C(call.Shape), 0)
		}
	}
	noError(t, p.program.Plan(call, &launch))
	return launch
}
