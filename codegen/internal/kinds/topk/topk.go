// Package topk brings the primitives that pick the k largest or smallest elements of each row. Each is
// some ranks of a sort, which the kind order selects.
package topk

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/order"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind brings two primitives.
var Kind = kind.Kind{
	Name:       "topk",
	Primitives: []kind.Primitive{primitive("topk", "largest"), primitive("bottomk", "smallest")},
	Check:      newProgram,
}

func primitive(name, best string) kind.Primitive {
	return kind.Primitive{
		Name:      name,
		Group:     "Picking elements",
		Doc:       "the k " + best + " elements along an axis, in order, and their indices; k is a core dimension",
		Signature: "x[n] -> values[k], indices[k]",
		Types:     slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return t.Kind() == dtype.Complex }),
		Hint:      "take a slice of a sort, as in sort(x)[:k] or argsort(x, descending=true)[:k]",
	}
}

// The arguments.
const (
	inputArg = iota
	valuesArg
	indicesArg
)

type program struct {
	*kind.Checked
	sort      kind.StageProgram
	isLargest bool
}

func newProgram(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
	if err := k.RefuseMaskAndDType(options); err != nil {
		return nil, err
	}
	t := operands[inputArg].DType
	if t.Kind() == dtype.Complex {
		return nil, fmt.Errorf("%w: %s does not rank complex numbers: rank their abs or their real parts",
			kind.ErrType, k.Primitive.Name)
	}
	checked, err := kind.Declare(k, operands, t, t, dtype.Int64)
	if err != nil {
		return nil, err
	}
	isLargest := k.Primitive.Name == "topk"
	return &program{checked, order.Plain(t, isLargest), isLargest}, nil
}

func (p *program) GenericVariants() []kind.Variant { return p.sort.GenericVariants() }

func (p *program) Source(v kind.Variant) (string, error) { return p.sort.Source(v) }

func (p *program) NewPlanner() kind.Planner {
	pl := &planner{sort: p.sort.NewStagePlanner(), isLargest: p.isLargest}
	pl.Kernel = p.Kernel
	return pl
}

type planner struct {
	shapes.Dims
	sort      kind.StagePlanner
	isLargest bool

	stage   kind.Stage
	strides [indicesArg + 1][2]int // of each argument, along the keys and along the results
}

// Plan takes the largest as the last ranks of the reversed row, reversed. So of equal elements, the earlier wins.
func (p *planner) Plan(plan *kind.Plan) error {
	n, k := p.Core[0], p.Core[1]
	if k > n {
		return fmt.Errorf("%w: k is %d, but the axis has only %d elements", kind.ErrShape, k, n)
	}

	s := &p.stage
	*s = kind.Stage{Shape: p.Shape, Core: p.Core, Generic: p.Call.Generic, Operands: append(s.Operands[:0], p.Split()...)}
	for arg := range s.Operands {
		o, loop := &s.Operands[arg], min(arg, 1)
		step := o.Along.Strides[0]
		if p.isLargest {
			o.Layout.Offset += (p.Core[loop] - 1) * step
			step = -step
		}
		p.strides[arg][loop] = step
		o.Along = layout.Layout{Shape: p.Core, Strides: p.strides[arg][:]}
	}
	if p.isLargest {
		s.FirstRank = n - k
	}
	s.Operands = append(s.Operands, kind.Operand{DType: dtype.Int64, Scalar: true, Bits: [2]uint64{uint64(n - 1)}})
	return p.sort.PlanStage(plan, s)
}
