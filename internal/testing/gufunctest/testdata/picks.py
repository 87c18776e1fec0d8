#!/usr/bin/env python3
"""Writes picks.json.gz: NumPy's answers for TopK, BottomK and Take."""
import base64
import gzip
import json
import pathlib
from typing import Any

import ml_dtypes
import numpy as np

rng = np.random.default_rng(9)
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64".split()


def stored(a: np.ndarray) -> dict[str, Any]:
    return {"Type": a.dtype.name, "Shape": a.shape, "Data": base64.b64encode(a.tobytes()).decode()}


def awkward(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Draws from few values, the type's extremes among them, so that there are many ties."""
    if name == "bool":
        return rng.random(shape) < 0.1
    if "float" not in name:
        limits = np.iinfo(name)
        values = [limits.min, limits.min + 1, 0, 1, 2, limits.max // 2, limits.max // 2 + 1, limits.max - 1, limits.max]
        return rng.choice(np.array(values + [-1] * (limits.min < 0), name), shape)
    dtype = ml_dtypes.bfloat16 if name == "bfloat16" else np.dtype(name)
    limits = ml_dtypes.finfo(dtype)
    sizes = np.array([0, float(limits.smallest_subnormal), 1, 1 + float(limits.eps), float(limits.max), np.inf, np.nan])
    return rng.choice(np.concatenate([sizes, -sizes]), shape).astype(dtype)


def ranked(a: np.ndarray, k: int, axis: int | None, smallest: bool) -> dict[str, Any]:
    x, along = (a.ravel(), 0) if axis is None else (a, axis)
    keys = x.astype(np.float32) if x.dtype.name == "bfloat16" else x
    if smallest:
        order = np.argsort(keys, axis=along, stable=True)
    else:  # a stable sort of the reversed axis, read backwards, puts the lower index first
        order = x.shape[along] - 1 - np.flip(np.argsort(np.flip(keys, along), axis=along, stable=True), along)
    indices = np.take(order, range(k), along)
    return {"K": k, "Axis": axis, "Smallest": smallest, "Values": stored(np.take_along_axis(x, indices, along)), "Indices": stored(indices)}


def rankings(name: str) -> dict[str, Any]:
    a = awkward(name, (3, 70, 2))
    calls = [(70, 1), (9, 1), (1, -2), (2, 0), (0, 0), (1, -1), (50, None)]
    return {"X": stored(a), "Calls": [ranked(a, k, axis, smallest) for k, axis in calls for smallest in (False, True)]}


def takes() -> dict[str, Any]:
    a = np.arange(2 * 5 * 3 * 40, dtype=np.int16).reshape(2, 5, 3, 40)
    calls = []
    for view in (":", "::-1, 1:, ::2, 3:"):
        x = eval(f"a[{view}]")
        for axis in (0, 1, 2, -1, None):
            n = x.size if axis is None else x.shape[axis]
            for shape in ((), (3,), (2, 2), (0,)):
                indices = np.asarray(rng.integers(-n, n, shape))
                calls.append({"View": view, "Axis": axis, "Indices": stored(indices), "Out": stored(np.asarray(np.take(x, indices, axis)))})
    return {"X": stored(a), "Calls": calls}


answers = {"Rankings": [rankings(name) for name in TYPES], "Takes": takes()}
pathlib.Path(__file__).with_name("picks.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
