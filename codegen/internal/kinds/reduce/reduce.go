// Package reduce is the kind of kernel that takes whole rows, and reduces or scans them. Its body is
// still that of one element, which package passes has cut into the passes that a row needs.
package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind takes the kernels whose arrays all have one core shape, and are used only whole.
var Kind = kind.Kind{
	Name:  "reduce",
	Takes: func(k *check.Kernel, _ kind.CheckOptions) bool { return k.Rowwise() },
	Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
		checked, err := kind.Check(k, operands, options)
		if err != nil {
			return nil, err
		}
		return newProgram(checked), nil
	},
}

type program struct {
	*kind.Checked
	*reduction
}

// reduction is what both planning and rendering need to know of a body.
type reduction struct {
	args    []kind.TypedArg
	weight  int // operations in the body
	passes  *passes.Schedule
	rereads []bool // for each argument, whether several passes load it

	indices    int // the argument that has ReduceAt's, or 0
	indexFault int // the number of the fault for one that is out of range
}

func newProgram(checked *kind.Checked) *program {
	body := checked.Body
	r := &reduction{args: checked.Args, weight: body.Weight, passes: body.Passes, indices: body.Core.Indices}
	for _, arg := range body.Args {
		r.rereads = append(r.rereads, arg.Array && r.passes.Readers(arg.Var) > 1)
	}
	if r.indices > 0 {
		r.indexFault = checked.AddFault("an index of ReduceAt is out of range")
	}
	return &program{checked, r}
}

// InPlace holds for whole rows, since each element is read before the one in its place is written.
func (p *program) InPlace(in, out int, inLayout, outLayout layout.Layout) bool {
	isRow := func(arg int) bool { return arg >= len(p.Kernel.Args) || p.Args[arg].Array }
	return isRow(in) && isRow(out) && slices.Equal(inLayout.Shape, outLayout.Shape) && layout.InStep(inLayout, outLayout)
}

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}, reduction: p.reduction}
	switch k := p.Kernel; {
	case k.IsReduction():
		pl.CoreRule = &builtin{method: k.Method()}
	case len(k.Dims) > 1:
		pl.CoreRule = &shapes.Dims{}
	default:
		pl.CoreRule = &rows{}
	}
	pl.Found().Kernel = p.Kernel
	pl.tiles = tile.NewPlanner(&pl.Iterator, pl)
	pl.generic = kind.Function{Variant: kind.Generic{}, Params: pl.genericParams()}
	return pl
}
