#!/usr/bin/env python3
"""Times whole processes that multiply two small arrays on a warm cache.

    whole_process.py PATH/TO/gpuelem
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time

CUPY = """
import cupy as cp
a = cp.ones(1024, 'f')
cp.ElementwiseKernel('T a, T b', 'T out', 'out = a*b')(a, a).get()
"""
ROUNDS = 11


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    commands = {
        "gpuelem": [sys.argv[1], "run", "--device", "cuda:0", "out = a*b", "a=float32[1024]", "b=float32[1024]"],
        "cupy": [sys.executable, "-c", CUPY],
    }
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CUPY_CACHE_DIR"] = os.environ["GPUELEM_CACHE_DIR"] = cache
        # They take turns, so that both meet the same drift. The first round fills the cache.
        rounds = [{name: seconds(command) for name, command in commands.items()} for _ in range(1 + ROUNDS)][1:]
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, median in medians.items():
        times = [times[name] * 1e3 for times in rounds]
        print(f"{name}: {median * 1e3:.0f} ms ({min(times):.0f} to {max(times):.0f})")
    print(f"ratio: {medians['gpuelem'] / medians['cupy']:.2f}")


if __name__ == "__main__":
    main()
