#!/usr/bin/env python3
"""Writes numpy.json.gz: the types of each function's results, for every type and pair of types.

A refusal is "". The operands True, 2, 2.5 and 2j are Python's weak scalars. A key goes on to any
options. It needs NumPy 2.5, and SciPy for the functions that NumPy lacks.
"""
import gzip
import itertools
import json
import operator
import pathlib
import warnings

import numpy as np
from scipy import special

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split()
OPERANDS = {t: np.ones(1, t) for t in TYPES} | {"True": True, "2": 2, "2.5": 2.5, "2j": 2j}
FEW = "bool int8 uint8 int64 float32 float64 complex64 2 2.5".split()
OPTIONS = [{"dtype": t, "casting": rule} for t in "bool uint8 int16 float32 complex128".split() for rule in ("safe", "same_kind", "unsafe")]
OPTIONS += [{"casting": "no"}]


def from_scipy(f):
    """gpuelem's keep float16, and take no complex type."""
    return lambda x: np.cbrt(x) if x.dtype.kind in "fc" else f(x)


def draw(seed: np.ndarray | complex, counter: np.ndarray | complex) -> np.ndarray:
    """Like NumPy's generators, gpuelem's take only integers, and give float64."""
    return np.random.default_rng([operator.index(np.asarray(n).item()) for n in (seed, counter)]).random(1)


UFUNCS = {f.__name__: (f.nin, f) for f in vars(np).values() if isinstance(f, np.ufunc) and not f.signature and f is not np.isnat}
# Where a function has three inputs, its last two are one operand.
OTHERS = {name: (1, getattr(np, name)) for name in "round nan_to_num real imag angle sinc".split()} | {
    "where": (2, lambda a, b: np.where(np.ones(1, bool), a, b)),
    "clip": (2, lambda a, b: np.minimum(np.maximum(a, b), b)),
    "fma": (2, np.hypot),
    "isclose": (2, np.isclose),
    "uniform": (2, draw),
    "normal": (2, draw),
    "rsqrt": (1, np.sqrt),
    "lgamma": (1, from_scipy(special.gammaln)),
}
OTHERS |= {name: (1, from_scipy(getattr(special, name))) for name in "erf erfc erfinv ndtr ndtri expit gamma".split()}


def results(f, names, **options):
    try:
        out = f(*(OPERANDS[name] for name in names), **options)
    except TypeError:
        return ""
    return " ".join(x.dtype.name for x in (out if isinstance(out, tuple) else [out]))


def combinations(names, inputs):
    return [c for c in itertools.product(names, repeat=inputs) if set(c) & set(TYPES)]


def is_compared(name, options):
    """Leaves out what follows only from the list of loops that NumPy happens to have."""
    return name != "ldexp" and (name != "bitwise_count" or options["casting"] != "unsafe")


with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
    plain = {name: {" ".join(c): results(f, c) for c in combinations(OPERANDS, n)} for name, (n, f) in sorted((UFUNCS | OTHERS).items())}
    with_options = {
        name: {
            f"{' '.join(c)};{o.get('dtype', '')};{o['casting']}": results(f, c, **o)
            for c, o in itertools.product(combinations(FEW, n), OPTIONS)
            if is_compared(name, o)
        }
        for name, (n, f) in sorted(UFUNCS.items())
    }
answers = json.dumps({"plain": plain, "withOptions": with_options})
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(answers.encode(), mtime=0))
