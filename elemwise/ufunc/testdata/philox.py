#!/usr/bin/env python3
"""Writes philox.json.gz: the draws that docs/random.md defines, for seeds and counters of every integer type.

It needs NumPy and mpmath. It runs the page's own NumPy code, so the tests hold that to the kernels too.
"""
import base64
import gzip
import json
import pathlib
import re

import mpmath
import numpy as np

HERE = pathlib.Path(__file__).resolve().parent
TYPES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
PAIRS = list(zip(TYPES, TYPES[::-1]))

page: dict = {}
exec(re.search(r"```python.*?\n(.*?)```", (HERE.parents[2] / "docs/random.md").read_text(), re.DOTALL)[1], page)


def encode(x: np.ndarray) -> dict:
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(x.tobytes()).decode()}


def integers(t: str, rng: np.random.Generator, count: int) -> np.ndarray:
    low, high = np.iinfo(t).min, np.iinfo(t).max
    return np.concatenate([np.array([0, 1, low, high, -1 if low else 2], t), rng.integers(low, high, count, t)])


@np.vectorize
def exact_normal(u: float, v: float) -> float:
    with mpmath.workprec(200):
        return float(mpmath.sqrt(-2 * mpmath.log(1 - mpmath.mpf(u))) * mpmath.sinpi(mpmath.mpf(v) - 0.5))


def case(seed: np.ndarray, counter: np.ndarray) -> dict:
    normal = exact_normal(*page["fractions"](seed, counter, 1))
    np.testing.assert_allclose(page["normal"](seed, counter), normal, rtol=1e-15, atol=0)
    uniform = page["uniform"](seed, counter)
    return {"seed": encode(seed), "counter": encode(counter), "uniform": uniform.ravel().tolist(), "normal": normal.ravel().tolist()}


def extreme_counters() -> np.ndarray:
    """For seed 0, those that bring either of normal's fractions nearest to 0, 1/2 and 1."""
    u, v = page["fractions"](0, np.arange(2**22), 1)
    return np.array([np.abs(x - at).argmin() for x in (u, v) for at in (0, 0.5, 1)])


rng = np.random.default_rng(0)
cases = [case(integers(s, rng, 1)[:, None], integers(c, rng, 11)) for s, c in PAIRS]
cases.append(case(np.array(0), extreme_counters()))
(HERE / "philox.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
