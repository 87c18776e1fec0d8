package check

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// unknown stands for an expression whose type is not known yet.
var unknown = &ir.Var{}

// apply checks a use of f, which the user wrote as spelt, over the span at. There is an
// operand for each parameter, which may be None for an optional one.
func (c *checker) apply(f *builtin.Function, args []value, at syntax.Span, spelt syntax.Name) value {
	if folded, ok := foldConstants(f, args, at); ok {
		return folded
	}
	if !c.Gufunc {
		return c.applyToElements(f, args, at, spelt)
	}
	if folded, ok := c.foldAffine(f, args, at); ok {
		return folded
	}
	s := c.broadcast(at, args...)
	v := c.applyToElements(f, args, at, spelt)
	v.shape, v.extent = s, s.extent()
	c.noteImplication(f, args, v.expr)
	return v
}

func (c *checker) applyToElements(f *builtin.Function, args []value, at syntax.Span, spelt syntax.Name) value {
	weak, t := true, traitsOf(f, args)
	for i := range args {
		if v := &args[i]; !v.isNone && !v.known() {
			return value{traits: t, at: at, expr: unknown}
		} else if !v.isNone {
			weak = weak && v.Weak
		}
	}
	c.program.Weight++
	if f.Rule != builtin.Usual {
		args = slices.Clone(args) // which the rules change
	}

	if f.Rule == builtin.Clip {
		f, args = c.clip(f, args)
	}
	if c.Casting == dtype.No {
		refusePromotion(f, args, spelt)
	}
	if f.Rule == builtin.Comparison {
		c.makeComparable(args)
	}
	loop := loopType(f, args, spelt)
	if weak && loop != dtype.Bool {
		loop = wide[loop.Kind()] // a function of weak bools
	}
	limit, mayFail := c.limitOf(f, args)
	var result ir.Expr
	if f.Rule == builtin.Power {
		result = c.power(f, args, loop, spelt)
	} else {
		result = c.inLoop(f, args, loop, spelt)
	}
	if weak && (valueType{DType: loop}).isInteger() {
		t.limit = limit
		result = c.exact(f, result.(*ir.Apply), mayFail && (!t.wraps || f.Rule == builtin.Power), at)
	}
	if gives := result.Type(); weak && gives != dtype.Bool && gives != loop {
		result = converted(result, wide[max(gives.Kind(), dtype.Signed)])
	}
	return value{valueType: valueType{result.Type(), weak || f.Rule == builtin.Draw}, traits: t, at: at, expr: result}
}

// refusePromotion holds a use of f to the casting rule "no". Every other rule allows promotion.
func refusePromotion(f *builtin.Function, args []value, spelt syntax.Name) {
	loop := loopType(f, args, spelt)
	for i, v := range args {
		comparesAsItIs := f.Rule == builtin.Comparison && args[1-i].isInteger() && v.isInteger() && v.DType.Size() == 8
		if f.Params[i].Role == builtin.Joined && !v.castsTo(loop, dtype.No) && !comparesAsItIs {
			panic(refusedBy(dtype.No, syntax.Problemf(v.at, "%s would convert this %s to %s", spelt.Text, v.valueType, loop)))
		}
	}
}

// inLoop converts f's operands for its loop of a type, and applies that.
func (c *checker) inLoop(f *builtin.Function, args []value, t dtype.Type, spelt syntax.Name) *ir.Apply {
	loop := f.Loop(t)
	op := ir.Builtin{Function: f, LoopType: t, Fast: c.FastMath && loop.Fast != ""}
	result := &ir.Apply{Typed: typed(loop.Result(t)), Op: op, Args: make([]ir.Expr, 0, len(args))}
	for i, v := range args {
		p := f.Params[i]
		if p.Role == builtin.Setting && !loop.Reads(i) {
			break
		}
		if v.isNone {
			v = defaultOf(p, t)
		}
		to := operandType(p, v, t, spelt)
		// Otherwise float16(0.1) == 0.1 would be false, where NumPy has it true.
		isCompared := p.Role == builtin.Joined && (f.Rule == builtin.Comparison || f.Rule == builtin.Closeness)
		if ir.ComputeType(to) != to && (f.Rule == builtin.Narrow || isCompared && v.isScalar()) {
			v = c.cast(v, to)
		} else if p.Role == builtin.Bits {
			v = c.bits(v)
		}
		result.Args = append(result.Args, c.convert(v, valueType{DType: to}).expr)
	}
	return result
}

