#!/usr/bin/env python3
"""Writes numpy.json.gz: NumPy's promotions, casting rules and float16 rounding."""
import gzip
import itertools
import json
import pathlib

import ml_dtypes
import numpy as np

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split()
WEAK = {"bool": True, "int": 1, "float": 1.0, "complex": 1j}


def near_ties(t):
    """Doubles on, just under and just over the midpoints between some values of a 16-bit float type."""
    bits = np.arange(0, 0x7F7F if t is ml_dtypes.bfloat16 else 0x7BFF, 97, dtype=np.uint16)
    mid = (bits.view(t).astype(np.float64) + (bits + 1).view(t).astype(np.float64)) / 2
    x = np.concatenate([mid, np.nextafter(mid, 0), -np.nextafter(mid, np.inf), [65519.99, 65520, 1e300, 1e-300, -0.0]])
    return [{"x": float(v), "bits": int(b)} for v, b in zip(x, x.astype(t).view(np.uint16))]


with np.errstate(all="ignore"):
    answers = {
        "promote": {" ".join(c): np.result_type(*c).name for n in (2, 3) for c in itertools.product(TYPES, repeat=n)},
        "weak": {f"{t} {kind}": np.result_type(t, value).name for t in TYPES for kind, value in WEAK.items()},
        "cast": {
            f"{a} {b} {rule}": bool(np.can_cast(a, b, rule))
            for a, b, rule in itertools.product(TYPES, TYPES, ["no", "safe", "same_kind", "unsafe"])
        },
        "float16": near_ties(np.float16),
        "bfloat16": near_ties(ml_dtypes.bfloat16),
    }
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
