package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// expr checks an expression that must give a number or an array.
func (c *checker) expr(expr syntax.Expr) value { return c.asValue(c.anyExpr(expr)) }

// anyExpr is expr, but that a name, a call or a choice may give a static value.
func (c *checker) anyExpr(expr syntax.Expr) value {
	var v value
	outer := c.widest
	c.widest = single
	switch e := expr.(type) {
	case *syntax.Name:
		v = c.name(e)
		c.widest, v.sources = v.extent, c.sourcesOf(e.Text, v)
		if v.view != nil && v.view.guess != nil {
			v.view.guess.used = true
		}
		if t := c.forced.uses[e]; t != 0 {
			v.at = e.Span
			v = c.load(v, valueType{DType: t}, false)
		}
	case *syntax.Number:
		v = number(e)
	case *syntax.Call:
		v = c.call(c.resolvedCall(e))
	case *syntax.Inlined:
		v = c.inlinedValue(e)
	case *syntax.Index:
		v = c.indexed(e)
	case *syntax.List:
		c.refuseAsRow(e)
		v = c.list(e)
	case *syntax.Unary:
		v = c.not(e.Op, e.Span, c.expr(e.X))
	case *syntax.Conditional:
		v = c.conditionalExpr(e)
	case *syntax.Chain:
		switch e.Kind {
		case syntax.Arithmetic:
			c.refuseAsRow(e)
			v = c.arithmetic(e)
		case syntax.Comparisons:
			v = c.comparisons(e)
		case syntax.Logical:
			v = c.logical(e)
		}
	default:
		v = static(e)
	}
	if c.Gufunc {
		c.widest = v.shape.extent()
		if c.guardsOn(v.shape...) > len(c.guards) {
			panic(syntax.Problemf(expr.Pos(), "the shape of this depends on a part that may not be evaluated").
				Hintf("assign the size or the slice's bound to a name first"))
		}
	}
	v.at, v.extent = expr.Pos(), c.widest
	c.widest = max(outer, c.widest)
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

// maybe checks an expression that is evaluated only where cond has the given truth.
func (c *checker) maybe(e syntax.Expr, truth bool, cond value) value {
	defer c.assume(cond, truth)()
	return c.expr(e)
}

// assume has what is checked until the returned function is called depend on cond's truth.
func (c *checker) assume(cond value, truth bool) (end func()) {
	guards, conditional := len(c.guards), c.conditional
	facts := c.prover.Facts
	c.conditional++
	if cond.extent == single {
		guard := c.truth(cond)
		c.addFacts(guard, truth)
		if !truth {
			guard = ir.Not(guard)
		}
		c.guards = append(c.guards, guard)
	}
	return func() {
		c.guards, c.conditional = c.guards[:guards], conditional
		c.prover.Facts = facts
	}
}

func (c *checker) name(name *syntax.Name) value {
	c.refuseHazards(name)
	b, bound := c.env.get(name.Text)
	if d := c.deferredTo(name.Text); d != nil {
		b = d.binding
	}
	switch {
	case b.needsCopy:
		panic(syntax.Problemf(name.Span, "%q cannot be used here, since %s", name.Text, b.lost).
			Hintf(copyHint))
	case b.lost != "":
		panic(syntax.Problemf(name.Span, "%q cannot be used here, since %s", name.Text, b.lost).
			Hintf(notKeptHint).Because(errNotKept))
	case bound && !b.partial:
		return c.read(name, b)
	}
	if v, ok := c.constantNamed(name.Text); ok {
		return v
	}
	panic(c.unboundName(name, bound))
}

func (c *checker) read(name *syntax.Name, b binding) value {
	if _, isMixed := b.option.(*mixedStatic); isMixed {
		panic(mixedStatics(name))
	}
	if b.extent != single || b.shape != nil {
		c.evaluated = append(c.evaluated, reading{name, b})
	}
	if b.shape != nil {
		return c.readArray(name, b)
	}
	return b.value
}

// constantNamed takes a constant that the body assigns to be a variable throughout, so that a loop
// cannot read the constant in one iteration and the variable in the next.
func (c *checker) constantNamed(name string) (value, bool) {
	v, ok := constants[syntax.AsWritten(name)]
	if !ok || c.argIndex(name) >= 0 || c.uses.named(name).written {
		return value{}, false
	}
	return v, true
}

// choose checks a choice. With picksOne, a condition on numbers gives one side itself, where NumPy's where
// makes a new array.
func (c *checker) choose(cond value, then, otherwise syntax.Expr, picksOne bool) value {
	a, b := c.maybe(then, true, cond), c.maybe(otherwise, false, cond)
	if c.Casting == dtype.No {
		refusePromotion(builtin.Named("where"), []value{cond, a, b}, syntax.Name{Text: "the choice"})
	}
	t := join(a.valueType, b.valueType)
	choice := &ir.Select{Typed: typed(t.DType), Cond: c.truth(cond)}
	choice.Then, choice.Else = c.convert(a, t).expr, c.convert(b, t).expr
	v := value{valueType: t, traits: commonTraits(a, b), expr: choice}
	v.mayBeNumber = mayAllBeNumbers(cond, a, b)
	v.pythonBool = v.pythonBool && picksOne && cond.extent == single
	if picksOne && cond.extent == single {
		v.sources = slices.Concat(a.sources, b.sources)
		a.shape, b.shape = c.chosenShapes(choice.Cond, a.shape, b.shape)
	}
	v.shape = c.broadcast(a.at.To(b.at), cond, a, b)
	return v
}
