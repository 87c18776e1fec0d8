#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy gives for every function, on every type and on mixed pairs.

Usage: generate.py [RANDOM_VALUES FILE]

It needs NumPy 2.5, ml_dtypes and mpmath, on a machine whose long double is wider than a double.
The same text is evaluated here and as a kernel. With arguments, it writes only the inexact
functions, on that many random values, for measuring their errors.
"""
import base64
import gzip
import json
import pathlib
import sys
import warnings

import numpy as np

from reference import evaluate, extended, unmeasurable, yardstick
from values import TYPES, awkward, pairs, random

UFUNCS = {f.__name__: f for f in vars(np).values() if isinstance(f, np.ufunc) and not f.signature and f is not np.isnat}
SPECIAL = "rsqrt erf erfc erfinv ndtr ndtri expit gamma lgamma".split()

# These need not match to the bit. The first few are exact on real types.
COMPLEX_INEXACT = "multiply divide square reciprocal sqrt absolute sign".split()
INEXACT = SPECIAL + """power float_power cbrt hypot exp exp2 expm1 log log2 log10 log1p logaddexp logaddexp2 sin cos tan arcsin
arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh sinc angle""".split()
# CUDA's documented bounds in ulps, where they are over 4.
BOUNDS = {
    "float32": {"ndtr": 5, "ndtri": 5, "gamma": 5, "lgamma": 6},
    "float64": {"erfc": 5, "erfinv": 5, "ndtr": 5, "ndtri": 8, "gamma": 10},
}

UNARY = [f"{name}(a)" for name in [n for n, f in UFUNCS.items() if f.nin == 1] + SPECIAL + "round real imag angle sinc nan_to_num".split()]
UNARY += ["angle(a, deg=True)", "round(a, 2)", "round(a, decimals=-1)", "nan_to_num(a, nan=2.5, posinf=7, neginf=-1e3)"]
BINARY = [f"{name}(a, {'whole' if name == 'power' else 'b'})" for name, f in UFUNCS.items() if f.nin == 2]
BINARY += ["where(a, b, a)", "isclose(a, b)", "isclose(a, b, 0.25, atol=0.5, equal_nan=True)"]
TERNARY = ["clip(a, b, c)", "clip(a, b, None)", "clip(a, max=b)", "fma(a, b, c)", "ldexp(a, n)"]
WEAK = """power(a, 2); power(a, 3); power(a, 0.5); power(a, -1.0); power(2, whole); add(a, 2j); multiply(1.5 - 0.5j, a); clip(a, -300, 300)
clip(a, -1, 2**64); maximum(a, 1); nextafter(a, 0); nextafter(1, a); heaviside(a, 0.5); isclose(a, 0.1); gcd(a, 12); ldexp(a, -3)
equal(a, 1 + 0j); logical_and(a, 300); copysign(300, a)""".replace("\n", "; ").split("; ")
MIXED = """bool int8; int8 uint8; uint32 int32; int64 uint64; uint64 int8; int16 bool; uint8 float16; float16 int16; int8 bfloat16
bfloat16 float16; float32 int32; uint16 float32; float32 float64; float32 complex64; complex64 float64; int64 complex128"""


def encode(x):
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(np.ascontiguousarray(x).tobytes()).decode()}


def inexact(result, expr, operands, want):
    """Adds how far from want a result may be, and the better answers where NumPy's own is off."""
    name = result["function"]
    result["ulps"] = 1 if want.itemsize == 2 else BOUNDS.get(want.dtype.name, {}).get(name, 4)
    better = want if name in SPECIAL[1:] else extended(expr, operands, want.dtype)  # mpmath's are exact
    is_near = np.abs(better - want) < 0.9 * np.spacing(np.abs(better))
    for ours, theirs in (better.real, want.real), (better.imag, want.imag):
        is_near &= np.signbit(ours) == np.signbit(theirs)
    off = ~is_near & (better.view(f"V{want.itemsize}") != want.view(f"V{want.itemsize}"))
    result["better"] = {"at": np.flatnonzero(off).tolist(), "values": encode(better[off])}
    result["unmeasurable"] = np.flatnonzero(unmeasurable(expr, operands, want)).tolist()
    if (least := yardstick(name, operands)) is not None:
        result["yardstick"] = encode(least.astype(want.dtype))


def case(name, exprs, only_inexact=False, **operands):
    b = operands.get("b", operands["a"])
    operands["whole"] = np.where(b < 0, b & 7, b) if b.dtype.kind == "i" else b  # NumPy refuses a negative integer power
    results = []
    for expr in exprs:
        try:
            wants = evaluate(expr, operands)
        except (TypeError, OverflowError):
            continue  # codegen/testdata has the refusals
        for part, want in enumerate(wants):
            result = {"function": expr.split("(")[0], "expr": expr, "part": part, "parts": len(wants), "want": encode(want)}
            is_complex = "c" in (want.dtype.kind, operands["a"].dtype.kind)
            if want.dtype.kind not in "biu" and result["function"] in INEXACT + COMPLEX_INEXACT * is_complex:
                inexact(result, expr, operands, want)
            if "ulps" in result or not only_inexact:
                results.append(result)
    return {"name": name, "operands": {k: encode(x) for k, x in operands.items()}, "results": results}


def cases_of(t, count, only_inexact):
    rng = np.random.default_rng(TYPES.index(t))
    a, b = pairs(t, t, rng, count // 2)
    c, n = rng.permutation(a), rng.choice([0, 1, -1, 7, -20, 127, -140, 300, -1070, 2100, 2**31, -2**63], len(a))
    yield case(f"unary {t}", UNARY, only_inexact, a=np.concatenate([awkward(t), random(t, rng, count)]))
    yield case(f"binary {t}", BINARY + TERNARY, only_inexact, a=a, b=b, c=c, n=n)


def everything():
    for t in TYPES:
        yield from cases_of(t, 160, False)
    for t in "uint8 int64 float16 float32 complex64".split():
        yield case(f"weak {t}", WEAK, a=awkward(t, few=t == "complex64"))
    for i, names in enumerate(MIXED.replace("\n", "; ").split("; ")):
        a, b = pairs(*names.split(), np.random.default_rng(i), 20, few=True)
        yield case(f"mixed {names}", BINARY, a=a, b=b)


if __name__ == "__main__":
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if sys.argv[1:]:
            path, cases = sys.argv[2], [c for t in TYPES[-6:] for c in cases_of(t, int(sys.argv[1]), True)]
        else:
            path, cases = pathlib.Path(__file__).with_name("numpy.json.gz"), list(everything())
    pathlib.Path(path).write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
