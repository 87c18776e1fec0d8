package builtin

import (
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
)

var table = sync.OnceValue(func() []*Function {
	return slices.Concat(arithmetic(), bits(), tests(), choosing(), rounding(), floatParts(), complexParts(),
		exponentials(), trigonometry(), specials(), draws())
})

var x, a, b = input("x", Joined), input("a", Joined), input("b", Joined)

// Signed overflow is undefined in C, so integers go through helpers that wrap.
func arithmetic() []*Function {
	quotient := op("//", "floor_divide", "the quotient, rounded down; an integer over 0 gives 0",
		on(ints, "int_quotient($0, $1)"), on(floats, "float_quotient($0, $1)"))
	remainder := op("%", "remainder mod", "the remainder, with the divisor's sign",
		on(ints, "int_remainder($0, $1)"), on(floats, "float_remainder($0, $1)"))
	return group("Arithmetic",
		op("+", "add", "the sum; for bools, or",
			on(bools, "$0 || $1"), on(ints, "wrap_add($0, $1)"), on(floats|complexes, "$0 + $1")).cheap(floats),
		op("-", "subtract", "the difference", on(ints, "wrap_sub($0, $1)"), on(floats|complexes, "$0 - $1")).
			cheap(floats).notBool("write a ^ b"),
		op("*", "multiply", "the product; for bools, and",
			on(bools, "$0 && $1"), on(ints, "wrap_mul($0, $1)"), on(floats, "$0 * $1"),
			on(complexes, "complex_multiply($0, $1)").fast("plain_product($0, $1)")).cheap(floats),
		op("/", "divide true_divide", "the quotient, as a float",
			on(floats, "$0 / $1"), on(complexes, "complex_divide($0, $1)")).cheap(floats).integersAs(dtype.Float64),
		quotient,
		remainder,
		pair("divmod", "quotient remainder", "both `a // b` and `a % b`", quotient, remainder),
		fn("fmod", "the remainder, with the dividend's sign", on(ints, "int_fmod($0, $1)"), on(floats, "fmod$f($0, $1)")),
		op("**", "power pow", "a to the power b; an integer to a negative power is an error",
			on(ints, "int_power($0, $1)"), on(floats, "pow$f($0, $1)").fast("signed_power($0, $1)"),
			on(complexes, "complex_power($0, $1)")).rule(Power),
		fn("float_power", "a to the power b, in 64 bits", on(f64, "pow($0, $1)"), on(c128, "complex_power($0, $1)")),
		op("-", "negative", "the negation", on(ints, "wrap_sub($T(0), $0)"), on(floats|complexes, "-$0")).
			cheap(floats).notBool("write ~x"),
		op("+", "positive", "the value itself", on(ints|floats|complexes, "$0")).cheap(floats).notBool("drop the +"),
		fn("absolute abs", "the magnitude", on(bools, "$0"), on(ints, "int_abs($0)"), on(floats, "fabs$f($0)")).
			part("complex_abs($0)").cheap(floats),
		math("fabs", "fabs", "the magnitude, as a float").cheap(floats),
		fn("sign", "`x / abs(x)`, and 0 for 0", on(ints|floats, "sign_of($0)"), on(complexes, "complex_sign($0)")).
			notBool("convert it, as in int8(x)"),
		fn("heaviside", "0 where a is negative, 1 where it is positive, and b where it is 0",
			on(floats, "step_at_zero($0, $1)")),
		fn("square", "the value times itself", on(ints, "int_power($0, $T(2))"), on(floats, "float_square($0)"),
			on(complexes, "complex_square($0)")),
		fn("reciprocal", "`1 / x` in the type of x, so 0 for most integers",
			on(ints, "int_reciprocal($0)"), on(floats, "1 / $0"), on(complexes, "complex_reciprocal($0)")).cheap(floats),
		fn("fma", "`a*b + c`, rounded once", on(floats, "fma$f($0, $1, $2)")).cheap(floats),
		fn("gcd", "the greatest common divisor of the magnitudes", on(ints, "int_gcd($0, $1)")).notBool("write a | b"),
		fn("lcm", "the least common multiple of the magnitudes", on(ints, "int_lcm($0, $1)")).notBool("write a & b"),
	)
}

