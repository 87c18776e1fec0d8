// Code generated from the table of functions by go generate; DO NOT EDIT.

package ufunc

import "github.com/gpuelem/gpuelem/elemwise"

// Arithmetic.
var (
	// Add takes (a, b), and gives the sum; for bools, or.
	Add = elemwise.Ufunc("add")

	// Subtract takes (a, b), and gives the difference.
	Subtract = elemwise.Ufunc("subtract")

	// Multiply takes (a, b), and gives the product; for bools, and.
	Multiply = elemwise.Ufunc("multiply")

	// Divide takes (a, b), and gives the quotient, as a float.
	Divide = elemwise.Ufunc("divide")
	// TrueDivide is [Divide].
	TrueDivide = Divide

	// FloorDivide takes (a, b), and gives the quotient, rounded down; an integer over 0 gives 0.
	FloorDivide = elemwise.Ufunc("floor_divide")

	// Remainder takes (a, b), and gives the remainder, with the divisor's sign.
	Remainder = elemwise.Ufunc("remainder")
	// Mod is [Remainder].
	Mod = Remainder

	// Divmod takes (a, b), and gives both a // b and a % b.
	Divmod = elemwise.Ufunc("divmod")

	// Fmod takes (a, b), and gives the remainder, with the dividend's sign.
	Fmod = elemwise.Ufunc("fmod")

	// Power takes (a, b), and gives a to the power b; an integer to a negative power is an error.
	Power = elemwise.Ufunc("power")
	// Pow is [Power].
	Pow = Power

	// FloatPower takes (a, b), and gives a to the power b, in 64 bits.
	FloatPower = elemwise.Ufunc("float_power")

	// Negative takes (x), and gives the negation.
	Negative = elemwise.Ufunc("negative")

	// Positive takes (x), and gives the value itself.
	Positive = elemwise.Ufunc("positive")

	// Absolute takes (x), and gives the magnitude.
	Absolute = elemwise.Ufunc("absolute")
	// Abs is [Absolute].
	Abs = Absolute

	// Fabs takes (x), and gives the magnitude, as a float.
	Fabs = elemwise.Ufunc("fabs")

	// Sign takes (x), and gives x / abs(x), and 0 for 0.
	Sign = elemwise.Ufunc("sign")

	// Heaviside takes (a, b), and gives 0 where a is negative, 1 where it is positive, and b where it is 0.
	Heaviside = elemwise.Ufunc("heaviside")

	// Square takes (x), and gives the value times itself.
	Square = elemwise.Ufunc("square")

	// Reciprocal takes (x), and gives 1 / x in the type of x, so 0 for most integers.
	Reciprocal = elemwise.Ufunc("reciprocal")

	// Fma takes (a, b, c), and gives a*b + c, rounded once.
	Fma = elemwise.Ufunc("fma")

	// Gcd takes (a, b), and gives the greatest common divisor of the magnitudes.
	Gcd = elemwise.Ufunc("gcd")

	// Lcm takes (a, b), and gives the least common multiple of the magnitudes.
	Lcm = elemwise.Ufunc("lcm")
)

// Bits.
var (
	// BitwiseAnd takes (a, b), and gives the bits set in both.
	BitwiseAnd = elemwise.Ufunc("bitwise_and")

	// BitwiseOr takes (a, b), and gives the bits set in either.
	BitwiseOr = elemwise.Ufunc("bitwise_or")

	// BitwiseXor takes (a, b), and gives the bits set in just one.
	BitwiseXor = elemwise.Ufunc("bitwise_xor")

	// Invert takes (x), and gives the bits flipped.
	Invert = elemwise.Ufunc("invert")
	// BitwiseNot is [Invert].
	BitwiseNot = Invert
	// BitwiseInvert is [Invert].
	BitwiseInvert = Invert

	// LeftShift takes (a, b), and gives the bits moved up; a count out of range moves them all out.
	LeftShift = elemwise.Ufunc("left_shift")
	// BitwiseLeftShift is [LeftShift].
	BitwiseLeftShift = LeftShift

	// RightShift takes (a, b), and gives the bits moved down, keeping the sign.
	RightShift = elemwise.Ufunc("right_shift")
	// BitwiseRightShift is [RightShift].
	BitwiseRightShift = RightShift

	// BitwiseCount takes (x), and gives how many bits are set in the magnitude, as a uint8.
	BitwiseCount = elemwise.Ufunc("bitwise_count")
)

