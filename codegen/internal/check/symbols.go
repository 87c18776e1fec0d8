package check

import (
	"math/big"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file keeps arithmetic on sizes and counters in a form that package prove can reason about.

// maxSymbols is the most that an integer spells out before it goes into a variable.
const maxSymbols = 24

var zero, one = ir.Fixed(0), ir.Fixed(1)

func integerExpr(a ir.Affine) ir.Expr { return &ir.Integer{Typed: typed(dtype.Int64), Affine: a} }

func integer(a ir.Affine, at syntax.Span) value {
	if a.IsConst() {
		return intConst(big.NewInt(a.Const), at)
	}
	return value{valueType: weakInt, at: at, expr: integerExpr(a)}
}

// affine returns a weak integer in that form, if it has it.
func (v value) affine() (ir.Affine, bool) {
	if v.valueType != weakInt {
		return zero, false
	}
	if v.isConst() {
		a := ir.Fixed(v.integer.Int64())
		return a, v.integer.IsInt64() && a.Modest()
	}
	if x, ok := v.expr.(*ir.Integer); ok {
		return x.Affine, true
	}
	return zero, false
}

// isSettled reports whether nothing can change v, so that it needs no variable.
func (v value) isSettled() bool {
	_, isInteger := v.expr.(*ir.Integer)
	return isInteger || v.isConst()
}

// clamped returns any integer as an Affine. One that is beyond every size is brought closer.
func (c *checker) clamped(v value, what string) ir.Affine {
	if v.shape != nil || v.known() && !v.isInteger() {
		panic(syntax.Problemf(v.at, "%s must be one integer, not this %s", what, describe(v)).
			Hintf("%s", integerHint(v)).Because(ErrType))
	}
	if a, ok := v.affine(); ok {
		return a
	}
	if v.isConst() {
		return ir.Fixed(int64(v.integer.Sign()) * ir.MaxSize)
	}
	if a, ok := c.fromParameter(v); ok {
		return a
	}
	x, low := v.expr, int64(-ir.MaxSize)
	if v.DType.Kind() == dtype.Unsigned {
		low = 0
	}
	if v.DType.Size() == 8 {
		bound := func(n int64) ir.Expr { return &ir.Const{Typed: typed(v.DType), Int: uint64(n)} }
		x = ir.Clamp.Apply(v.DType, x, bound(ir.MaxSize), bound(low))
	}
	return c.opaque(converted(x, dtype.Int64), low)
}

func describe(v value) string {
	if v.shape != nil {
		return "array"
	}
	return v.String()
}

func integerHint(v value) string {
	if v.shape != nil {
		return "len(x) is the length of an array"
	}
	return "// divides integers, and int64(...) converts"
}

func (c *checker) opaque(x ir.Expr, low int64) ir.Affine {
	if a, ok := c.onHost(x, low); ok {
		return a
	}
	s := c.prover.Symbol(ir.Opaque, "t", ir.Fixed(low), ir.Fixed(2*ir.MaxSize))
	assign := func() { c.block.Add(&ir.Assign{Var: s.Var, X: x}) }
	if len(c.guards) > 0 && c.mayNeedGuards(x) {
		c.guardsOf[s] = len(c.guards)
		c.guarded(assign)
	} else {
		assign() // a choice needs the shape of the side that it does not take
	}
	return s.Affine()
}

// mayNeedGuards reports whether x has more in it than arithmetic on names.
func (c *checker) mayNeedGuards(x ir.Expr) (needs bool) {
	ir.InspectExpr(x, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Const, *ir.Apply, *ir.Convert, *ir.Select, *ir.Logic:
		case *ir.Var:
			needs = needs || x.DType != 0 && c.variables[*x] != x
		case *ir.Integer:
			needs = needs || c.guardsOn(x.Affine) > 0
		default:
			needs = true
		}
		return !needs
	})
	return needs
}

// guardsOn returns how many of an expression's guards must hold for some sizes to have been computed.
func (c *checker) guardsOn(sizes ...ir.Affine) (n int) {
	for _, size := range sizes {
		for _, t := range size.Terms {
			n = max(n, c.guardsOf[t.Symbol])
			if t.Var == nil {
				n = max(n, c.guardsOn(t.A, t.B))
			}
		}
	}
	return n
}

// limitSymbols keeps slices of slices from growing without end.
func (c *checker) limitSymbols(a ir.Affine) ir.Affine {
	if a.Size() <= maxSymbols {
		return a
	}
	short := c.opaque(integerExpr(a), -2*ir.MaxSize)
	c.prover.NoteValue(short, a)
	return short
}

// affines returns the first and the last of a function's operands, if all are in that form.
func affines(args []value) (a, b ir.Affine, ok bool) {
	a, okA := args[0].affine()
	b, okB := args[len(args)-1].affine()
	return a, b, okA && okB && len(args) <= 2
}

// foldAffine applies a function to weak integers, if the result keeps their form.
func (c *checker) foldAffine(f *builtin.Function, args []value, at syntax.Span) (value, bool) {
	a, b, ok := affines(args)
	if !ok {
		return value{}, false
	}
	if f.Name == "multiply" && a.IsConst() {
		a, b = b, a
	}
	isSmall := b.IsConst() && max(b.Const, -b.Const) <= ir.MaxTimes
	switch {
	case f.Name == "add":
		a = a.Plus(b)
	case f.Name == "subtract":
		a = a.Minus(b)
	case f.Name == "negative":
		a = a.Scale(-1)
	case f.Name == "minimum":
		a = c.prover.Min(a, b)
	case f.Name == "maximum":
		a = c.prover.Max(a, b)
	case f.Name == "multiply" && isSmall:
		a = a.Scale(b.Const)
	case f.Name == "floor_divide" && isSmall && b.Const > 0:
		a = c.prover.Quotient(a, b.Const)
	case f.Name == "remainder" && isSmall && b.Const > 0:
		a = a.PlusTimes(c.prover.Quotient(a, b.Const), -b.Const)
	case f.Name == "multiply" && !b.IsConst() && prove.CanMultiply(a, b):
		a = c.boundedProduct(a, b)
	case f.Name == "floor_divide" && c.isDivisor(b, at):
		a = c.prover.Divide(a, b)
	case f.Name == "remainder" && c.isDivisor(b, at):
		a = c.prover.Remainder(a, b)
	default:
		return value{}, false
	}
	return integer(a, at), a.Modest() && a.Size() <= maxSymbols && a.Magnitude() <= maxLimit
}
