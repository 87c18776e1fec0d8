"""Writes index.json.gz: what bodies that call index(axis) give, by np.indices."""

import gzip
import json
import pathlib
from collections.abc import Callable

import numpy as np

rng = np.random.default_rng(5)
Formula = Callable[[np.ndarray, np.ndarray], np.ndarray]


def case(signature: str, body: str, shapes: list[tuple[int, ...]], formula: Formula, core: tuple[int, ...] = ()) -> dict:
    """The formula takes x, and the indices of the axes that are not core, with a 1 in the place of each that is."""
    calls = []
    for shape in shapes:
        x = rng.integers(-9, 10, shape + core)
        want = formula(x, np.indices(shape).reshape((len(shape),) + shape + (1,) * len(core)))
        calls.append({"shape": x.shape, "x": x.ravel().tolist(), "wantShape": want.shape, "want": want.ravel().tolist()})
    return {"signature": signature, "body": body, "calls": calls}


cases = [
    case("x -> out", "out = x + 100*index(0) + 10000*index(-1)", [(1,), (23,), (5, 8), (4, 7), (9, 2), (3, 1, 4), (2,) * 8],
         lambda x, i: x + 100 * i[0] + 10000 * i[-1]),
    case("x -> out", "out = x * index(1)", [(3, 4, 2, 6)], lambda x, i: x * i[1]),
    case("x[n] -> out[n]", "out = cumsum(x * index(0)) + max(x + index(-1))", [(3, 4)],
         lambda x, i: np.cumsum(x * i[0], -1) + np.max(x + i[-1], -1, keepdims=True), (5,)),
    case("x[n] -> out", "out = sum(x) * index(1) + index(0)", [(2, 8)], lambda x, i: (x.sum(-1, keepdims=True) * i[1] + i[0])[..., 0], (3,)),
    case("x[m,n] -> out", "out = x[index(0), index(-1)]", [(3, 2, 4)], lambda x, i: np.einsum("ibjij->ibj", x), (3, 4)),
]
pathlib.Path(__file__).with_name("index.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
