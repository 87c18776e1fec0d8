package funcs

import "strings"

var table = []*Function{
	// Arithmetic. Signed overflow is undefined in C, so integers go through helpers that wrap.
	op("+", "add", "the sum; for bools, or", on(bools, "$0 || $1"), on(ints, "wrap_add($0, $1)"), on(floats, "$0 + $1")),
	op("-", "subtract", "the difference", on(ints, "wrap_sub($0, $1)"), on(floats, "$0 - $1")).notBool("write a ^ b"),
	op("*", "multiply", "the product; for bools, and", on(bools, "$0 && $1"), on(ints, "wrap_mul($0, $1)"), on(floats, "$0 * $1")),
	op("/", "divide true_divide", "the quotient, as a float", on(floats, "$0 / $1")).rule(Division),
	op("//", "floor_divide", "the quotient, rounded down; an integer over 0 gives 0",
		on(ints, "int_quotient($0, $1)"), on(floats, "float_quotient($0, $1)")),
	op("%", "remainder mod", "the remainder, with the divisor's sign",
		on(ints, "int_remainder($0, $1)"), on(floats, "float_remainder($0, $1)")),
	{Name: "divmod", Doc: "both a // b and a % b", Inputs: 2, Parts: []string{"floor_divide", "remainder"}},
	fn("fmod", "the remainder, with the dividend's sign", on(ints, "int_fmod($0, $1)"), on(floats, "fmod$f($0, $1)")),
	op("**", "power pow", "a to the power b; an integer to a negative power is an error",
		on(ints, "int_power($0, $1)"), on(floats, "pow$f($0, $1)")).rule(Power),
	op("-", "negative", "the negation", on(ints, "wrap_sub($T(0), $0)"), on(floats, "-$0")).notBool("write ~x"),
	op("+", "positive", "the value itself", on(ints|floats, "$0")).notBool("drop the +"),
	fn("absolute abs", "the magnitude", on(bools, "$0"), on(ints, "int_abs($0)"), on(floats, "fabs$f($0)")),
	math("fabs", "fabs", "the magnitude, as a float"),
	fn("sign", "-1, 0 or 1, and NaN for NaN", on(ints|floats, "sign_of($0)")).notBool("convert it, as in int8(x)"),
	fn("square", "the value times itself", on(ints, "int_power($0, $T(2))"), on(floats, "float_square($0)")),
	fn("fma", "a*b + c, rounded once", on(floats, "fma$f($0, $1, $2)")),
	fn("copysign", "the magnitude of a with the sign of b", on(floats, "copysign$f($0, $1)")),

	// Bits.
	op("&", "bitwise_and", "the bits set in both", on(bools|ints, "$T($0 & $1)")),
	op("|", "bitwise_or", "the bits set in either", on(bools|ints, "$T($0 | $1)")),
	op("^", "bitwise_xor", "the bits set in just one", on(bools|ints, "$T($0 ^ $1)")),
	op("~", "invert bitwise_not bitwise_invert", "the bits flipped", on(bools, "!$0"), on(ints, "$T(~$0)")),
	op("<<", "left_shift bitwise_left_shift", "the bits moved up; a count out of range moves them all out", on(ints, "shift_left($0, $1)")),
	op(">>", "right_shift bitwise_right_shift", "the bits moved down, keeping the sign", on(ints, "shift_right($0, $1)")),

	// Comparisons and logic.
	comparison("<", "less"),
	comparison("<=", "less_equal"),
	comparison(">", "greater"),
	comparison(">=", "greater_equal"),
	comparison("==", "equal"),
	comparison("!=", "not_equal"),
	op("!", "logical_not", "whether the value is zero", on(bools, "!$0")).rule(Logical),
	fn("logical_and", "whether both are not zero", on(bools, "$0 && $1")).rule(Logical),
	fn("logical_or", "whether either is not zero", on(bools, "$0 || $1")).rule(Logical),
	fn("logical_xor", "whether just one is not zero", on(bools, "$0 != $1")).rule(Logical),
	fn("isnan", "whether the value is NaN", on(floats, "is_nan($0)")).rule(Predicate),
	fn("isinf", "whether the value is infinite", on(floats, "fabs$f($0) == infinity()")).rule(Predicate),
	fn("isfinite", "whether the value is neither NaN nor infinite", on(floats, "fabs$f($0) < infinity()")).rule(Predicate),
	fn("signbit", "whether the sign bit is set, as it is in -0.0", on(floats, "sign_bit($0)")).rule(Predicate),

	// Choosing.
	fn("where", "the second operand where the first is not zero, else the third", on(reals|complexes, "$0 ? $1 : $2")).rule(Choice),
	fn("minimum min", "the smaller, and NaN if either is", on(bools|ints, "int_min($0, $1)"), on(floats, "float_min($0, $1)")),
	fn("maximum max", "the larger, and NaN if either is", on(bools|ints, "int_max($0, $1)"), on(floats, "float_max($0, $1)")),
	fn("fmin", "the smaller, ignoring a NaN", on(bools|ints, "int_min($0, $1)"), on(floats, "number_min($0, $1)")),
	fn("fmax", "the larger, ignoring a NaN", on(bools|ints, "int_max($0, $1)"), on(floats, "number_max($0, $1)")),
	fn("clip", "minimum(maximum(x, low), high)",
		on(bools|ints, "int_min(int_max($0, $1), $2)"), on(floats, "float_min(float_max($0, $1), $2)")),

	// Rounding.
	fn("floor", "rounded down", on(bools|ints, "$0"), on(floats, "floor$f($0)")),
	fn("ceil", "rounded up", on(bools|ints, "$0"), on(floats, "ceil$f($0)")),
	fn("trunc", "rounded towards zero", on(bools|ints, "$0"), on(floats, "trunc$f($0)")),
	math("rint", "rint", "rounded to the nearest, with ties to even, as a float"),

	// Roots, exponentials and logarithms.
	math("sqrt", "sqrt", "the square root"),
	math("cbrt", "cbrt", "the cube root"),
	fn("hypot", "sqrt(a*a + b*b), with no needless overflow", on(floats, "float_hypot($0, $1)")),
	math("exp", "exp", "e to the power x"),
	math("exp2", "exp2", "2 to the power x"),
	math("expm1", "expm1", "exp(x) - 1, accurate near 0"),
	math("log", "log", "the natural logarithm"),
	math("log2", "log2", "the logarithm to base 2"),
	math("log10", "log10", "the logarithm to base 10"),
	math("log1p", "log1p", "log(1 + x), accurate near 0"),
	math("erf", "erf", "the error function"),
	math("erfc", "erfc", "1 - erf(x), accurate for large x"),

	// Trigonometry, in radians.
	math("sin", "sin", "the sine"),
	math("cos", "cos", "the cosine"),
	math("tan", "tan", "the tangent"),
	math("arcsin asin", "asin", "the inverse sine"),
	math("arccos acos", "acos", "the inverse cosine"),
	math("arctan atan", "atan", "the inverse tangent"),
	fn("arctan2 atan2", "the angle of the point (b, a), from -pi to pi", on(floats, "atan2$f($0, $1)")),
	math("sinh", "sinh", "the hyperbolic sine"),
	math("cosh", "cosh", "the hyperbolic cosine"),
	math("tanh", "tanh", "the hyperbolic tangent"),
	math("arcsinh asinh", "asinh", "the inverse hyperbolic sine"),
	math("arccosh acosh", "acosh", "the inverse hyperbolic cosine"),
	math("arctanh atanh", "atanh", "the inverse hyperbolic tangent"),
}

