"""The workloads that a Numba user would write with guvectorize, for peers.py.

Every number in them is a float32, since one Python float would make Numba compute in float64.
"""
from collections.abc import Callable
from typing import Any

import numpy as np

np.row_stack = np.vstack  # numba-cuda still overloads this name, which NumPy 2.5 has dropped

from numba import cuda, float32, guvectorize  # noqa: E402


@guvectorize(["void(float32[:], float32, float32[:])"], "(t),()->(t)", target="cuda")
def ema(x: Any, k: float, y: Any) -> None:
    s = x[0]
    for i in range(x.shape[0]):
        s = (float32(1) - k) * s + k * x[i]
        y[i] = s


@guvectorize(["void(float32[:,:], float32[:,:], float32[:,:])"], "(m,n),(n,p)->(m,p)", target="cuda")
def small_matmul(a: Any, b: Any, c: Any) -> None:
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            s = float32(0)
            for k in range(a.shape[1]):
                s += a[i, k] * b[k, j]
            c[i, j] = s


def bind(gufunc: Callable[..., object], inputs: list[Any], out: Any) -> Callable[[], object]:
    """Wraps another library's device arrays once, so that a call neither converts nor copies."""
    *arrays, result = (cuda.as_cuda_array(x) for x in [*inputs, out])
    return lambda: gufunc(*arrays, out=result)
