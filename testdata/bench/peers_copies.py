#!/usr/bin/env python3
"""Times PyTorch's copies between the host and the GPU, as BenchmarkCopies times ours."""
import statistics
import time
from collections.abc import Callable

import torch


def seconds(copy: Callable[[], object], size: int) -> float:
    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            copy()
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    batch(1)
    return statistics.median(batch(min(1000, max(2, (1 << 29) // size))) for _ in range(3))


def main() -> None:
    for size in (4 << 10, 1 << 20, 32 << 20, 1 << 30):
        pageable = torch.rand(size // 4)
        pinned, gpu = pageable.pin_memory(), pageable.cuda()
        for name, copy in {
            "from pinned": lambda: gpu.copy_(pinned, non_blocking=True),
            "to pinned": lambda: pinned.copy_(gpu, non_blocking=True),
            "from pageable": lambda: gpu.copy_(pageable),
            "to pageable": lambda: pageable.copy_(gpu),
            "to a new tensor": gpu.cpu,
        }.items():
            took = seconds(copy, size)
            print(f"{size >> 10} KiB {name}: {took * 1e6:.1f} us, {size / took / 1e9:.2f} GB/s")


if __name__ == "__main__":
    main()
