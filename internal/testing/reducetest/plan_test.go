package reducetest_test

import (
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

// planner plans calls of a kernel with no device, which shows their variants and scratch memory.
type planner struct {
	kernel   *codegen.Kernel
	program  *codegen.Program
	operands []codegen.Operand
}

// newPlanner is for inputs that are all of one type, with the optional ones left out.
func newPlanner(k *codegen.Kernel, t dtype.Type) planner {
	p := planner{kernel: k, operands: make([]codegen.Operand, len(k.Args()))}
	for i, arg := range k.Args() {
		if p.operands[i].Scalar = arg.Optional; arg.In && !arg.Optional {
			p.operands[i].DType = t
		}
	}
	p.program = must(k.Check(p.operands, codegen.CheckOptions{}))
	return p
}

// plan takes a layout for each input, which come first. The outputs are in C order.
func (p planner) plan(t *testing.T, axes []int, inputs ...layout.Layout) *plantest.Call {
	t.Helper()
	operands, options := slices.Clone(p.operands), plantest.Along(axes...)
	options.Order = layout.OrderC
	for i, l := range inputs {
		operands[i].Layout = l
	}
	call, err := plantest.Of(p.kernel, p.program, options, operands...)
	noError(t, err)
	return call
}
