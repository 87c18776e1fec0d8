"""A case for each row of codegen/internal/hints/recipes.txt.

x, y and z are vectors with NaN, infinities and the ends of the integers' ranges. u and v are finite vectors, a and b
finite matrices, and i is a vector of indices.
"""
import ctypes
import math
import re

import numpy as np
from scipy import special

from values import INTEGERS, TYPES, answer, encode

REALS = [t for t in TYPES if t != "complex64"]
NUMBERS = [t for t in TYPES if t != "bool"]
LIBM = ctypes.CDLL("libm.so.6")


def c(name, *operands):
    """Calls a function of the C library, in double."""
    function = LIBM[name]
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * len(operands)
    return np.vectorize(function)(*map(double, operands))


def double(x):
    return x.astype(np.float64, casting="safe")


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def ones_in(x, bits):
    return np.array([(int(n) % 2**bits).bit_count() for n in x])


cases = []


def case(row, want, call=None, within="{}", types=TYPES, kind="elements"):
    """Follows the hint for a call, which by default is the row's own, on each type that NumPy has an answer for.

    A $ in the call stands for each of the row's names.
    """
    heads, _, condition = row.partition(" for ")
    names, form = re.match(r"([^(]*)(.*)", heads).groups()
    wants = {}
    for t in types:
        try:
            wants[t] = encode(answer(want, t, globals()))
        except TypeError:
            pass
    assert wants, row
    calls = {name + form + row[len(heads):]: (call or "$" + form.replace(", AXES", "")).replace("$", name) for name in names.split("|")}
    cases.append({"calls": calls, "condition": condition, "within": within, "kind": kind, "wants": wants})


def constant(names, value, within="{}"):
    case(names, f"full(3, {within.format(value)})", within=within, types=["float64"])


def on_rows(*args, types=TYPES, **options):
    """Is a case whose body sees whole vectors and matrices. That is slow to compile, so it leaves out the types of 64 bits."""
    case(*args, **options, types=[t for t in types if t not in ("int64", "float64")], kind="rows")


constant("e for Euler's number", "e")
constant("E for Euler's number", "e")
constant("M_E|math.e|math.E", "e")
constant("Pi|PI|M_PI|CUDART_PI|CUDART_PI_F", "pi")
constant("tau for a full turn", "math.tau", within="1 / {}")
constant("M_PI_2", "1.57079632679489661923", within="1 / {}")
constant("M_PI_4", "0.78539816339744830962")
constant("M_1_PI", "0.31830988618379067154")
constant("M_2_PI", "0.63661977236758134308")
constant("M_2_SQRTPI", "1.12837916709551257390")
constant("Sqrt2|M_SQRT2", "1.41421356237309504880")
constant("M_SQRT1_2", "0.70710678118654752440")
constant("Ln2|M_LN2", "0.69314718055994530942")
constant("Ln10|M_LN10", "2.30258509299404568402")
constant("Log2E|M_LOG2E", "log2(e)")
constant("Log10E|M_LOG10E", "log10(e)")
constant("euler_gamma", "euler_gamma")
constant("Inf|PINF|Infinity|INFINITY|HUGE_VAL|HUGE_VALF", "inf")
constant("NINF", "(-inf)", within="{}**2")
constant("NINF", "-inf")
constant("NaN|NAN", "nan")
constant("NaN()", "nan")
constant("FLT_MAX|MaxFloat32", "float(finfo(float32).max)")
constant("FLT_EPSILON", "float(finfo(float32).eps)")
constant("DBL_MAX|MaxFloat64", "finfo(float64).max")
constant("DBL_EPSILON", "finfo(float64).eps")
constant("INT_MAX|MaxInt32", "iinfo(int32).max", within="2 * {}")
constant("INT_MIN|MinInt32", "iinfo(int32).min")
constant("j for the imaginary unit", "1j", within="2*{}")
case("Inf(x)", "where(x < 0, -inf, inf)", types=INTEGERS)
on_rows("newaxis", "x[:, newaxis]", call="np.$", within="x[:, {}]", types=["int8"])

