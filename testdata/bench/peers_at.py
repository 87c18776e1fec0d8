#!/usr/bin/env python3
"""Times the peers on the work of BenchmarkAt, in milliseconds: the median of 5 calls, after a first."""
import statistics
import time

import cupy as cp
import numpy as np
import torch

N = 1 << 24


def milliseconds(call):
    def once():
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e3

    once()
    return f"{statistics.median(once() for _ in range(5)):.2f}"


rng = np.random.default_rng(0)
for places in 1, 1 << 8, 1 << 16, 1 << 24:
    host = np.zeros(places, "f"), rng.integers(0, places, N), rng.random(N, "f")
    on_cupy = [cp.asarray(x) for x in host]
    target, index, values = (torch.from_numpy(x).cuda() for x in host)
    print(
        places,
        "numpy", milliseconds(lambda: np.add.at(*host)),
        "cupy", milliseconds(lambda: cp.add.at(*on_cupy)),
        "torch", milliseconds(lambda: target.index_put_((index,), values, accumulate=True)),
        flush=True,
    )
