#!/usr/bin/env python3
"""Writes numpy.json.gz: the type of each function's result, for every type and pair of types.

A refusal is "". The operands True, 2 and 2.5 are Python's weak scalars.
"""
import gzip
import itertools
import json
import pathlib

import numpy as np

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
OPERANDS = {t: np.ones(1, t) for t in TYPES} | {"True": True, "2": 2, "2.5": 2.5}

# These have no ufunc of their own.
OTHERS = {"where": (2, lambda a, b: np.where(np.ones(1, bool), a, b)), "clip": (2, lambda a, b: np.minimum(np.maximum(a, b), b))}


def result(f, names):
    try:
        out = f(*(OPERANDS[name] for name in names))
    except TypeError:
        return ""
    return (out[0] if isinstance(out, tuple) else out).dtype.name


functions = {f.__name__: (f.nin, f) for f in vars(np).values() if isinstance(f, np.ufunc) and not f.signature} | OTHERS
with np.errstate(all="ignore"):
    answers = {
        name: {" ".join(c): result(f, c) for c in itertools.product(OPERANDS, repeat=inputs) if set(c) & set(TYPES)}
        for name, (inputs, f) in sorted(functions.items())
    }
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