// Comparisons and logic.
var (
	// Less takes (a, b), and gives whether a < b.
	Less = elemwise.Ufunc("less")

	// LessEqual takes (a, b), and gives whether a <= b.
	LessEqual = elemwise.Ufunc("less_equal")

	// Greater takes (a, b), and gives whether a > b.
	Greater = elemwise.Ufunc("greater")

	// GreaterEqual takes (a, b), and gives whether a >= b.
	GreaterEqual = elemwise.Ufunc("greater_equal")

	// Equal takes (a, b), and gives whether a == b.
	Equal = elemwise.Ufunc("equal")

	// NotEqual takes (a, b), and gives whether a != b.
	NotEqual = elemwise.Ufunc("not_equal")

	// Isclose takes (a, b, rtol=1e-05, atol=1e-08, equal_nan=false), and gives whether abs(a - b) <= atol + rtol*abs(b) for a finite b, or the two are equal.
	Isclose = elemwise.Ufunc("isclose")

	// LogicalNot takes (x), and gives whether the value is zero.
	LogicalNot = elemwise.Ufunc("logical_not")

	// LogicalAnd takes (a, b), and gives whether both are not zero.
	LogicalAnd = elemwise.Ufunc("logical_and")

	// LogicalOr takes (a, b), and gives whether either is not zero.
	LogicalOr = elemwise.Ufunc("logical_or")

	// LogicalXor takes (a, b), and gives whether just one is not zero.
	LogicalXor = elemwise.Ufunc("logical_xor")

	// Isnan takes (x), and gives whether the value, or either part of it, is NaN.
	Isnan = elemwise.Ufunc("isnan")

	// Isinf takes (x), and gives whether the value, or either part of it, is infinite.
	Isinf = elemwise.Ufunc("isinf")

	// Isfinite takes (x), and gives whether the value is neither NaN nor infinite.
	Isfinite = elemwise.Ufunc("isfinite")
)

// Choosing.
var (
	// Where takes (condition, a, b), and gives a where the condition is not zero, else b.
	Where = elemwise.Ufunc("where")

	// Minimum takes (a, b), and gives the smaller, and NaN if either is.
	Minimum = elemwise.Ufunc("minimum")

	// Maximum takes (a, b), and gives the larger, and NaN if either is.
	Maximum = elemwise.Ufunc("maximum")

	// Fmin takes (a, b), and gives the smaller, ignoring a NaN.
	Fmin = elemwise.Ufunc("fmin")

	// Fmax takes (a, b), and gives the larger, ignoring a NaN.
	Fmax = elemwise.Ufunc("fmax")

	// Clip takes (x, min=None, max=None), and gives minimum(maximum(x, min), max).
	Clip = elemwise.Ufunc("clip")

	// NanToNum takes (x, nan=0, posinf=largest, neginf=-largest), and gives x, with NaN and the infinities replaced in each part.
	NanToNum = elemwise.Ufunc("nan_to_num")
)

// Rounding.
var (
	// Floor takes (x), and gives x rounded down.
	Floor = elemwise.Ufunc("floor")

	// Ceil takes (x), and gives x rounded up.
	Ceil = elemwise.Ufunc("ceil")

	// Trunc takes (x), and gives x rounded towards zero.
	Trunc = elemwise.Ufunc("trunc")

	// Rint takes (x), and gives x rounded to the nearest whole float, with ties to even.
	Rint = elemwise.Ufunc("rint")

	// Round takes (x, decimals=0), and gives x rounded to that many decimal places, with ties to even.
	Round = elemwise.Ufunc("round")
	// Around is [Round].
	Around = Round
)

