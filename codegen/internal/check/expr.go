package check

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

func (c *checker) expr(expr syntax.Expr) value {
	var v value
	switch e := expr.(type) {
	case *syntax.Name:
		v = c.name(e)
	case *syntax.Number:
		if v = floatConst(e.Float, e.Span); e.Int != nil {
			v = intConst(e.Int, e.Span)
		}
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

func (c *checker) call(call *syntax.Call) value {
	name := call.Func.Text
	f := funcs.Named(name)
	if f == nil {
		return c.conversion(call)
	}
	checkInputs(call, f.Inputs)
	switch {
	case f.Parts != nil:
		panic(syntax.Problemf(call.Span, "%s gives %d results", name, len(f.Parts)).Hintf("assign them all, as in q, r = divmod(a, b)"))
	case f.Rule == funcs.Choice:
		// As in NumPy, an array's condition makes an array of two weak sides.
		cond := c.expr(call.Args[0])
		v := c.choose(cond, call.Args[1], call.Args[2])
		if !cond.known() {
			return c.convert(v, valueType{})
		}
		v.Weak = v.Weak && cond.Weak
		return v
	}
	return c.apply(f, c.exprs(call.Args), call.Span, call.Func)
}

// conversion checks a call whose name is not a function's, and so must be a type's.
func (c *checker) conversion(call *syntax.Call) value {
	name := call.Func.Text
	t, err := dtype.Parse(name)
	if err != nil && !c.hasTypeVar(name) {
		panic(c.unknownFunction(&call.Func, err))
	}
	checkInputs(call, 1)
	if err != nil {
		t = c.typeVars[name].DType
	}
	if t == 0 && c.typeVars != nil {
		panic(syntax.Problemf(call.Func.Span, "no operand gives %s a type", name).Hintf("pass the output, or name a type").Because(ErrType))
	}
	return c.cast(c.expr(call.Args[0]), t)
}

func checkInputs(call *syntax.Call, want int) {
	if len(call.Args) != want {
		panic(syntax.Problemf(call.Span, "%s takes %s, not %d", call.Func.Text, count(want, "operand"), len(call.Args)))
	}
}

func (c *checker) choose(cond value, then, otherwise syntax.Expr) value {
	a, b := c.maybe(then), c.maybe(otherwise)
	t := join(a.valueType, b.valueType)
	choice := &ir.Select{Typed: typed(t.DType), Cond: c.truth(cond), Then: c.convert(a, t).expr, Else: c.convert(b, t).expr}
	return value{valueType: t, expr: choice}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
