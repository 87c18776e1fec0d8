#!/usr/bin/env python3
"""Writes numpy.json.gz: expressions, and the values that NumPy gives them.

Each case has a column a and a row b of awkward values, and the same text is
evaluated here and as a kernel. NumPy has no bfloat16, so that is computed in
float32 and rounded by ml_dtypes.
"""
import base64
import gzip
import json
import math
import pathlib
import warnings

import ml_dtypes
import numpy as np

BF16 = np.dtype(ml_dtypes.bfloat16)
REALS = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64".split()
COMPLEX = ["complex64", "complex128"]

EXACT = """a + b; a - b; a * b; a / b; a // b; a % b; fmod(a, b); -a; +a; abs(a); fabs(a); sign(a); square(a); sqrt(a)
copysign(a, b); a & b; a | b; a ^ b; ~a; a << b; a >> b; a < b; a <= b; a > b; a >= b; a == b; a != b
logical_not(a); logical_and(a, b); logical_or(a, b); logical_xor(a, b); isnan(a); isinf(a); isfinite(a); signbit(a)
where(a, a, b); floor(a); ceil(a); trunc(a); rint(a); power(a, 2); a**2"""
# NumPy's choice between two zeros depends on the machine.
UNSIGNED_ZERO = "minimum(a, b); maximum(a, b); fmin(a, b); fmax(a, b); clip(a, b, 100)"
ROUNDED = """a ** b; cbrt(a); hypot(a, b); exp(a); exp2(a); expm1(a); log(a); log2(a); log10(a); log1p(a); erf(a); erfc(a)
sin(a); cos(a); tan(a); arcsin(a); arccos(a); arctan(a); arctan2(a, b); sinh(a); cosh(a); tanh(a); arcsinh(a); arccosh(a); arctanh(a)"""
MIXED = "a + b; a * b; a / b; a // b; a % b; a < b; a == b; a >= b; b < a; where(a < b, a, b); a >> b; a ** (b & 3)"
PRECEDENCE = """-a**2; 2**-1.0*a; a - b - 3; a / 2 / b; a - (b - 3); a + b * 3 % 5; a // 3 * 3; a << 1 + 2; a & 6 == 6; a | b ^ 5 & 3
~a + 1; a--b; -a // 2; -a % 3; 2**3**2 + a; a * -b; (a < b) == (b < 3); 0x10 + 0b11 + 0o7 + 1_000 + a; a * 1e-2 + .5 - 2.
a + -7 // 2; a + -7 % 3; a + (1 << 4) - (33 >> 1); a + (6 & 3 | 8 ^ 1) + ~5; a * (7 / 2); a + 7 // -2 + 7 % -2; a + 7.5 // 2
a * 10**-3; a * 1.0 * (-2**63 // -1); a * 1.0 * (10**20 // -3); a + 10**20 % -7; a * ((5 > 0) + (5 > 1)); a * ((-5 > 0) - (-5 < 0))"""
WEAK = """a + 1; a * 2.5; 2.5 - a; a / 3; a / 300; a // 2; a % 7; 1 / a; a < 300; a == -1; a > -200; a <= 2**63; a != 2**64
-2**70 < a; a == 0.1; a >= 0.1; where(a > 1, a, 0); where(a > 1, 1, 0.5); a * pi; a ** 0.5; a ** -1.0; a * 1e300; a + True"""


def dtype(name):
    return BF16 if name == "bfloat16" else np.dtype(name)


