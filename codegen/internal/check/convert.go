package check

import (
	"math/big"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// convert gives v a type that promotion chose. A weak integer must fit in it.
func (c *checker) convert(v value, to valueType) value {
	v = keptBelowOne(v, to.DType)
	result := value{valueType: to, traits: v.traitsAs(to), at: v.at, extent: v.extent, shape: v.shape}
	switch {
	case !v.known() || !to.known():
		result.expr = &ir.Var{Typed: typed(to.DType)}
	case v.isConst():
		result.expr = constant(v, to.DType)
	case v.valueType == to:
		return v
	case v.Weak && v.isInteger() && to.isInteger() && v.DType != to.DType:
		result.expr = c.narrow(v.expr, v, to.DType)
	default:
		result.expr = converted(v.expr, to.DType)
	}
	return result
}

// converted changes the type of x, with no check and no rounding to a half type.
func converted(x ir.Expr, to dtype.Type) ir.Expr {
	if x.Type() == to {
		return x
	}
	if z, ok := x.(*ir.Const); ok && z.DType.Kind() == dtype.Complex && to.Kind() == dtype.Complex {
		return &ir.Const{Typed: typed(to), Float: z.Float, Imag: z.Imag}
	}
	// Converting each side keeps c ? 1 : 0.5 out of float64.
	if choice, ok := x.(*ir.Select); ok {
		then, otherwise := converted(choice.Then, to), converted(choice.Else, to)
		return &ir.Select{Typed: typed(to), Cond: choice.Cond, Then: then, Else: otherwise}
	}
	return &ir.Convert{Typed: typed(to), X: x}
}

// narrow converts x, which is the weak integer v or a side of it, with a check of
// its range: now for a constant, at each call for an operand, or else on the device.
func (c *checker) narrow(x ir.Expr, v value, to dtype.Type) ir.Expr {
	switch x := x.(type) {
	case *ir.Const:
		return constant(intConst(integerOf(x), v.at), to)
	case *ir.Select:
		return &ir.Select{Typed: typed(to), Cond: x.Cond, Then: c.narrow(x.Then, v, to), Else: c.narrow(x.Else, v, to)}
	}
	if _, high := integerRange(to); to.Kind() == dtype.Signed && v.magnitude() < float64(high.Int64()) {
		return converted(x, to)
	}
	if v.weakArg > 0 && c.conditional == 0 {
		c.program.Limits = append(c.program.Limits, Limit{v.weakArg - 1, to, v.at, v.ignored})
		return converted(x, to)
	}
	return converted(c.guard(x, to, OutOfRange(v.at, "this integer", to)), to)
}

// guard faults unless the integer x fits in another type too.
func (c *checker) guard(x ir.Expr, within dtype.Type, problem syntax.Problem) ir.Expr {
	low, high := integerRange(x.Type())
	otherLow, otherHigh := integerRange(within)
	if otherLow.Cmp(low) > 0 {
		low = otherLow
	}
	if otherHigh.Cmp(high) < 0 {
		high = otherHigh
	}
	bound := func(n *big.Int) ir.Expr { return constant(intConst(n, problem.Span), x.Type()) }
	return &ir.Guard{Typed: typed(x.Type()), X: x, Min: bound(low), Max: bound(high), Fault: c.fault(problem)}
}

// cast is an explicit conversion, which wraps integers and rounds to half types.
func (c *checker) cast(v value, to dtype.Type) value {
	if v.known() && !v.isConst() {
		v.Weak = false
	}
	if !v.known() || ir.ComputeType(to) == to {
		return c.convert(v, valueType{DType: to})
	}
	// Only a float64 would round twice by going through float32.
	from := dtype.Float32
	if v.DType.Real() == dtype.Float64 {
		from = dtype.Float64
	}
	v = c.convert(keptBelowOne(v, to), valueType{DType: from})
	rounded := &ir.Round{Typed: typed(to), X: v.expr}
	return value{
		valueType: valueType{DType: to}, traits: v.traits, at: v.at, expr: rounded, extent: v.extent, shape: v.shape,
	}
}

// store converts a value for an output of the given type. The store to memory
// rounds a half type, which is too late only if the body reads the value back.
func (c *checker) store(name string, v value, to dtype.Type, readBack bool) value {
	if rule := c.casting(dtype.SameKind); v.known() && to != 0 && !v.castsTo(to, rule) {
		problem := syntax.Problemf(v.at, "cannot store this %s in %q, which is %s", v.valueType, name, to).Because(ErrType)
		if c.Casting != 0 || c.ready != nil {
			panic(refusedBy(rule, problem))
		}
		panic(problem.Hintf("if that is what you mean, convert it: %s(...)", to))
	}
	if ir.ComputeType(to) != to && v.DType != to && (readBack || v.DType.Real() == dtype.Float64) {
		return c.cast(v, to)
	}
	return c.convert(v, valueType{DType: to})
}

// refusedBy blames a conversion's problem on the call's casting rule.
func refusedBy(rule dtype.Casting, problem syntax.Problem) syntax.Problem {
	return problem.Hintf("the casting rule %q does not allow it; a call can set another", rule).Because(ErrType)
}

// truth returns whether v is not zero.
func (c *checker) truth(v value) ir.Expr { return c.convert(v, strongBool).expr }

// constant gives a constant a type.
func constant(v value, to dtype.Type) ir.Expr {
	switch {
	case to == dtype.Bool:
		return &ir.Const{Typed: typed(to), Int: boolConst(v.number() != 0, v.at).integer.Uint64()}
	case to.Kind() >= dtype.Float:
		return &ir.Const{Typed: typed(to), Float: v.number()}
	case v.integer == nil:
		return converted(constant(v, dtype.Float64), to)
	}
	if !fits(v.integer, to) {
		panic(OutOfRange(v.at, v.integer.String(), to).Because(ErrType))
	}
	if v.integer.Sign() < 0 {
		return &ir.Const{Typed: typed(to), Int: uint64(v.integer.Int64())}
	}
	return &ir.Const{Typed: typed(to), Int: v.integer.Uint64()}
}

func integerOf(x *ir.Const) *big.Int {
	if x.DType.Kind() == dtype.Signed {
		return big.NewInt(int64(x.Int))
	}
	return new(big.Int).SetUint64(x.Int)
}

func fits(n *big.Int, t dtype.Type) bool {
	low, high := integerRange(t)
	return n.Cmp(low) >= 0 && n.Cmp(high) <= 0
}

// OutOfRange describes an integer that does not fit in a type.
func OutOfRange(at syntax.Span, what string, t dtype.Type) syntax.Problem {
	low, high := integerRange(t)
	return syntax.Problemf(at, "%s does not fit in %s", what, t).
		Hintf("%s holds %d to %d; convert what it meets to a wider type", t, low, high)
}

func integerRange(t dtype.Type) (low, high *big.Int) {
	unused := 64 - 8*t.Size()
	if t.Kind() == dtype.Signed {
		return big.NewInt(-1 << 63 >> unused), big.NewInt((1<<63 - 1) >> unused)
	}
	return new(big.Int), new(big.Int).SetUint64((1<<64 - 1) >> unused)
}
