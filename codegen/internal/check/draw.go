package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// refuseFixedDraw refuses normal(0, 1), which is NumPy's way to ask for many numbers and would be just one here.
func refuseFixedDraw(f *builtin.Function, call *syntax.Call, args []value) {
	if f.Rule != builtin.Draw || slices.ContainsFunc(args, func(v value) bool { return !v.isConst() }) {
		return
	}
	form := map[string]string{
		"normal":  "mean + deviation*normal(seed, index(0))",
		"uniform": "low + (high - low)*uniform(seed, index(0))",
	}
	panic(syntax.Problemf(call.Span,
		"%s takes a seed and a counter, so with two constants it gives one number everywhere", f.Name).
		Hintf("give each draw a counter of its own, as in %s", form[f.Name]))
}

// belowOne is the largest number under 1 in each type that a draw is rounded to.
var belowOne = map[dtype.Type]float64{
	dtype.Float16: 1 - 0x1p-11, dtype.BFloat16: 1 - 0x1p-8, dtype.Float32: 1 - 0x1p-24,
}

// keptBelowOne readies v for a type, so that a draw of uniform does not round up to 1 there.
func keptBelowOne(v value, to dtype.Type) value {
	mayBeDraw := v.mayBeUniform && !v.isConst() && v.DType.Kind() == dtype.Float
	if !mayBeDraw || to.Kind() < dtype.Float || dtype.CanCast(v.DType, to, dtype.Safe) {
		return v
	}
	v.expr = ir.BelowOne.Apply(v.DType, v.expr, &ir.Const{Typed: typed(v.DType), Float: belowOne[to.Real()]})
	return v
}