func on(types Set, spelling string) Loop { return Loop{types, spelling} }

// fn makes a row from its names, NumPy's first. The spelling tells how many inputs it has.
func fn(names, doc string, loops ...Loop) *Function {
	all := strings.Fields(names)
	f := &Function{Name: all[0], Aliases: all[1:], Doc: doc, Loops: loops}
	for strings.Contains(loops[0].Spelling, "$"+string(rune('0'+f.Inputs))) {
		f.Inputs++
	}
	return f
}

func op(symbol, names, doc string, loops ...Loop) *Function {
	f := fn(names, doc, loops...)
	f.Operator = symbol
	return f
}

func comparison(symbol, name string) *Function {
	return op(symbol, name, "whether a "+symbol+" b", on(reals, "$0 "+symbol+" $1")).rule(Comparison)
}

// math makes the row of a one-input function that C's math library has.
func math(names, inC, doc string) *Function { return fn(names, doc, on(floats, inC+"$f($0)")) }

func (f *Function) rule(r Rule) *Function {
	f.Rule = r
	return f
}

func (f *Function) notBool(hint string) *Function {
	f.NotBool = hint
	return f
}

// MixedOrder spells the sign of a - b for an int64 and a uint64, in either order,
// as an int32. No one type holds both, so comparisons go through this.
const MixedOrder = "mixed_order($0, $1)"