case("ln(x)", "log(x)")
case("sqr(x)", "square(u)", call="$(u)")
case("np.clip(x, a_min, a_max=a_max)", "clip(x, 1, 3)", call="$(x, a_min=1, a_max=3)")
case("exp10|exp10f|__exp10f|Pow10(x)", "10 ** wide(x)")
case("fix(x)", "trunc(x)")
case("isposinf(x)", "isposinf(x)")
case("isneginf(x)", "isneginf(x)")
case("iscomplex(x)", "iscomplex(x)")
case("isreal(x)", "isreal(x)")
case("logit(x)", "special.logit(double(x))")
case("log_expit|logsigmoid|log_sigmoid(x)", "special.log_expit(double(x))")
case("cot(x)", "cos(wide(u)) / sin(wide(u))", call="$(u)")
case("sec(x)", "1 / cos(wide(x))")
case("csc(x)", "1 / sin(wide(x))")
case("phase|Phase|arg|carg|cargf(x)", "angle(wide(x))")
case("complex(x)", "[complex(n) for n in x]")
case("complex(x, y) for finite numbers", "[complex(re, im) for re, im in zip(double(u), double(v))]", call="$(u, v)")

on_rows("amax(x, AXES)", "amax(x)")
on_rows("amin(x, AXES)", "amin(a, axis=1)", call="$(a, axis=1)")
on_rows("amax|np.max(x, axis, AXES)", "amax(a, 0)", call="$(a, 0)", types=["int8"])
on_rows("amin|np.min(x, axis, AXES)", "amin(a, -1)", call="$(a, -1)", types=["int8"])
on_rows("torch.equal(x, y)", "array_equal(x, u)", call="$(x, u)")
on_rows("matmul|mm(a, b)", "matmul(a, b + b)", call="$(a, b + b)")
on_rows("inner(x, y) for vectors", "inner(u, v)", call="$(u, v)")
on_rows("vdot(x, y) for vectors", "vdot(u, v)", call="$(u, v)", types=NUMBERS)
on_rows("vdot(x, y) for vectors of bools", "vdot(x, y)", types=["bool"])
on_rows("cross(x, y) for vectors of 3", "cross(u, v)", call="$(u, v)")
on_rows("flipud(a)", "flipud(a)")
on_rows("fliplr(a)", "fliplr(a)")
on_rows("take(x, indices) for a vector", "take(x, i)", call="$(x, i)")
on_rows("array|copy(x)", "array([x[2], x[0]])", call="$([x[2], x[0]])")
on_rows("asarray(x)", "asarray(x)")
on_rows("identity(size)", "identity(2)", call="$(2)", types=["int8"])

case("relu(x)", "where(double(x) < 0, 0, x)")
case("softplus(x)", "special.softplus(double(x))")
case("silu|swish(x)", "x / (1 + exp(-double(x)))")
case("gelu(x)", "double(x) / 2 * special.erfc(-double(x) / sqrt(2))")
case("clamp(x, min, max)", "clip(x, 1, 3)", call="$(x, 1, max=3)")
case("clamp|clamp_min(x, min)", "clip(x, 1, None)", call="$(x, min=1)")
case("clamp(x, max=max)", "clip(x, None, 1)", call="x.$(max=1)")
case("mul(x, y)", "x * y")
case("sub(x, y)", "x - y")
case("neg(x)", "-x")
on_rows("torch.var(x)", "var(x, ddof=1)")
on_rows("torch.std(x)", "std(x, ddof=1)")
on_rows("torch.max(x)", "x.max()")
on_rows("torch.min(x)", "x.min()")
case("torch.reciprocal(x)", "1 / wide(x)")
case("torch.sign(x)", "1 * (x > 0) - (x < 0)", types=[*INTEGERS, "float32", "float64"])
case("x.float()", "x.astype(float32)", types=REALS)
case("x.double()", "double(x)")

for name in "exp log log2 log10 sin cos tan".split():
    case(f"{name}f|__{name}f|math.{name}|math.{name.capitalize()}(x)", f"c('{name}', x)")
for name in "sqrt cbrt exp2 expm1 log1p asin acos atan sinh cosh tanh asinh acosh atanh erf erfc".split():
    case(f"{name}f|math.{name}|math.{name.capitalize()}(x)", f"c('{name}', x)")
for name in "copysign hypot atan2".split():
    case(f"{name}f|math.{name}|math.{name.capitalize()}(x, y)", f"c('{name}', x, y)")
