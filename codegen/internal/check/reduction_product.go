package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// Terms are multiplied in groups, and a group can overflow where NumPy's running product does not:
// that of 0, 1, ..., 199 would be 0 times inf. So the state is a mantissa and a power of 2.

func isFloatProduct(op *Kernel, t dtype.Type) bool {
	return op.ready != nil && op.ready.Name == "multiply" && t.Kind() >= dtype.Float
}

// scaleProduct gives such a fold that state.
func scaleProduct(fold *ir.Fold) {
	t := fold.Types[0]
	op := &ir.Program{Body: &ir.Block{}}
	arg := func(name string, t dtype.Type, isOutput bool) *ir.Var {
		v := &ir.Var{Typed: typed(t), Name: name}
		op.Args = append(op.Args, ir.Arg{Var: v, In: !isOutput, Out: isOutput})
		return v
	}
	a, binadeA := arg("a", t, false), arg("a binade", dtype.Int32, false)
	b, binadeB := arg("b", t, false), arg("b binade", dtype.Int32, false)
	product, binade := arg("product", t, true), arg("binade", dtype.Int32, true)

	op.Body.Add(&ir.Assign{Var: product, X: ir.Call("multiply", a, b)})
	parts := scaledTerm(product)
	op.Body.Add(&ir.Assign{Var: binade, X: ir.AddBinades.Apply(dtype.Int32, binadeA, binadeB, parts[1])})
	op.Body.Add(&ir.Assign{Var: product, X: parts[0]})

	fold.Operator, fold.Types = op, []dtype.Type{t, dtype.Int32}
	fold.Operands, fold.Results = []int{0, 1, 2, 3, -1, -1}, []int{4, 5}
}

// scaledTerm returns the parts of the state that has just the term x.
func scaledTerm(x ir.Expr) []ir.Expr {
	return []ir.Expr{ir.WithoutBinade.Apply(x.Type(), x), ir.BinadeOf.Apply(dtype.Int32, x)}
}

// unscaled returns the product that such a fold's state stands for.
func unscaled(fold *ir.Fold) value {
	v := result(fold, 0)
	v.expr = ir.WithBinade.Apply(v.DType, v.expr, result(fold, 1).expr)
	return v
}