func bits() []*Function {
	return group("Bits",
		op("&", "bitwise_and", "the bits set in both", on(bools|ints, "($T)($0 & $1)")),
		op("|", "bitwise_or", "the bits set in either", on(bools|ints, "($T)($0 | $1)")),
		op("^", "bitwise_xor", "the bits set in just one", on(bools|ints, "($T)($0 ^ $1)")),
		op("~", "invert bitwise_not bitwise_invert", "the bits flipped", on(bools, "!$0"), on(ints, "($T)(~$0)")),
		op("<<", "left_shift bitwise_left_shift", "the bits moved up; a count out of range moves them all out",
			on(ints, "shift_left($0, $1)")),
		op(">>", "right_shift bitwise_right_shift", "the bits moved down, keeping the sign",
			on(ints, "shift_right($0, $1)")),
		fn("bitwise_count", "how many bits are set in the magnitude, as a uint8", on(ints, "count_bits($0)")).
			gives(dtype.Uint8),
	)
}

func tests() []*Function {
	return group("Comparisons and logic",
		comparison("<", "less", "complex_less($0, $1)"),
		comparison("<=", "less_equal", "complex_at_most($0, $1)"),
		comparison(">", "greater", "complex_less($1, $0)"),
		comparison(">=", "greater_equal", "complex_at_most($1, $0)"),
		comparison("==", "equal", "complex_equal($0, $1)"),
		comparison("!=", "not_equal", "!complex_equal($0, $1)"),
		fn("isclose", "whether `abs(a - b) <= atol + rtol*abs(b)` for a finite b, or the two are equal",
			on(floats, "float_close($0, $1, $2, $3, $4)"), on(complexes, "complex_close($0, $1, $2, $3, $4)")).
			takes(a, b, option("rtol", Setting, "1e-05"), option("atol", Setting, "1e-08"), option("equal_nan", Truth, "false")).
			gives(dtype.Bool).integersAs(dtype.Float64).rule(Closeness),
		logical("!", "logical_not", "whether the value is zero", "!$0"),
		logical("", "logical_and", "whether both are not zero", "$0 && $1"),
		logical("", "logical_or", "whether either is not zero", "$0 || $1"),
		logical("", "logical_xor", "whether just one is not zero", "$0 != $1"),
		fn("isnan", "whether the value, or either part of it, is NaN",
			on(reals, "is_nan($0)"), on(complexes, "has_nan($0)")).gives(dtype.Bool),
		fn("isinf", "whether the value, or either part of it, is infinite",
			on(bools|ints, "false"), on(floats, "is_infinite($0)"), on(complexes, "has_infinity($0)")).gives(dtype.Bool),
		fn("isfinite", "whether the value is neither NaN nor infinite",
			on(bools|ints, "true"), on(floats, "is_finite($0)"), on(complexes, "all_finite($0)")).gives(dtype.Bool),
	)
}

func choosing() []*Function {
	extreme := func(names, doc, onInts, onFloats, onComplex string) *Function {
		return fn(names, doc, on(bools|ints, onInts+"($0, $1)"), on(floats, onFloats+"($0, $1)"),
			on(complexes, onComplex+"($0, $1)")).cheap(floats)
	}
	return group("Choosing",
		fn("where", "a where the condition is not zero, else b", on(reals|complexes, "$0 ? $1 : $2")).
			takes(input("condition", Truth), a, b).cheap(floats).rule(Choice),
		extreme("minimum min", "the smaller, and NaN if either is", "int_min", "float_min", "complex_min"),
		extreme("maximum max", "the larger, and NaN if either is", "int_max", "float_max", "complex_max"),
		extreme("fmin", "the smaller, ignoring a NaN", "int_min", "number_min", "complex_number_min"),
		extreme("fmax", "the larger, ignoring a NaN", "int_max", "number_max", "complex_number_max"),
		fn("clip", "`minimum(maximum(x, min), max)`", on(bools|ints, "int_min(int_max($0, $1), $2)"),
			on(floats, "float_min(float_max($0, $1), $2)"), on(complexes, "complex_clip($0, $1, $2)")).
			takes(x, option("min", Joined, "None"), option("max", Joined, "None")).cheap(floats).rule(Clip),
		fn("nan_to_num", "x, with NaN and the infinities replaced in each part", on(bools|ints, "$0"),
			on(floats, "float_to_number($0, $1, $2, $3)"), on(complexes, "complex_to_number($0, $1, $2, $3)")).
			takes(x, keyword("nan", "0"), keyword("posinf", Largest), keyword("neginf", "-"+Largest)).rule(Narrow),
	)
}