// Parts of a float.
var (
	// Signbit takes (x), and gives whether the sign bit is set, as it is in -0.0.
	Signbit = elemwise.Ufunc("signbit")

	// Copysign takes (a, b), and gives the magnitude of a with the sign of b.
	Copysign = elemwise.Ufunc("copysign")

	// Modf takes (x), and gives the parts after and before the point, each with the sign of x.
	Modf = elemwise.Ufunc("modf")

	// Frexp takes (x), and gives a mantissa of magnitude from 0.5 to under 1, and the int32 power of 2 that makes it x.
	Frexp = elemwise.Ufunc("frexp")

	// Ldexp takes (x, n), and gives x times 2 to the power of the integer n.
	Ldexp = elemwise.Ufunc("ldexp")

	// Nextafter takes (a, b), and gives the number next to a on the side of b.
	Nextafter = elemwise.Ufunc("nextafter")

	// Spacing takes (x), and gives the step from x to the next number away from zero; for float16, to the next one up.
	Spacing = elemwise.Ufunc("spacing")
)

// Parts of a complex number.
var (
	// Real takes (x), and gives the real part.
	Real = elemwise.Ufunc("real")

	// Imag takes (x), and gives the imaginary part.
	Imag = elemwise.Ufunc("imag")

	// Conjugate takes (x), and gives x with its imaginary part negated.
	Conjugate = elemwise.Ufunc("conjugate")
	// Conj is [Conjugate].
	Conj = Conjugate

	// Angle takes (x, deg=false), and gives the angle from the positive real axis, in radians unless deg is true.
	Angle = elemwise.Ufunc("angle")
)

// Roots, exponentials and logarithms.
var (
	// Sqrt takes (x), and gives the square root.
	Sqrt = elemwise.Ufunc("sqrt")

	// Rsqrt takes (x), and gives 1 / sqrt(x).
	Rsqrt = elemwise.Ufunc("rsqrt")

	// Cbrt takes (x), and gives the cube root.
	Cbrt = elemwise.Ufunc("cbrt")

	// Hypot takes (a, b), and gives sqrt(a*a + b*b), with no needless overflow.
	Hypot = elemwise.Ufunc("hypot")

	// Exp takes (x), and gives e to the power x.
	Exp = elemwise.Ufunc("exp")

	// Exp2 takes (x), and gives 2 to the power x.
	Exp2 = elemwise.Ufunc("exp2")

	// Expm1 takes (x), and gives exp(x) - 1, accurate near 0.
	Expm1 = elemwise.Ufunc("expm1")

	// Log takes (x), and gives the natural logarithm.
	Log = elemwise.Ufunc("log")

	// Log2 takes (x), and gives the logarithm to base 2.
	Log2 = elemwise.Ufunc("log2")

	// Log10 takes (x), and gives the logarithm to base 10.
	Log10 = elemwise.Ufunc("log10")

	// Log1p takes (x), and gives log(1 + x), accurate near 0.
	Log1p = elemwise.Ufunc("log1p")

	// Logaddexp takes (a, b), and gives log(exp(a) + exp(b)), with no needless overflow.
	Logaddexp = elemwise.Ufunc("logaddexp")

	// Logaddexp2 takes (a, b), and gives log2(exp2(a) + exp2(b)), with no needless overflow.
	Logaddexp2 = elemwise.Ufunc("logaddexp2")
)

