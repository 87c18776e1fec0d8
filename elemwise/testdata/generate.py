#!/usr/bin/env python3
"""Writes numpy.json.gz: expressions, and the values that NumPy gives them; and calls with options.

Each case has a column a and a row b of awkward values, and the same text is
evaluated here and as a kernel. NumPy has no bfloat16, so that is ml_dtypes's.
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

# elemwise/ufunc has the functions. These are the ways to write them.
OPERATORS = """a + b; a - b; a * b; a / b; a // b; a % b; -a; +a; a & b; a | b; a ^ b; ~a; a << b; a >> b; a < b; a <= b; a > b; a >= b
a == b; a != b; a**2; a.real; a.imag; (a + 1).conjugate(); (a + b).round(1).real; a.clip(1, 2.5)"""
IMAGINARY = "a + 2j; 1.5J - a; a * -2j; (1 + 2j) * a; a / 4j; a + (3 + 4j).imag; a == 2j; where(a == 0, 1j, a); (a + 0j)**2"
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


NAMES = vars(np) | {name: convert(name) for name in REALS + COMPLEX}


def encode(x):
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(np.ascontiguousarray(x).tobytes()).decode()}


def case(name, t, exprs, values=awkward):
    a, b = values(t)[:, None], values(t)
    held = {k: x.astype("f") if x.dtype == BF16 else x for k, x in {"a": a, "b": b}.items()}
    results = []
    for expr in exprs.replace("\n", "; ").split("; "):
        try:
            want = eval(expr, NAMES, held)
        except TypeError:
            continue
        results.append({"expr": expr, "want": encode(np.broadcast_to(want, (len(a), len(b))))})
    return {"name": f"{name} {t}", "a": encode(a), "b": encode(b), "results": results}


def small(t):
    return np.array([-9, -1, 0, 2, 6, 7], t)


def call(ufunc, *inputs, method="__call__", out=None, where=None, index=(), **options):
    """Describes a call of a ufunc, and makes it."""
    f, extra = getattr(np, ufunc), {k: v for k, v in {"out": out, "where": where}.items() if v is not None}
    text = {"ufunc": ufunc, "method": method, "inputs": list(map(encode, inputs)), "index": list(map(encode, index))}
    text |= options | {k: encode(v) for k, v in extra.items()}
    if method == "at":
        f.at(inputs[0], index, *inputs[1:])
        return text | {"want": [encode(inputs[0])]}
    want = getattr(f, method)(*inputs, **extra, **options)
    return text | {"want": list(map(encode, want if isinstance(want, tuple) else [want]))}


def calls_with_options():
    rng = np.random.default_rng(4)

    def data(t, *shape):
        return (rng.normal(0, 40, shape) + (1j * rng.normal(0, 9, shape) if t in "FD" else 0)).astype(t)

    def index(t, size, *shape):
        return rng.integers(0 if t.isupper() else -size, size, shape).astype(t)

    yield call("multiply", data("b", 30), data("b", 30), dtype="int16")
    yield call("add", data("d", 30), data("f", 30), dtype="float16")
    yield call("add", data("f", 30), data("d", 30), dtype="int8", casting="unsafe")
    yield call("divide", data("l", 30), data("B", 30), dtype="float32", out=data("d", 30))
    yield call("subtract", data("d", 30), data("d", 30), dtype="float16", out=data("f", 30))
    yield call("subtract", data("D", 30), data("f", 30), casting="unsafe", out=data("h", 30))
    yield call("less", data("l", 30), data("f", 30), dtype="bool")
    yield call("divmod", data("b", 30), data("b", 30), dtype="float64")
    yield call("sqrt", np.array([-4, 9, 0], "f"), dtype="complex64")
    for t in "?bedD":
        yield call("add", data(t, 5, 67), data(t, 67), out=data(t, 5, 67), where=rng.random((5, 67)) < 0.5)
    yield call("negative", data("f", 8), out=data("d", 3, 8), where=np.array([[True], [False], [True]]))
    yield call("subtract", data("h", 2, 3), data("f", 4, 1, 2), method="outer")
    yield call("divmod", data("b", 3), data("b", 4), method="outer", dtype="int32")
    yield call("add", data("i", 3), data("i", 2), method="outer", out=data("l", 3, 2), where=np.array([True, False]))

    # Float sums and differences come out right only if repeated indices are taken in order.
    for size, count, t in (1, 40, "l"), (15, 1, "b"), (16, 65, "B"), (300, 4200, "h"), (5000, 900, "L"):
        yield call("add", data("f", size), data("f", count), method="at", index=(index(t, size, count),))
    yield call("subtract", data("e", 7, 3), data("e", 3), method="at", index=(index("i", 7, 4, 25),))
    yield call("add", data("D", 5, 6, 2), data("f", 20, 1, 1), method="at", index=(index("I", 5, 20, 1), index("l", 6, 3)))
    yield call("maximum", data("b", 9), data("b", 50), method="at", index=(index("H", 9, 50),))
    yield call("logical_xor", data("?", 9), rng.random(50) < 0.5, method="at", index=(index("l", 9, 50),))
    yield call("negative", data("l", 2, 9), method="at", index=(np.array(-1), index("l", 9, 30)))
    yield call("add", data("f", 4), data("d", 30), method="at", index=(index("l", 4, 30),))
    yield call("add", data("f", 4), data("f", 0), method="at", index=(index("l", 4, 0),))


def arange(t, *bounds):
    return {"bounds": bounds, "want": encode(np.arange(*bounds, dtype=t))}


with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
    cases = [case("operators", t, OPERATORS) for t in ["bool", "int16", "uint64", "float32"]]
    cases += [case("conversions", t, "; ".join(f"{to}(a)" for to in REALS + COMPLEX)) for t in REALS + COMPLEX]
    cases += [case("weak", t, WEAK) for t in ["uint8", "int64", "uint64", "float32"]]
    cases += [case("weak", "float16", "a + 1; a * 2.5; a == 0.1; a >= 0.1; 0.1 > a; a < 1e9; a == 100.7; a ** 0.5")]
    cases += [case("imaginary", t, IMAGINARY, small) for t in ["int8", "float16", "complex64"]]
    cases += [case("precedence", "int32", PRECEDENCE, small)]
    calls = list(calls_with_options())
    ranges = [arange("int32", 0, 1000, 1), arange("uint8", 255, -1, -3), arange("int64", -5, 5, 3), arange("int16", 3, 3, 1)]
    ranges += [arange("float32", 0.1, 30, 0.1), arange("float64", 1, -1, -0.3), arange("float16", 0, 3000, 1.25), arange("float32", 2, 3, 9)]

answers = json.dumps({"cases": cases, "calls": calls, "ranges": ranges})
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(answers.encode(), mtime=0))
