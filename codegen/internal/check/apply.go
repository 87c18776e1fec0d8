package check

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// apply checks a use of f, which the user wrote as spelt, over the span at.
func (c *checker) apply(f *funcs.Function, args []value, at syntax.Span, spelt syntax.Name) value {
	if folded, ok := fold(f, args, at); ok {
		return folded
	}
	if deciding(typesOf(args)) == nil {
		return value{at: at, expr: &ir.Var{}}
	}
	c.program.Weight++
	weak := allWeak(typesOf(args))
	args = slices.Clone(args)

	loop := dtype.Bool
	if f.Rule == funcs.Comparison {
		c.makeComparable(args)
	}
	if f.Rule != funcs.Logical {
		loop = loopType(f, typesOf(args), spelt)
	}
	if weak && loop != dtype.Bool {
		loop = wide[loop.Kind()] // a function of weak bools
	}
	if f.Rule == funcs.Power {
		f, args = c.power(f, args, loop)
	}

	result := &ir.Apply{Typed: typed(loop), Spelling: f.Spelling(loop)}
	for _, arg := range args {
		// Otherwise float16(0.1) == 0.1 would be false, where NumPy has it true.
		if f.Rule == funcs.Comparison && ir.Held(loop) != loop && (arg.Weak || arg.wasWeak) {
			arg = c.cast(arg, loop)
		}
		result.Args = append(result.Args, c.convert(arg, valueType{DType: loop}).expr)
	}
	if f.Rule == funcs.Comparison || f.Rule == funcs.Predicate {
		result.DType = dtype.Bool
	}
	return value{valueType: valueType{result.DType, weak}, at: at, expr: result}
}

func (c *checker) applyNamed(name string, at syntax.Span, args ...value) value {
	return c.apply(funcs.Named(name), args, at, syntax.Name{Span: at, Text: name})
}

// wide gives the type that holds weak values of each kind.
var wide = map[dtype.Kind]dtype.Type{
	dtype.Signed: dtype.Int64, dtype.Unsigned: dtype.Uint64, dtype.Float: dtype.Float64, dtype.Complex: dtype.Complex128,
}

// loopType returns the type that f's operands convert to.
func loopType(f *funcs.Function, types []valueType, spelt syntax.Name) dtype.Type {
	common := join(types...).DType
	if common == dtype.Bool && f.NotBool != "" {
		panic(syntax.Problemf(spelt.Span, "%s is not defined for bools", spelt.Text).Hintf("%s", f.NotBool).Because(ErrType))
	}
	if loop := f.LoopType(deciding(types)); loop != 0 {
		return loop
	}

	var given, known []string
	for _, t := range types {
		given = append(given, t.String())
	}
	for _, t := range f.Types() {
		known = append(known, t.String())
	}
	problem := syntax.Problemf(spelt.Span, "%s is not defined for %s", spelt.Text, strings.Join(given, " and ")).
		Hintf("it works on %s", strings.Join(known, ", ")).Because(ErrType)
	switch {
	case common.Kind() == dtype.Complex:
		problem = problem.Hintf("complex values can be copied, chosen and converted, but have no arithmetic").
			Because(errors.Join(ErrType, errors.ErrUnsupported))
	case spelt.Text == "^":
		problem = problem.Hintf("^ is exclusive or, on integers; write ** for a power")
	case spelt.Text == "&" || spelt.Text == "|":
		problem = problem.Hintf("%s works on integers and binds tighter than a comparison: bracket each one, or write %[1]s%[1]s", spelt.Text)
	}
	panic(problem)
}

// makeComparable rewrites two integers so that they meet in a type that holds both.
func (c *checker) makeComparable(args []value) {
	if !args[0].isInteger() || !args[1].isInteger() {
		if args[0].DType != dtype.Bool && args[1].DType != dtype.Bool {
			return
		}
	}
	for i, v := range args {
		other := args[1-i]
		if !v.Weak || !v.isInteger() {
			continue
		}
		switch {
		case v.isConst() && other.isInteger() && fits(v.integer, other.DType):
			args[i] = c.convert(v, valueType{DType: other.DType})
		case v.isConst() && !fits(v.integer, v.DType):
			args[i] = floatConst(math.Inf(v.integer.Sign()), v.at)
		default:
			args[i] = c.convert(v, valueType{DType: v.DType})
		}
	}
	if !args[0].isInteger() || !args[1].isInteger() || join(typesOf(args)...).isInteger() {
		return
	}
	order := &ir.Apply{Typed: typed(dtype.Int32), Spelling: funcs.MixedOrder}
	for _, v := range args {
		order.Args = append(order.Args, converted(v.expr, wide[v.DType.Kind()]))
	}
	args[0], args[1] = value{valueType: valueType{DType: dtype.Int32}, expr: order}, intConst(new(big.Int), args[1].at)
}

// power guards an integer's exponent. For a float it takes NumPy's short cuts,
// which are exact where pow is not.
func (c *checker) power(f *funcs.Function, args []value, loop dtype.Type) (*funcs.Function, []value) {
	base, exponent := args[0], args[1]
	if loop.Kind() == dtype.Float && exponent.isConst() {
		switch exponent.number() {
		case 1:
			return funcs.Named("positive"), args[:1]
		case 2:
			return funcs.Named("square"), args[:1]
		case 0.5:
			return funcs.Named("sqrt"), args[:1]
		case -1:
			return funcs.Named("divide"), []value{floatConst(1, base.at), base}
		}
	}
	if loop.Kind() != dtype.Signed || exponent.DType.Kind() != dtype.Signed {
		return f, args
	}
	problem := syntax.Problemf(exponent.at, "an integer cannot be raised to a negative power").
		Hintf("make the base a float, as in 2.0**n or float32(x)**n")
	if !exponent.isConst() {
		exponent = c.convert(exponent, valueType{DType: loop})
		exponent.expr = c.guard(exponent.expr, dtype.Uint64, problem)
	} else if exponent.integer.Sign() < 0 {
		panic(problem)
	}
	return f, []value{base, exponent}
}