// Trigonometry.
var (
	// Sin takes (x), and gives the sine of x radians.
	Sin = elemwise.Ufunc("sin")

	// Cos takes (x), and gives the cosine of x radians.
	Cos = elemwise.Ufunc("cos")

	// Tan takes (x), and gives the tangent of x radians.
	Tan = elemwise.Ufunc("tan")

	// Arcsin takes (x), and gives the inverse sine.
	Arcsin = elemwise.Ufunc("arcsin")
	// Asin is [Arcsin].
	Asin = Arcsin

	// Arccos takes (x), and gives the inverse cosine.
	Arccos = elemwise.Ufunc("arccos")
	// Acos is [Arccos].
	Acos = Arccos

	// Arctan takes (x), and gives the inverse tangent.
	Arctan = elemwise.Ufunc("arctan")
	// Atan is [Arctan].
	Atan = Arctan

	// Arctan2 takes (a, b), and gives the angle of the point (b, a), from -pi to pi.
	Arctan2 = elemwise.Ufunc("arctan2")
	// Atan2 is [Arctan2].
	Atan2 = Arctan2

	// Sinh takes (x), and gives the hyperbolic sine.
	Sinh = elemwise.Ufunc("sinh")

	// Cosh takes (x), and gives the hyperbolic cosine.
	Cosh = elemwise.Ufunc("cosh")

	// Tanh takes (x), and gives the hyperbolic tangent.
	Tanh = elemwise.Ufunc("tanh")

	// Arcsinh takes (x), and gives the inverse hyperbolic sine.
	Arcsinh = elemwise.Ufunc("arcsinh")
	// Asinh is [Arcsinh].
	Asinh = Arcsinh

	// Arccosh takes (x), and gives the inverse hyperbolic cosine.
	Arccosh = elemwise.Ufunc("arccosh")
	// Acosh is [Arccosh].
	Acosh = Arccosh

	// Arctanh takes (x), and gives the inverse hyperbolic tangent.
	Arctanh = elemwise.Ufunc("arctanh")
	// Atanh is [Arctanh].
	Atanh = Arctanh

	// Deg2rad takes (x), and gives x degrees in radians.
	Deg2rad = elemwise.Ufunc("deg2rad")
	// Radians is [Deg2rad].
	Radians = Deg2rad

	// Rad2deg takes (x), and gives x radians in degrees.
	Rad2deg = elemwise.Ufunc("rad2deg")
	// Degrees is [Rad2deg].
	Degrees = Rad2deg

	// Sinc takes (x), and gives sin(pi*x) / (pi*x), and 1 for 0.
	Sinc = elemwise.Ufunc("sinc")
)

// Special functions.
var (
	// Erf takes (x), and gives the error function.
	Erf = elemwise.Ufunc("erf")

	// Erfc takes (x), and gives 1 - erf(x), accurate for large x.
	Erfc = elemwise.Ufunc("erfc")

	// Erfinv takes (x), and gives the inverse of erf.
	Erfinv = elemwise.Ufunc("erfinv")

	// Ndtr takes (x), and gives the probability that a standard normal variable is below x.
	Ndtr = elemwise.Ufunc("ndtr")
	// Normcdf is [Ndtr].
	Normcdf = Ndtr

	// Ndtri takes (x), and gives the inverse of ndtr.
	Ndtri = elemwise.Ufunc("ndtri")
	// Normcdfinv is [Ndtri].
	Normcdfinv = Ndtri

	// Expit takes (x), and gives 1 / (1 + exp(-x)).
	Expit = elemwise.Ufunc("expit")
	// Sigmoid is [Expit].
	Sigmoid = Expit

	// Gamma takes (x), and gives the gamma function, which is the factorial of x - 1.
	Gamma = elemwise.Ufunc("gamma")
	// Tgamma is [Gamma].
	Tgamma = Gamma

	// Lgamma takes (x), and gives log(abs(gamma(x))), with no needless overflow.
	Lgamma = elemwise.Ufunc("lgamma")
	// Gammaln is [Lgamma].
	Gammaln = Lgamma
)

// Random numbers.
var (
	// Uniform takes (seed, counter), and gives a float64 that is drawn evenly from 0 to under 1, and depends only on the two integers.
	Uniform = elemwise.Ufunc("uniform")

	// Normal takes (seed, counter), and gives a float64 that is drawn from the standard normal distribution, and depends only on the two integers.
	Normal = elemwise.Ufunc("normal")
)
