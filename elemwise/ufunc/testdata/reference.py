"""The right answers for generate.py: NumPy's, but for the departures in docs/language.md.

Functions that NumPy lacks come from mpmath, with SciPy's result types and C's special values.
"""
from fractions import Fraction
from math import copysign, inf, isinf, isnan, nan

import ml_dtypes
import mpmath as mp
import numpy as np

from values import BF16, join

mp.mp.prec = 120


def nearest(x, t):
    """Rounds an mpmath number to t, by way of a long double, which has no subnormals to round twice."""
    mantissa, exponent = mp.frexp(x)
    return np.ldexp(np.longdouble(int(mp.ldexp(mantissa, 64))), max(-9999, min(int(exponent) - 64, 9999))).astype(t)


def special(f, edges=lambda x: None):
    """Makes an array function of mpmath's f, with edges giving the values that it lacks."""

    def apply(x):
        if x.dtype.kind == "c":
            raise TypeError
        t = x.dtype if x.dtype.kind == "f" else np.result_type(x.dtype, "f")
        values = x.astype(t).astype("d").tolist()
        return np.array([v if isnan(v) else e if (e := edges(v)) is not None else nearest(f(mp.mpf(v)), t) for v in values]).astype(t)

    return apply


def ndtri(p):
    tail = min(p, 1 - p)
    if tail > 1e-9:
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)
    return mp.sign(0.5 - p) * mp.findroot(lambda x: mp.log(mp.ncdf(x) / tail), -mp.sqrt(-2 * mp.log(tail)))


def is_pole(x):
    return isinf(x) or x <= 0 and x == int(x)


def fma(a, b, c):
    if a.dtype.kind == "c":
        raise TypeError
    t = np.sqrt(a).dtype
    a, b, c = (x.astype(t).astype("g") for x in (a, b, c))
    out = a * b + c  # right for zeros and for what is not finite
    for i in np.flatnonzero(np.isfinite(out) & (a * b != 0)):
        exact = Fraction(*a[i].as_integer_ratio()) * Fraction(*b[i].as_integer_ratio()) + Fraction(*c[i].as_integer_ratio())
        with mp.workprec(5000):
            out[i] = nearest(mp.mpf(exact.numerator) / exact.denominator, "g") if exact else 0
            if exact and int(np.ldexp(np.frexp(out[i])[0], 64)) % 2 == 0 and Fraction(*out[i].as_integer_ratio()) != exact:
                out[i] = np.nextafter(out[i], 2 * out[i])  # rounds to odd, so that the next rounding sees no false tie
    return out.astype(t if t.itemsize > 2 else "f").astype(t)


def rsqrt(x):
    root = np.sqrt(x.astype(np.result_type(x.dtype, "f")) if x.dtype.kind == "c" else x.astype("g"))
    if x.dtype.kind != "c":
        return (1 / root).astype(np.sqrt(x).dtype)
    edge = join(np.where(x == 0, inf, 0), np.copysign(0, -x.imag), x.dtype)
    return np.where((x == 0) | np.isinf(x), edge, np.reciprocal(root))


def with_ordered_zeros(f, sign_is_set):
    """NumPy's choice between two zeros depends on the machine."""

    def apply(a, b):
        out = f(a, b)
        if out.dtype.kind != "f":
            return out
        return np.where((a == 0) & (b == 0), np.where(sign_is_set(np.signbit(a), np.signbit(b)), -0.0, 0.0), out).astype(out.dtype)

    return apply


minimum, fmin = (with_ordered_zeros(f, np.logical_or) for f in (np.minimum, np.fmin))
maximum, fmax = (with_ordered_zeros(f, np.logical_and) for f in (np.maximum, np.fmax))


def clip(x, min=None, max=None):
    out = np.clip(x, min, max)
    if out.dtype.kind != "f":
        return out
    low, high = -inf if min is None else min, inf if max is None else max
    return np.where(out == 0, minimum(maximum(x, np.asarray(low, out.dtype)), np.asarray(high, out.dtype)), out)


def saturating_round(x, decimals=0):
    out = np.round(x, decimals)
    if out.dtype.kind not in "iu" or decimals >= 0:
        return out
    info = np.iinfo(out.dtype)
    return np.array([min(max(int(v), info.min), info.max) for v in np.round(x.astype("d"), decimals).tolist()], out.dtype)


def log1p(x):
    """In long double, replaces NumPy's complex log1p, which forms 1 + x."""
    if x.dtype != "G":
        return np.log1p(x)
    small = np.log1p(x.real * (2 + x.real) + x.imag * x.imag) / 2
    return join(np.where(np.abs(x) < 0.5, small, np.log(join(1 + x.real, x.imag, "G")).real), np.arctan2(x.imag, 1 + x.real), "G")


def expm1(x):
    """In long double, replaces the inf * 0 that NumPy's complex expm1 meets on the real axis."""
    out = np.expm1(x)
    return np.where((x.imag == 0) & np.isfinite(x), join(out.real, x.imag, "G"), out) if x.dtype == "G" else out