func rounding() []*Function {
	return group("Rounding",
		math("floor", "floor", "x rounded down", on(bools|ints, "$0")).cheap(floats),
		math("ceil", "ceil", "x rounded up", on(bools|ints, "$0")).cheap(floats),
		math("trunc", "trunc", "x rounded towards zero", on(bools|ints, "$0")).cheap(floats),
		math("rint", "rint", "x rounded to the nearest whole float, with ties to even",
			on(complexes, "complex_round($0, 0)")).cheap(floats),
		fn("round around", "x rounded to that many decimal places, with ties to even",
			on(bools, "float_round(float($0), $1)").gives(dtype.Float16), on(ints, "int_round($0, $1)"),
			on(floats, "float_round($0, $1)"), on(complexes, "complex_round($0, $1)")).
			takes(x, option("decimals", Whole, "0")),
	)
}

func floatParts() []*Function {
	return group("Parts of a float",
		fn("signbit", "whether the sign bit is set, as it is in -0.0", on(floats, "sign_bit($0)")).gives(dtype.Bool),
		fn("copysign", "the magnitude of a with the sign of b", on(floats, "copysign$f($0, $1)")).cheap(floats),
		pair("modf", "fraction whole", "the parts after and before the point, each with the sign of x",
			fn("modf_fraction", "", on(floats, "fraction_of($0)")), math("modf_whole", "trunc", "").cheap(floats)),
		pair("frexp", "mantissa exponent",
			"a mantissa of magnitude from 0.5 to under 1, and the int32 power of 2 that makes it x",
			fn("frexp_mantissa", "", on(floats, "mantissa_of($0)")),
			fn("frexp_exponent", "", on(floats, "exponent_of($0)")).gives(dtype.Int32)),
		fn("ldexp", "x times 2 to the power of the integer n", on(floats, "times_two_to($0, $1)")).
			takes(x, input("n", Whole)),
		fn("nextafter", "the number next to a on the side of b",
			on(f16|bf16, "next_half<$S>($0, $1)"), on(f32|f64, "nextafter$f($0, $1)")).rule(Narrow),
		fn("spacing", "the step from x to the next number away from zero; for float16, to the next one up",
			on(f16, "float16_spacing($0)"), on(bf16, "bfloat16_spacing($0)"), on(f32|f64, "float_spacing($0)")).
			rule(Narrow),
	)
}

func complexParts() []*Function {
	return group("Parts of a complex number",
		fn("real", "the real part", on(reals, "$0")).part("$0.real").cheap(floats|complexes),
		fn("imag", "the imaginary part", on(reals, "$T(0)")).part("$0.imag").cheap(complexes),
		fn("conjugate conj", "x with its imaginary part negated",
			on(ints|floats, "$0"), on(complexes, "complex_conjugate($0)")).cheap(floats),
		fn("angle", "the angle from the positive real axis, in radians unless deg is true",
			on(bools, "0.0").gives(dtype.Float64), on(floats, "float_angle($T(0), $0, $1)")).
			part("complex_angle($0, $1)").takes(x, option("deg", Truth, "false")).cheap(bools),
	)
}

