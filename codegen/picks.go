package codegen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/dtype"
)

// Picks lists the kernels that pick out elements by rank or by index. A body cannot call them.
func Picks() []Function {
	var list []Function
	for _, p := range builtin.Picks() {
		list = append(list, describePick(&p))
	}
	return list
}

func describePick(p *builtin.Pick) Function {
	types := slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return p.Ranking != 0 && t.Kind() == dtype.Complex })
	return Function{Name: p.Name, Group: "Picking elements", Inputs: p.Inputs, Outputs: p.Outputs, Types: types, Doc: p.Doc}
}

func (p *Program) planTopK(call Call, into *Launch) error {
	for i, o := range call.Operands {
		if len(call.Core) != 2 || o.Scalar || len(o.Along.Strides) != 1 || !slices.Equal(o.Along.Shape, call.Core[min(i, 1):][:1]) {
			return errors.New("each operand must have an axis along its argument's core dimension, of that size")
		}
	}
	n, k := call.Core[0], call.Core[1]
	if k > n {
		return fmt.Errorf("%w: k is %d, but the axis has only %d elements", ErrShape, k, n)
	}
	return into.planned.PlanTopK(&p.planned, call.Shape, n, k, into.operands)
}
