"""Writes staged.json.gz: NumPy's answers for bodies that run in several stages."""

import gzip
import json
import pathlib
from collections.abc import Callable

import numpy as np

# The shape and the seed of each input.
INPUTS = [((300, 260), 0), ((300, 260), 1), ((131, 517), 2)]


def pattern(shape: tuple[int, int], seed: int) -> np.ndarray:
    """As in staged_test.go."""
    i, j = np.indices(shape)
    return (i * i * 7 + j * j * 13 + i * j * (seed + 1)) % 101 % 11 - 5 + seed % 2


def chain(x: np.ndarray) -> np.ndarray:
    rows = (x * x.sum(0)).sum(1)
    return (x * rows[:, None]).sum(0)


def step(x: np.ndarray, v: np.ndarray) -> np.ndarray:
    w = (x * v).sum(1) % 1009
    return (x * w[:, None]).sum(0) % 1013


def counted(x: np.ndarray) -> np.ndarray:
    v = x.sum(0)
    for _ in range(6):
        v = step(x, v)
    return v - v.max()


def long(x: np.ndarray) -> np.ndarray:
    v = x[:8]
    for i in range(9000):
        v = (v + 3 * v[::-1, ::-1] + i) % 1013
    return v.sum(0)


def until(x: np.ndarray) -> np.ndarray:
    v = (x * x).sum(0)
    while v.max() > 40:
        v = v // 2 + step(x, v) % 3
    return v - v.min()


def either(x: np.ndarray) -> np.ndarray:
    v = x.sum(0)
    return step(x, v) if v.sum() > x.size // 2 else (x * v[x.max(1)][:, None]).min(0)


def gather(x: np.ndarray) -> np.ndarray:
    picked = x.sum(0)[x.max(1) + 5]
    total = (x * picked[:, None]).sum(0)
    return total - total.max()


def case(body: str, formula: Callable[[np.ndarray], np.ndarray]) -> dict:
    calls = [{"shape": shape, "seed": seed, "want": formula(pattern(shape, seed)).tolist()} for shape, seed in INPUTS]
    return {"body": body, "calls": calls}


STEP = "  w = sum(x * v, axis=1) % 1009\n  {} = sum(x * w[:, None], axis=0) % 1013\n"
cases = {
    "chain": case("columns = sum(x, axis=0)\nrows = sum(x * columns, axis=1)\n"
                  "out = sum(x * rows[:, None], axis=0)", chain),
    "counted": case("v = sum(x, axis=0)\nfor i := range 6 {\n" + STEP.format("v") + "}\nout = v - max(v)", counted),
    "long": case("v = x[:8]\nfor i := range 9000 {\n  v = (v + 3 * v[::-1, ::-1] + i) % 1013\n}\n"
                 "out = sum(v, axis=0)", long),
    "until": case("v = sum(x * x, axis=0)\nfor max(v) > 40 {\n" + STEP.format("u") + "  v = v // 2 + u % 3\n}\n"
                  "out = v - min(v)", until),
    "either": case("v = sum(x, axis=0)\nif sum(v) > m * n // 2 {\n" + STEP.format("v") + "} else {\n"
                   "  top = v[max(x, axis=1)]\n  v = min(x * top[:, None], axis=0)\n}\nout = v", either),
    "gather": case("columns = sum(x, axis=0)\npicked = columns[max(x, axis=1) + 5]\n"
                   "total = sum(x * picked[:, None], axis=0)\nout = total - max(total)", gather),
}
assert [pattern(shape, seed).sum() > np.prod(shape) // 2 for shape, seed in INPUTS] == [False, True, False]
pathlib.Path(__file__).with_name("staged.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