# A third is exact in no type, and 255 more overflows a small integer.
AS_FLOAT = "({} + 255) / 3"
for name in "floor ceil trunc".split():
    case(f"{name}f|math.{name.capitalize()}(x)", AS_FLOAT.format(f"c('{name}', x)"), within=AS_FLOAT)
for name in "fmin fmax".split():
    case(f"{name}f(x, y)", AS_FLOAT.format(f"c('{name}', x, y)"), within=AS_FLOAT)
case("fabsf|math.fabs|math.Abs(x)", AS_FLOAT.format("c('fabs', x)"), within=AS_FLOAT)
case("math.log(x, y)", "c('log', x) / c('log', y)")
case("powf|__powf|Pow|math.pow(x, y)", "c('pow', x, y)")
case("roundf|Round(x)", "c('round', x)")
case("roundf|Round(x)", "1 - c('round', u + v)", call="$(u + v)", within="1 - {}", types=["float32"])
case("rintf|nearbyint|nearbyintf|RoundToEven(x)", "c('nearbyint', x)")
case("math.Min(x, y)", "where(isneginf(x) | isneginf(y), -inf, minimum(double(x), y))")
case("math.Max(x, y)", "where(isposinf(x) | isposinf(y), inf, maximum(double(x), y))")
case("fdim|fdimf|Dim(x, y)", "c('fdim', x, y)")
case("fmodf|Mod|math.fmod(x, y)", "c('fmod', x, y)")
case("fmaf|__fmaf_rn|math.fma|math.FMA(x, y, z)", "c('fma', x, y, z)")
case("nextafterf|Nextafter32(x, y)", "(nextafter(float32(u), float32(v)) - float32(u)) * 2**20", call="$(u, v)", within="({} - float32(u)) * 2**20", types=REALS)
case("math.nextafter|math.Nextafter(x, y)", "c('nextafter', u, v) - u", call="$(u, v)", within="{} - u")
case("ldexpf|scalbn|scalbnf|math.ldexp|math.Ldexp(x, exponent)", "ldexp(double(x), 20 * i)", call="$(x, 20 * i)")
case("erfinvf|math.Erfinv(x)", "special.erfinv(double(x))")
case("tgammaf|math.gamma|math.Gamma(x)", "c('tgamma', x)")
case("lgammaf|math.lgamma(x)", "c('lgamma', x)")
case("math.degrees(x)", "degrees(double(x))")
case("math.radians(x)", "radians(double(x))")
case("math.gcd(x, y)", "list(map(math.gcd, x, y))", types=INTEGERS)
case("math.lcm(x, y)", "list(map(math.lcm, x, y))", types=INTEGERS)

case("std::abs(x)", "abs(x)", types=[t for t in TYPES if t != "int8"])
case("std::abs(x) for int8 and int16", "abs(int32(x))", types=["int8"])
case("std::min(x, y)", "list(map(lambda a, b: b if b < a else a, x, y))", types=REALS)
case("std::max(x, y)", "list(map(lambda a, b: b if a < b else a, x, y))", types=REALS)
for name in "isnan isinf isfinite".split():
    case(f"std::{name}(x)", f"{name}(x)", types=REALS)

case("labs|llabs(x)", "abs(x.astype(int64))", types=INTEGERS)
case("fdividef|__fdividef(x, y)", "double(x) / y")
case("saturate|__saturatef(x)", "where(isnan(x), 0, clip(double(x), 0, 1))")
case("rsqrtf(x)", "1 / c('sqrt', x)")
case("normcdff|scipy.stats.norm.cdf(x)", "special.ndtr(double(x))")
case("normcdfinvf|scipy.stats.norm.ppf(x)", "special.ndtri(double(x))")
case("cabs|cabsf(x)", "abs(wide(x))")
case("creal|crealf(x)", "real(x)")
case("cimag|cimagf(x)", "imag(x)")
case("conjf(x)", "conj(x)")
case("popcount(x) for unsigned integers", "ones_in(x, 8)", types=["uint8"])
case("popcount(x) for int32", "ones_in(x, 32)", call="$(int32(x))", types=["int8"])
case("popcount(x) for int64", "ones_in(x, 64)", types=["int64"])
case("__popc|__builtin_popcount(x) for integers", "ones_in(x, 32)", types=INTEGERS)
case("__popcll|__builtin_popcountll(x) for integers", "ones_in(x, 64)", types=INTEGERS)
