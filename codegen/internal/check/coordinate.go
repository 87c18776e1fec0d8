package check

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file has index(axis). Each axis that a body names becomes one more input, which no call gives.

// IndexName is the name of that function.
const IndexName = "index"

// Coordinate is an axis that a body passes to index.
type Coordinate struct {
	Axis     int         // a negative one counts from the end
	At       syntax.Span // its first use
	variable *ir.Var
}

// Along returns the axis among those of a call's shape, or what is wrong if there is none.
func (c Coordinate) Along(shape []int) (int, *syntax.Problem) {
	rank := len(shape)
	if -rank <= c.Axis && c.Axis < rank {
		return (c.Axis + rank) % rank, nil
	}
	return 0, new(syntax.Problemf(c.At,
		"axis %d is out of range for the call, whose shape is %s", c.Axis, layout.Format(shape)).
		Hintf("the operands give the call its axes, apart from any core dimensions; Shape(...) or --shape gives more"))
}

func (c *checker) coordinate(call *syntax.Call) value {
	arg := match([]builtin.Param{{}}, call)[0]
	a, ok := c.expr(arg).affine()
	if !ok || !a.IsConst() || a.Const < -layout.MaxRank || a.Const >= layout.MaxRank {
		panic(syntax.Problemf(arg.Pos(),
			"the axis of index must be a constant from %d to %d", -layout.MaxRank, layout.MaxRank-1).
			Hintf("index(0) is the element's coordinate along the call's first axis, and index(-1) along its last"))
	}
	axis, name := int(a.Const), fmt.Sprint("index ", a.Const)
	if axis < 0 {
		name = fmt.Sprint("index back ", -axis)
	}
	variable, list := c.variable(name, dtype.Int64, single), &c.program.Coordinates
	if !slices.ContainsFunc(*list, func(other Coordinate) bool { return other.Axis == axis }) {
		*list = append(*list, Coordinate{axis, call.Span, variable})
	}
	return value{valueType: weakInt, traits: traits{limit: maxElements, wraps: true}, expr: variable}
}

// addCoordinates adds their arguments, after all that a call gives.
func (p *Program) addCoordinates() {
	for _, c := range p.Coordinates {
		if len(p.Args) == syntax.MaxArgs {
			panic(syntax.Problemf(c.At,
				"each axis of index counts as an argument, and this one is past the limit of %d", syntax.MaxArgs))
		}
		p.Args = append(p.Args, ir.Arg{Var: c.variable, In: true, Coordinate: true})
		if p.Gufunc != nil {
			p.Gufunc.Arrays = append(p.Gufunc.Arrays, nil)
		}
	}
}