def saturated(low, high):
    return lambda x: low if x < -40 else high if x > 40 else None


NAMES = vars(np) | {
    "minimum": minimum, "maximum": maximum, "fmin": fmin, "fmax": fmax, "clip": clip, "round": saturating_round,
    "fma": fma, "rsqrt": rsqrt, "log1p": log1p, "expm1": expm1,
    "erf": special(mp.erf, lambda x: x if x == 0 else saturated(-1, 1)(x)),
    "erfc": special(mp.erfc, saturated(2, 0)),
    "erfinv": special(mp.erfinv, lambda x: x if x == 0 else x * inf if abs(x) == 1 else nan if abs(x) > 1 else None),
    "ndtr": special(mp.ncdf, saturated(0, 1)),
    "ndtri": special(ndtri, lambda p: {0: -inf, 0.5: 0, 1: inf}.get(p, None if 0 < p < 1 else nan)),
    "expit": special(lambda x: 1 / (1 + mp.exp(-x)), lambda x: None if abs(x) < 800 else float(x > 0)),
    "gamma": special(mp.gamma, lambda x: copysign(inf, x) if x == 0 or x > 200 else nan if is_pole(x) else None),
    "lgamma": special(lambda x: mp.loggamma(x).real, lambda x: inf if is_pole(x) else 0 if x in (1, 2) else None),
}

# NumPy rounds these to a half type between their steps, and gpuelem only at the end.
SEVERAL_STEPS = ("round", "sinc", "angle", "isclose(a, b, 0.25")
IN_BFLOAT16 = {"spacing(a)": np.spacing, "nan_to_num(a)": lambda a: np.nan_to_num(a.astype("f"), posinf=BF16_MAX, neginf=-BF16_MAX).astype(BF16)}
BF16_MAX = float(ml_dtypes.finfo(BF16).max)


def as_tuple(expr, operands):
    out = eval(expr, NAMES, dict(operands))
    return out if isinstance(out, tuple) else (out,)


def retyped(operands, old, new):
    return {k: x.astype(new) if x.dtype == old else x for k, x in operands.items()}


def evaluate(expr, operands):
    """Returns each result. bfloat16 has float16's types, and float32's values, rounded."""
    types = {x.dtype for x in operands.values()}
    if BF16 not in types:
        outs = as_tuple(expr, operands)
        if expr.startswith(SEVERAL_STEPS) and np.dtype("e") in types:
            return tuple(held.astype(out.dtype) for out, held in zip(outs, as_tuple(expr, retyped(operands, "e", "f"))))
        return outs
    if expr in IN_BFLOAT16:
        return (IN_BFLOAT16[expr](operands["a"]),)
    if np.dtype("e") in types:
        return as_tuple(expr, retyped(retyped(operands, BF16, "f"), "e", "f"))
    held, like = (as_tuple(expr, retyped(operands, BF16, t)) for t in "fe")
    if expr == "nextafter(a, b)" and like[0].dtype == "e":
        return (np.nextafter(operands["a"].astype(BF16), operands["b"].astype(BF16)),)
    return tuple(x.astype(BF16) if y.dtype == "e" else x for x, y in zip(held, like))


def extended(expr, operands, t):
    """Returns the result that NumPy gives in long double, rounded to t."""
    held = np.dtype("f") if t.itemsize == 2 else t
    if expr == "sinc(a)":  # whose angle is rounded to its own type
        expr, operands = "where(a == 0, 1, sin(a) / a)", {"a": np.pi * operands["a"].astype(held)}
    wide = {k: x.astype("G" if x.dtype.kind == "c" else held).astype("G" if "c" in (x.dtype.kind, t.kind) else "g") for k, x in operands.items()}
    return eval(expr, NAMES, wide).astype(held).astype(t)


def unmeasurable(expr, operands, want):
    """Marks where neither NumPy nor long double has an answer: a complex sinc that overflows on
    the way, and a complex power whose angle is so large that its last digits are lost."""
    if expr == "sinc(a)" and want.dtype.kind == "c":
        return np.isfinite(np.pi * operands["a"]) & (np.abs(operands["a"].imag) > 500)
    if "power" not in expr or want.dtype.kind != "c":
        return False
    a, b = (np.asarray(x, "G") for x in eval(expr.split("power")[1], {}, operands))
    log = np.log(a)
    return np.isfinite(log) & np.isfinite(b) & (np.abs(b.real * log.imag) + np.abs(b.imag * log.real) > 2**10)


def yardstick(name, operands):
    """Where a result comes from cancelling, gives the size of what cancelled. Errors count in ulps of that."""
    a = operands["a"].astype("d") if operands["a"].dtype.kind != "c" else None
    if name.startswith("logaddexp"):
        larger = np.maximum(a, operands["b"].astype("d"))
        return np.where((-2 < larger) & (larger < 0), -larger, 0)
    if name == "lgamma":  # CUDA documents no bound between these
        return np.where((-23.0001 < a) & (a < -2.2637), np.abs(a), 0)
    return None