def awkward(name):
    t = dtype(name)
    if t.kind == "b":
        return np.array([False, True])
    if t.kind in "iu":
        info = np.iinfo(t)
        near = [0, 1, 2, 3, 7, 8, 31, 64, 100, -1, -2, -7, -100, 2049, 2**24 + 1, 2**53 + 1, 2**63, info.max - 1, info.max, info.min]
        return np.array([n for n in dict.fromkeys(near) if info.min <= n <= info.max], t)
    if t.kind == "c":
        return np.array([0, 1, 2j, -2.5 + 0.1j, complex(0, math.nan), 100.7 - math.inf * 1j], t)
    info = ml_dtypes.finfo(t)
    x = [0.0, -0.0, 1, -1, 0.1, 0.5, -0.75, 1.5, 2.5, -3, 7, 100.7, 1 + 2**-11 + 2**-40, math.inf, -math.inf, math.nan]
    return np.array(x + [float(info.max), float(info.tiny), -float(info.smallest_subnormal)]).astype(t)


def convert(name):
    def astype(x):
        if dtype(name).kind not in "iu" or x.dtype.kind not in "fc":
            return x.astype(dtype(name))
        info = np.iinfo(name)  # NumPy leaves these undefined; gpuelem saturates
        clipped = [0 if math.isnan(v) else int(min(max(v, info.min), info.max)) for v in x.real.ravel().tolist()]
        return np.array(clipped, name).reshape(x.shape)

    return astype


def from_math(f):
    return lambda x: np.vectorize(f, otypes="d")(x).astype(np.sqrt(x).dtype)


NAMES = vars(np) | {name: convert(name) for name in REALS + COMPLEX} | {"erf": from_math(math.erf), "erfc": from_math(math.erfc)}


def encode(x):
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(np.ascontiguousarray(x).tobytes()).decode()}


def case(name, types, groups, values=awkward):
    a, b = values(types[0])[:, None], values(types[-1])
    held = {k: x.astype("f") if x.dtype == BF16 else x for k, x in {"a": a, "b": b}.items()}
    results = []
    for match, exprs in groups.items():
        for expr in exprs.replace("\n", "; ").split("; "):
            try:
                want = eval(expr, NAMES, held)
            except (TypeError, ValueError):
                continue
            if a.dtype == BF16 and want.dtype == "f" and not expr.startswith("float32"):
                want = want.astype(BF16)
            results.append({"expr": expr, "match": match, "want": encode(want)})
    return {"name": f"{name} {' '.join(types)}", "a": encode(a), "b": encode(b), "results": results}


def arange(t, *bounds):
    return {"bounds": bounds, "want": encode(np.arange(*bounds, dtype=t))}


with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
    cases = [case("arithmetic", [t], {"bits": EXACT, "value": UNSIGNED_ZERO}) for t in REALS]
    cases += [case("math", [t], {"ulps": ROUNDED}) for t in ["uint8", "int32", "float16", "bfloat16", "float32", "float64"]]
    cases += [case("conversions", [t], {"bits": "; ".join(f"{to}(a)" for to in REALS + COMPLEX)}) for t in REALS + COMPLEX]
    pairs = ["int8 uint8", "int64 uint64", "uint64 int8", "uint32 int32", "bool int16", "int32 float32", "uint8 float16", "float32 float64"]
    cases += [case("mixed", pair.split(), {"bits": MIXED.rsplit("; ", 1)[0], "ulps": MIXED.rsplit("; ", 1)[1]}) for pair in pairs]
    cases += [case("weak", [t], {"bits": WEAK}) for t in ["uint8", "int64", "uint64", "float32"]]
    cases += [case("weak", ["float16"], {"bits": "a + 1; a * 2.5; a == 0.1; a >= 0.1; 0.1 > a; a < 1e9; a == 100.7"})]
    cases += [case("precedence", ["int32"], {"bits": PRECEDENCE}, lambda t: np.array([-9, -1, 0, 2, 6, 7], t))]
    ranges = [arange("int32", 0, 1000, 1), arange("uint8", 255, -1, -3), arange("int64", -5, 5, 3), arange("int16", 3, 3, 1)]
    ranges += [arange("float32", 0.1, 30, 0.1), arange("float64", 1, -1, -0.3), arange("float16", 0, 3000, 1.25), arange("float32", 2, 3, 9)]

answers = json.dumps({"cases": cases, "ranges": ranges})
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(answers.encode(), mtime=0))
