package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

func (c *checker) expr(expr syntax.Expr) value {
	var v value
	switch e := expr.(type) {
	case *syntax.Name:
		if v = c.name(e); v.isNone {
			panic(syntax.Problemf(e.Span, "None is not a value").Hintf("it only leaves out an optional operand, as in clip(x, 0, None)"))
		}
		if t := c.forced.uses[e]; t != 0 {
			v.at = e.Span
			v = c.load(v, valueType{DType: t}, false)
		}
	case *syntax.Number:
		v = number(e)
	case *syntax.Call:
		v = c.call(e)
	case *syntax.Unary:
		v = c.operator(e.Op, e.Span, c.expr(e.X))
	case *syntax.Conditional:
		v = c.choose(c.expr(e.Cond), e.Then, e.Else)
	case *syntax.Chain:
		switch e.Kind {
		case syntax.Arithmetic:
			v = c.arithmetic(e)
		case syntax.Comparisons:
			v = c.comparisons(e)
		case syntax.Logical:
			v = c.logical(e)
		}
	}
	v.at = expr.Pos()
	return v
}

func number(n *syntax.Number) value {
	switch {
	case n.Int != nil:
		return intConst(n.Int, n.Span)
	case n.Imaginary:
		return imaginary(n.Float)
	}
	return floatConst(n.Float, n.Span)
}

func (c *checker) exprs(list []syntax.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = c.expr(e)
	}
	return values
}

// maybe checks an expression that is evaluated only on a condition.
func (c *checker) maybe(e syntax.Expr) (v value) {
	c.within(func() { v = c.expr(e) })
	return v
}

func (c *checker) name(name *syntax.Name) value {
	b, bound := c.env.get(name.Text)
	if bound && !b.partial {
		return b.value
	}
	// A constant that the body assigns is a variable throughout, so that a loop
	// cannot read the constant in one turn and the variable in the next.
	if v, ok := constants[name.Text]; ok && c.argIndex(name.Text) < 0 && !c.uses.named(name.Text).written {
		return v
	}
	panic(c.unboundName(name, bound))
}

func (c *checker) choose(cond value, then, otherwise syntax.Expr) value {
	a, b := c.maybe(then), c.maybe(otherwise)
	if c.Casting == dtype.No {
		refusePromotion(funcs.Named("where"), []value{cond, a, b}, syntax.Name{Text: "the choice"})
	}
	t := join(a.valueType, b.valueType)
	choice := &ir.Select{Typed: typed(t.DType), Cond: c.truth(cond), Then: c.convert(a, t).expr, Else: c.convert(b, t).expr}
	return value{valueType: t, expr: choice}
}