func exponentials() []*Function {
	return group("Roots, exponentials and logarithms",
		math("sqrt", "sqrt", "the square root", on(complexes, "complex_sqrt($0)")),
		math("rsqrt", "rsqrt", "`1 / sqrt(x)`", inDouble("complex_rsqrt")...),
		math("cbrt", "cbrt", "the cube root"),
		fn("hypot", "`sqrt(a*a + b*b)`, with no needless overflow", on(floats, "float_hypot($0, $1)")),
		math("exp", "exp", "e to the power x", on(complexes, "complex_exp($0)")),
		math("exp2", "exp2", "2 to the power x", on(complexes, "complex_exp2($0)")),
		math("expm1", "expm1", "`exp(x) - 1`, accurate near 0", inDouble("complex_expm1")...),
		math("log", "log", "the natural logarithm", on(complexes, "complex_log($0)")),
		math("log2", "log2", "the logarithm to base 2", inDouble("complex_log2")...),
		math("log10", "log10", "the logarithm to base 10", inDouble("complex_log10")...),
		math("log1p", "log1p", "`log(1 + x)`, accurate near 0", inDouble("complex_log1p")...),
		fn("logaddexp", "`log(exp(a) + exp(b))`, with no needless overflow", on(floats, "log_add_exp($0, $1)")),
		fn("logaddexp2", "`log2(exp2(a) + exp2(b))`, with no needless overflow", on(floats, "log_add_exp2($0, $1)")),
	)
}

func trigonometry() []*Function {
	return group("Trigonometry",
		math("sin", "sin", "the sine of x radians", inDouble("complex_sin")...),
		math("cos", "cos", "the cosine of x radians", inDouble("complex_cos")...),
		math("tan", "tan", "the tangent of x radians", inDouble("complex_tan")...),
		math("arcsin asin", "asin", "the inverse sine", inDouble("complex_asin")...),
		math("arccos acos", "acos", "the inverse cosine", inDouble("complex_acos")...),
		math("arctan atan", "atan", "the inverse tangent", inDouble("complex_atan")...),
		fn("arctan2 atan2", "the angle of the point (b, a), from -pi to pi", on(floats, "atan2$f($0, $1)")),
		math("sinh", "sinh", "the hyperbolic sine", inDouble("complex_sinh")...),
		math("cosh", "cosh", "the hyperbolic cosine", inDouble("complex_cosh")...),
		math("tanh", "tanh", "the hyperbolic tangent", inDouble("complex_tanh")...),
		math("arcsinh asinh", "asinh", "the inverse hyperbolic sine", inDouble("complex_asinh")...),
		math("arccosh acosh", "acosh", "the inverse hyperbolic cosine", inDouble("complex_acosh")...),
		math("arctanh atanh", "atanh", "the inverse hyperbolic tangent", inDouble("complex_atanh")...),
		fn("deg2rad radians", "x degrees in radians", on(floats, "to_radians($0)")),
		fn("rad2deg degrees", "x radians in degrees", on(floats, "to_degrees($0)")),
		fn("sinc", "`sin(pi*x) / (pi*x)`, and 1 for 0",
			on(floats, "float_sinc($0)"), on(complexes, "complex_sinc($0)")).integersAs(dtype.Float64),
	)
}

func specials() []*Function {
	return group("Special functions",
		special("erf", "erf", "the error function"),
		special("erfc", "erfc", "`1 - erf(x)`, accurate for large x"),
		special("erfinv", "erfinv", "the inverse of erf"),
		special("ndtr normcdf", "normcdf", "the probability that a standard normal variable is below x"),
		special("ndtri normcdfinv", "normcdfinv", "the inverse of ndtr"),
		fn("expit sigmoid", "`1 / (1 + exp(-x))`", on(floats, "float_expit($0)")).integersAs(dtype.Float32),
		special("gamma tgamma", "tgamma", "the gamma function, which is the factorial of `x - 1`"),
		special("lgamma gammaln", "lgamma", "`log(abs(gamma(x)))`, with no needless overflow"),
	)
}

func draws() []*Function {
	draw := func(name, doc string) *Function {
		return fn(name, doc, on(ints, "philox_"+name+"($0, $1)")).
			takes(input("seed", Bits), input("counter", Bits)).gives(dtype.Float64).rule(Draw)
	}
	return group("Random numbers",
		draw("uniform", "a float64 that is drawn evenly from 0 to under 1, and depends only on the two integers"),
		draw("normal",
			"a float64 that is drawn from the standard normal distribution, and depends only on the two integers"),
	)
}
