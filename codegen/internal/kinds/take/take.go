// Package take brings the primitive that picks a matrix's rows by index. It is a generalized ufunc,
// whose errors do not show its body, since that is not the user's.
package take

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/gufunc"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// Kind brings that primitive.
var Kind = kind.Kind{
	Name: "take",
	Primitives: []kind.Primitive{{
		Name:      "take",
		Group:     "Picking elements",
		Doc:       "the rows of the matrix x at some indices",
		Signature: "x[n,m], indices -> out[m]",
		Body:      "out = x[indices]",
		Types:     dtype.All(),
		Hint:      "index the array, as in x[indices]",
	}},
	Check: newProgram,
}

type program struct{ kind.Program }

func newProgram(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
	if err := k.RefuseMaskAndDType(options); err != nil {
		return nil, err
	}
	indices := operands[1].DType
	if !scalar.IsInteger(indices) {
		return nil, fmt.Errorf("%w: the indices to take must be integers, not %s", kind.ErrType, indices)
	}
	p, err := gufunc.Kind.Check(k, operands, options)
	if err != nil {
		return nil, err
	}
	p.Common().Body.RewordIndexFaults("index %s is out of range for the axis to take from, which has size %s", indices)
	return program{p}, nil
}

func (p program) NewPlanner() kind.Planner { return planner{p.Program.NewPlanner()} }

type planner struct{ kind.Planner }

// Resolve refuses an axis, which would not mean what NumPy's does.
func (p planner) Resolve(c *kind.Call) error {
	if c.Axes.Given {
		return errs.Newf(kind.ErrArgs,
			"the kernel take picks a matrix's rows, and takes no axis: transpose x, or use Array.Take")
	}
	return p.Planner.Resolve(c)
}