// operandType returns the type that v converts to, as a parameter of the loop for t.
func operandType(p builtin.Param, v value, t dtype.Type, spelt syntax.Name) dtype.Type {
	refuse := func(wanted string) syntax.Problem {
		return syntax.Problemf(v.at, "%s needs %s for %s, not this %s", spelt.Text, wanted, p.Name, v.valueType).
			Because(ErrType)
	}
	switch p.Role {
	case builtin.Truth:
		return dtype.Bool
	case builtin.Whole:
		if !v.castsTo(dtype.Int64, dtype.Safe) {
			panic(refuse("an integer that int64 holds").Hintf("convert it: int64(...)"))
		}
		return dtype.Int64
	case builtin.Bits:
		if v.DType.Kind() >= dtype.Float {
			panic(refuse("an integer").Hintf("it draws from a seed and a counter, not from a range or a mean; " +
				"to convert a whole number, write int64(...)"))
		}
		return dtype.Uint64
	case builtin.Setting:
		if v.DType.Kind() == dtype.Complex {
			panic(refuse("a real number"))
		}
		return t.Real()
	}
	return t
}

var largest = map[dtype.Type]float64{
	dtype.Float16: 0x1.ffcp15, dtype.BFloat16: 0x1.fep127, dtype.Float32: math.MaxFloat32, dtype.Float64: math.MaxFloat64,
}

// defaultOf returns what a parameter that is left out has in the loop for t.
func defaultOf(p builtin.Param, t dtype.Type) value {
	switch p.Default {
	case builtin.Largest:
		return floatConst(largest[t.Real()], syntax.Span{})
	case "-" + builtin.Largest:
		return floatConst(-largest[t.Real()], syntax.Span{})
	case "0", "false":
		return intConst(new(big.Int), syntax.Span{})
	}
	x, _ := strconv.ParseFloat(p.Default, 64) // the table's, so it is a number
	return floatConst(x, syntax.Span{})
}

func (c *checker) applyNamed(name string, at syntax.Span, args ...value) value {
	return c.apply(builtin.Named(name), args, at, syntax.Name{Span: at, Text: name})
}

// wide gives the type that holds weak values of each kind.
var wide = map[dtype.Kind]dtype.Type{
	dtype.Signed: dtype.Int64, dtype.Unsigned: dtype.Uint64, dtype.Float: dtype.Float64, dtype.Complex: dtype.Complex128,
}

// loopType returns the type that f's operands convert to.
func loopType(f *builtin.Function, args []value, spelt syntax.Name) dtype.Type {
	types := make([]valueType, 0, 4)
	for i, v := range args {
		if f.Params[i].Role == builtin.Joined {
			types = append(types, v.valueType)
		}
	}
	// With no operand that has a size, NumPy takes its first loop, so ldexp(1, n) is a float16.
	onlyWeakInt := len(types) == 1 && types[0] == weakInt
	if types == nil || onlyWeakInt && len(args) > 1 && args[1].isInteger() && f.Loop(dtype.Int64) == nil {
		return f.Types()[0]
	}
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
	switch spelt.Text {
	case "^":
		problem = problem.Hintf("^ is exclusive or, on integers; write ** for a power")
	case "&", "|":
		problem = problem.Hintf("%s works on integers and binds tighter than a comparison: "+
			"bracket each one, or write %[1]s%[1]s", spelt.Text)
	}
	panic(problem)
}
