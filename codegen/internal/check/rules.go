package check

import (
	"math"
	"math/big"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has what a builtin.Rule asks for.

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
	order := ir.MixedOrder.Apply(dtype.Int32)
	for _, v := range args {
		order.Args = append(order.Args, converted(v.expr, wide[v.DType.Kind()]))
	}
	args[0], args[1] = value{valueType: valueType{DType: dtype.Int32}, expr: order}, intConst(new(big.Int), args[1].at)
}

// power guards an integer's exponent, and takes NumPy's short cuts for a scalar one,
// which are exact where pow is not.
func (c *checker) power(f *builtin.Function, args []value, loop dtype.Type, spelt syntax.Name) ir.Expr {
	exponent := &args[1]
	if loop.Kind() == dtype.Signed && exponent.DType.Kind() == dtype.Signed {
		problem := syntax.Problemf(exponent.at, "an integer cannot be raised to a negative power").
			Hintf("make the base a float, as in 2.0**n or float32(x)**n")
		if !exponent.isConst() {
			*exponent = c.convert(*exponent, valueType{DType: loop})
			exponent.expr = c.guard(exponent.expr, dtype.Uint64, problem)
		} else if exponent.integer.Sign() < 0 {
			panic(problem)
		}
	}

	// NumPy's function has short cuts for two types, and its operator for the rest too.
	isOperator := spelt.Text == f.Operator
	hasShortCuts := loop == dtype.Float32 || loop == dtype.Float64 || loop.Kind() >= dtype.Float && isOperator
	switch {
	case hasShortCuts && exponent.isConst():
		if name := shortCuts[exponent.number()]; name != "" {
			return c.inLoop(builtin.Named(name), args[:1], loop, spelt)
		}
	case hasShortCuts && exponent.isScalar():
		general := c.inLoop(f, args, loop, spelt)
		var steps []*ir.Assign
		for i, x := range general.Args {
			operand, step := temporary(value{valueType: valueType{DType: loop}, expr: x})
			general.Args[i], steps = operand.expr, append(steps, step...)
		}
		op := ir.ScalarPower
		if loop.Kind() == dtype.Complex {
			op = ir.ComplexScalarPower
		}
		return &ir.Let{Typed: typed(loop), Steps: steps, X: op.Apply(loop, general.Args[0], general.Args[1], general)}
	}
	return c.inLoop(f, args, loop, spelt)
}

var shortCuts = map[float64]string{-1: "reciprocal", 0.5: "sqrt", 1: "positive", 2: "square"}

// bits gives the 64 bits of an integer, in two's complement.
func (c *checker) bits(v value) value {
	if v.isConst() && v.integer.Sign() < 0 {
		v = c.convert(v, valueType{DType: dtype.Int64}) // since a cast refuses a negative constant
	}
	if !v.isConst() {
		v.expr = lowBits(v.expr)
	}
	return c.cast(v, dtype.Uint64)
}

// clip returns the function that is left once bounds that are None are dropped. It
// brings a weak bound that could not bind into an integer x's range.
func (c *checker) clip(f *builtin.Function, args []value) (*builtin.Function, []value) {
	x := args[0]
	low, high := args[1], args[2]
	if x.isInteger() && !x.Weak {
		low, high = c.bound(low, x.DType, -1), c.bound(high, x.DType, 1)
	}
	switch {
	case low.isNone && high.isNone:
		return builtin.Named("positive"), []value{x}
	case low.isNone:
		return builtin.Named("minimum"), []value{x, high}
	case high.isNone:
		return builtin.Named("maximum"), []value{x, low}
	}
	return f, []value{x, low, high}
}

// bound moves a weak integer that is past one end of t's range, the low one for a side
// of -1, to that end. It stays weak, and so must still fit at the other.
func (c *checker) bound(v value, t dtype.Type, side int) value {
	if !v.Weak || !v.isInteger() {
		return v
	}
	low, high := integerRange(t)
	end, inwards := low, "maximum"
	if side > 0 {
		end, inwards = high, "minimum"
	}
	switch {
	case v.isConst() && v.integer.Cmp(end) == side:
		return intConst(end, v.at)
	case v.isConst() || !fits(end, v.DType):
		return v
	}
	bounded := c.applyNamed(inwards, v.at, v, intConst(end, v.at))
	bounded.weakArg, bounded.ignored = v.weakArg, side
	return bounded
}
